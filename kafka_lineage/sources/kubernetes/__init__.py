"""The resources of Strimzi and of Confluent for Kubernetes."""
