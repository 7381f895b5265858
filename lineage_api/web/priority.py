"""Questions go before a build of the graph, which still gets a share, so that it ends however many come."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_WAIT = 0.15
_SHARE = 0.03
"""Seconds that a build then works for, however many questions wait."""


class Priority:
    """Pauses a build, or the first half of a patch, while questions are being answered."""

    def __init__(self) -> None:
        self._questions = 0
        self._quiet = threading.Event()
        self._quiet.set()
        self._works_until = 0.0

    @contextmanager
    def question(self) -> Iterator[None]:
        """Only on the event loop's thread."""
        self._questions += 1
        self._quiet.clear()
        try:
            yield
        finally:
            self._questions -= 1
            if not self._questions:
                self._quiet.set()

    def give_way(self) -> None:
        if self._questions and time.monotonic() > self._works_until and not self._quiet.wait(_LONGEST_WAIT):
            self._works_until = time.monotonic() + _SHARE
