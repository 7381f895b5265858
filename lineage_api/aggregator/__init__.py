"""The aggregator: merges sightings and facts into a RocksDB table, whose changelog the API follows."""
