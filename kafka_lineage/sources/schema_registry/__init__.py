"""Schema Registry: the fields and versions of each topic."""
