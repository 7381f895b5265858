"""Keeps questions away from a graph while it is being patched."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class SharedLock:
    """Held by many readers, or by one writer.

    A writer first waits for the readers that it found, and lets new ones in meanwhile, so that one slow question holds
    up no quick ones. Then it lets no more in, so that it gets its turn however many come.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._readers: set[object] = set()
        self._is_closed = False
        self._held_back = 0

    @contextmanager
    def reading(self) -> Iterator[None]:
        reader = object()
        with self._changed:
            if self._is_closed:
                self._held_back += 1
                self._changed.wait_for(lambda: not self._is_closed)
                self._held_back -= 1
                self._changed.notify_all()
            self._readers.add(reader)
        try:
            yield
        finally:
            with self._changed:
                self._readers.remove(reader)
                self._changed.notify_all()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """For one thread at a time."""
        with self._changed:
            found = set(self._readers)
            self._changed.wait_for(lambda: not self._held_back and found.isdisjoint(self._readers))
            self._is_closed = True
            self._changed.wait_for(lambda: not self._readers)
        try:
            yield
        finally:
            with self._changed:
                self._is_closed = False
                self._changed.notify_all()
