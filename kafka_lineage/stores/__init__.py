"""Where the API keeps facts: in memory, in a folder, or in Kafka."""
