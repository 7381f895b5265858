"""Kafka Connect: what connectors read and write, told from their settings."""
