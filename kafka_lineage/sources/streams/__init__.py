"""Kafka Streams applications, from the text of `Topology.describe()`."""
