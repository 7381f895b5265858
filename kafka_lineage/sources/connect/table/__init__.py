"""The table of connector families: the TOML files here, in the form of `[[connectors]]` in `lineage.toml`."""

import functools
import tomllib
from importlib.resources import files

import msgspec

from kafka_lineage.config import ConnectorRow


class TableRow(ConnectorRow, frozen=True, kw_only=True):
    """A row that comes with the product."""

    name: str
    checked: bool = False
    """Whether its settings were compared with its maker's documentation or source."""


@functools.cache
def table_rows() -> tuple[TableRow, ...]:
    """By file name, and then as written."""
    paths = sorted((path for path in files(__package__).iterdir() if path.name.endswith(".toml")), key=str)
    rows = [row for path in paths for row in tomllib.loads(path.read_text("utf-8"))["connectors"]]
    return msgspec.convert(rows, tuple[TableRow, ...])
