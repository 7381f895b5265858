"""Runs Apache Kafka, Connect and the demo as plain processes. The tests and benchmarks use it too."""
