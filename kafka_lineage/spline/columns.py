"""A plan's attributes: one for each column of a read and of the write, the second pointing at the first."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from uuid import NAMESPACE_URL, uuid5

from kafka_lineage.definitions import ColumnLink, Ref
from kafka_lineage.facts import Json

Schema = Mapping[str, str]
"""Types by column name."""


class Attributes:
    """A plan's columns, in Spline's terms.

    It is empty where the output's columns are unknown, as the write would otherwise inherit those of a read.
    """

    def __init__(self, reads: Mapping[Ref, Schema], written: Schema, links: Sequence[ColumnLink]) -> None:
        self.listed: list[Json] = []
        self.data_types: dict[str, Json] = {}
        self.of_read: dict[Ref, list[str]] = {}
        self.of_write: list[str] = []
        self.conditions: list[Json] = []
        """The columns that affect every output column, as those of a filter or join do."""
        sources: dict[str, dict[tuple[Ref, str], None]] = defaultdict(dict)
        for link in links:
            sources[link.target_column][link.source, link.source_column] = None
        conditions = sources.pop("*", {})
        columns = dict(written) | {column: "" for column in sources if column not in written}
        if not columns:
            return
        ids: dict[tuple[Ref, str], str] = {}
        for ref, schema in reads.items():
            linked = {link.source_column: "" for link in links if link.source == ref}
            known = dict(schema) | {column: "" for column in linked if column not in schema}
            ids |= {(ref, column): self._add(column, kind, []) for column, kind in known.items()}
            self.of_read[ref] = [ids[ref, column] for column in known]
        for column, kind in columns.items():
            self.of_write.append(self._add(column, kind, [{"__attrId": ids[source]} for source in sources[column]]))
        self.conditions = [{"__attrId": ids[source]} for source in conditions]

    def _add(self, name: str, kind: str, sources: list[Json]) -> str:
        kind = kind or "unknown"
        if kind not in self.data_types:
            type_id = str(uuid5(NAMESPACE_URL, kind))
            self.data_types[kind] = {"_typeHint": "dt.Simple", "id": type_id, "name": kind, "nullable": True}
        identifier = f"attr-{len(self.listed)}"
        self.listed.append(
            {"id": identifier, "name": name, "dataType": self.data_types[kind]["id"], "childRefs": sources}
        )
        return identifier
