"""A service's local RocksDB state, which its changelog topic can always restore."""
