"""Collectors poll the systems around Kafka, and Kafka itself."""
