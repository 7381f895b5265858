"""What we rely on in the layout of Faust's RocksDB store."""

OFFSET_KEY = b"__faust\x00offset__"
"""Where the store keeps the last changelog offset that it holds."""
