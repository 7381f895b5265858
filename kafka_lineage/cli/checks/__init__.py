"""The checks of `kafka-lineage doctor`. None changes anything."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """The result of one of `doctor`'s checks. With a warning the services run, but their answers lack something."""

    status: Literal["ok", "warning", "failed"]
    subject: str
    message: str
