"""Which facts have changed since a graph last looked."""

from typing import Generic, TypeVar

Key = TypeVar("Key")


class Journal(Generic[Key]):
    """The keys of the facts that changed, each once. One thread may take from it while another notes more."""

    def __init__(self) -> None:
        self.news: dict[Key, bool] = {}
        """Facts that came or went, and statements that changed. True for one that went, even if it is back."""
        self.repeats: dict[Key, bool] = {}
        """Activities and gauges that came again. True for one whose client ids or addresses changed."""


def take(noted: dict[Key, bool]) -> dict[Key, bool]:
    """Moves the entries out one by one, so that none is lost to a thread that adds."""
    return dict([noted.popitem() for _ in range(len(noted))])
