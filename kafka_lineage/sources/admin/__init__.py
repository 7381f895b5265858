"""Kafka's admin API: brokers, topics, groups, offsets and ACLs."""
