"""Python's cycle collector, which by default takes half the time of building a large graph."""

import gc


def collect_seldom(young_objects: int = 20_000) -> None:
    """For a process's start. Graphs and batches are many objects, and hardly any are left for the collector."""
    gc.set_threshold(young_objects, 20, 20)
