"""Lets a long build in a background thread give way to questions, as threads share one interpreter."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

pause: ContextVar[Callable[[], None] | None] = ContextVar("pause", default=None)
"""Whoever builds in the background may set this. It is called often, and may block for a while."""


@contextmanager
def unpaced() -> Iterator[None]:
    """For work that questions are waiting for."""
    token = pause.set(None)
    try:
        yield
    finally:
        pause.reset(token)


def paced(items: Iterable[Item]) -> Iterator[Item]:
    give_way = pause.get()
    for item in items:
        if give_way:
            give_way()
        yield item
