"""Ends a question's thread early once nobody waits for its answer. Python cannot stop a thread from outside."""

from contextvars import ContextVar
from threading import Event

cancellation: ContextVar[Event | None] = ContextVar("cancellation", default=None)
"""Whoever runs a question may give it an event, and set that to end it."""


class Cancelled(BaseException):
    """Nobody waits for this answer any more. It is no `Exception`, so that nothing takes it for bad input."""


def is_cancelled() -> bool:
    return (event := cancellation.get()) is not None and event.is_set()


def stop_if_cancelled() -> None:
    """Only for where nothing that outlives the question is half changed."""
    if is_cancelled():
        raise Cancelled
