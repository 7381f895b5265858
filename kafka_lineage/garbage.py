"""Python's cycle collector, which by default takes half the time of building a large graph."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom(young_objects: int = 20_000) -> None:
    """For a process's start. Graphs and batches are many objects, and hardly any are left for the collector."""
    gc.set_threshold(young_objects, 20, 20)


@contextmanager
def lasting() -> Iterator[None]:
    """For building what stays. A look at millions of objects stops a server for seconds, and finds no garbage."""
    gc.unfreeze()
    yield
    gc.freeze()
