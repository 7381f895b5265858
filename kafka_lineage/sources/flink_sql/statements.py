"""What is stored of a file of Flink SQL: its steps, with harmless options only, and queries without their strings."""

from typing import Literal

import msgspec

from kafka_lineage.facts.typed import Aspect

SAVED = "flink-sql:saved"

Name = tuple[str, ...]
"""A table's name, after its catalog and database where those are written."""


class TableColumn(msgspec.Struct, frozen=True, omit_defaults=True):
    """A column of a table. A field of a ROW is listed after it, with a dot in its name."""

    name: str
    type: str = ""
    kind: Literal["physical", "field", "metadata", "virtual", "computed"] = "physical"
    uses: tuple[str, ...] = ()
    """The names in a computed column's expression."""


class Hint(msgspec.Struct, frozen=True):
    """The options that one use of a table overrides."""

    table: str
    options: dict[str, str]


class ScriptStep(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A statement that makes, drops or fills something, or changes where names are looked up."""

    kind: Literal["table", "view", "insert", "alter", "drop", "catalog", "use-catalog", "use"]
    name: Name
    columns: tuple[TableColumn, ...] = ()
    options: dict[str, str] = {}
    like: Name = ()
    """The table that this one starts from, or the new name of one that is altered."""
    like_options: bool = True
    if_new: bool = False
    query: str = ""
    hints: tuple[Hint, ...] = ()
    partitions: tuple[str, ...] = ()
    """The columns that an insert fills with constants."""
    job: int = 0
    """The inserts of a statement set share a number."""
    job_name: str = ""

    def __post_init__(self) -> None:
        if not self.name:
            raise ValueError("a step has no name")


SCRIPTS = Aspect("flink-sql", tuple[ScriptStep, ...])
"""By the file's name."""
VALUE_TYPES = (SCRIPTS,)
