"""Who writes each Kafka topic, who reads it, and what breaks if it changes."""
