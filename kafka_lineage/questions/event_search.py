"""One search for events. A server searches a few nodes at a time, so that patches of the graph need not wait."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from kafka_lineage.events import StoredEvent
from kafka_lineage.questions.context import QueryContext
from kafka_lineage.questions.events import ChangeEvents
from kafka_lineage.questions.overdue import OverdueEvents


@dataclass(frozen=True, slots=True)
class EventSearch:
    """Which nodes to look at for events after `start`, and what else to look for."""

    start: int
    nodes: Sequence[str]
    acls: bool = False
    overdue: bool = False
    """Whether to look for these nodes' stopped flows and lag too."""
    coverage: bool = False
    lag_threshold: int = 0
    first_polls: Mapping[str, int] = field(default_factory=dict)
    """By system, a moment by which it had been polled."""

    def run(self, context: QueryContext) -> Iterator[StoredEvent]:
        nodes = {node for node_id in self.nodes if (node := context.graph.by_id.get(node_id))}
        changes = ChangeEvents(context.ahead, self.start, self.first_polls)
        yield from changes.of(nodes)
        if self.acls:
            yield from changes.acls()
        if self.overdue or self.coverage:
            overdue = OverdueEvents(context, self.start, self.lag_threshold)
            yield from overdue.of(nodes if self.overdue else ())
            yield from overdue.lost_coverage() if self.coverage else ()
