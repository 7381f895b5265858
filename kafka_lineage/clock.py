import time


def now() -> int:
    """The wall clock, in milliseconds."""
    return time.time_ns() // 1_000_000
