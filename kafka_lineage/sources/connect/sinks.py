"""Where a sink puts each topic's records. That rests on its settings and the topic alone, so it is worked out once."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from kafka_lineage.definitions import ColumnLink, Field, Flow, Ref
from kafka_lineage.sources.connect.family import ANY, Connector, ConnectorFamily, is_unresolved
from kafka_lineage.sources.connect.fields import UNCHANGED
from kafka_lineage.sources.connect.transforms import Chain, RecordShape

Route = tuple[Flow, tuple[ColumnLink, ...] | None]
"""What is written, and from which columns if that is known."""


class _TopicRoutes(NamedTuple):
    """With what was noted while they were worked out."""

    routes: tuple[Route, ...]
    notes: tuple[str, ...]
    earlier_names: tuple[tuple[Ref, Ref], ...]


KnownRoutes = dict[tuple[Ref, tuple[Field, ...]], _TopicRoutes]
"""For one sink with one set of settings, by topic and its fields."""


class Sink:
    """A sink's plan and transforms. It leaves in `known_routes` only the topics that it is asked for."""

    def __init__(self, connector: Connector, family: ConnectorFamily, known_routes: KnownRoutes) -> None:
        self._connector = connector
        self._earlier, self._known_routes = dict(known_routes), known_routes
        known_routes.clear()
        # The plan notes things on a copy, so that each topic's notes can be told from the others'.
        self._copy = replace(connector, notes={}, earlier_names={})
        try:
            self.plan, self._chain = family.sink_plan(self._copy), Chain(self._copy)
        finally:
            self._pass_notes_on()

    def routes(self, topic: Ref) -> tuple[Route, ...]:
        key = topic, self._connector.graph.fields(topic)
        if found := self._earlier.get(key):
            for note in found.notes:
                self._connector.note(note)
            for names in found.earlier_names:
                self._connector.once_named(*names)
        else:
            try:
                routes = tuple(self._work_out(*key))
                found = _TopicRoutes(routes, tuple(self._copy.notes), tuple(self._copy.earlier_names))
            finally:
                self._pass_notes_on()
        self._known_routes[key] = found
        return found.routes

    def _work_out(self, topic: Ref, known: tuple[Field, ...]) -> Iterator[Route]:
        note = self._copy.note
        for record in self._chain.apply(RecordShape(topic.name, UNCHANGED, tuple(field.name for field in known))):
            for target in self.plan.targets(record.topic):
                if is_unresolved(target.name):
                    note("A config provider fills in part of the name of where it writes, so that is not shown.")
                elif ANY in target.name and (not record.topic.strip(ANY) or ANY not in record.topic):
                    note("Where it writes depends on each record, so that is not shown.")
                else:
                    if ANY in target.name:
                        note(f"In the names of its datasets, {ANY} stands for a part that depends on each record.")
                    fields = record.fields and self.plan.fields(record.fields)
                    yield Flow(target), None if fields is None else tuple(fields.between(topic, target))

    def _pass_notes_on(self) -> None:
        self._connector.notes |= self._copy.notes
        self._connector.earlier_names |= self._copy.earlier_names
        self._copy.notes.clear()
        self._copy.earlier_names.clear()
