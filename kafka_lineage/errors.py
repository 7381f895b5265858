"""Errors whose message is meant for the user, and names the cause."""

from collections.abc import Sequence


class LineageError(Exception):
    """A problem that the user can fix. The command shows it as one line, with no traceback."""


class BadInput(LineageError):
    """An event, file or setting that cannot be understood."""


class NewerFormat(LineageError):
    """Stored data from a later release. Never skipped like bad input, as that would lose it."""

    def __init__(self, what: str, found: object, known: int) -> None:
        super().__init__(
            f"{what} has format version {found}, and this release reads up to {known}; upgrade kafka-lineage"
        )


class BadQuestion(LineageError):
    """A parameter that makes no sense."""


class NoSuchNode(LineageError):
    """The name fits no node. `suggestions` holds close ones."""

    def __init__(self, asked: str, suggestions: Sequence[str] = ()) -> None:
        hint = f"; did you mean {' or '.join(suggestions)}?" if suggestions else ""
        super().__init__(f"no node is called {asked!r}{hint}")
        self.suggestions = list(suggestions)


class NoSuchEdge(LineageError):
    """No flow has the id."""

    def __init__(self) -> None:
        super().__init__("there is no such flow; one leads from a topic to its reader, or from a writer to its topic")


class AmbiguousNode(LineageError):
    """The name fits several nodes, which `candidates` lists."""

    def __init__(self, asked: str, candidates: Sequence[str]) -> None:
        super().__init__(f"{asked!r} could be any of: {', '.join(candidates)}")
        self.candidates = list(candidates)
