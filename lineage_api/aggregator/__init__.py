"""The aggregator: merges activity deltas and facts into a RocksDB table, whose changelog the API follows."""
