"""Finds the events that the graph shows after some moment. The same facts give the same events, ids included."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from kafka_lineage.definitions import NodeType
from kafka_lineage.events import EventKind, EventSubject, StoredEvent
from kafka_lineage.graph.model import Edge, LineageGraph, Node, make_id
from kafka_lineage.questions.changes import Changes, DatedChange
from kafka_lineage.questions.context import QueryContext
from kafka_lineage.times import NEVER, SECOND

FIRST_LOOK = 20 * SECOND
"""Flows that appear this soon after a cluster was first watched were there before."""
_FAILURES = ("FAILED", "FAIL", "ERROR", "UNRESPONSIVE")
_TEXT_LIMIT = 1000


def event(
    kind: EventKind,
    at: int,
    text: str,
    node: EventSubject,
    other: EventSubject | None = None,
    detail: str = "",
    occurrence: int | None = None,
    since: int | None = None,
) -> StoredEvent:
    occurrence = at if occurrence is None else occurrence
    return StoredEvent(
        id=make_id(kind, node.id, other.id if other else "", detail, str(occurrence)),
        at=at,
        kind=kind,
        node=node,
        other=other,
        text=text[:_TEXT_LIMIT],
        detail=detail,
        occurrence=occurrence,
        since=max(0, (at if since is None else since) - 1),
    )


def subject(context: QueryContext, node: Node) -> EventSubject:
    index, clusters = context.node_index, context.graph.clusters.names(node.namespace)
    return EventSubject(node.id, node.name, node.type, clusters, index.labels[node].owner, tuple(index.tags(node)))


def flow_ends(edge: Edge) -> tuple[Node, Node, bool]:
    """The process, the topic or dataset, and whether the process reads it."""
    reads = edge.source.holds_data
    return (edge.target, edge.source, True) if reads else (edge.source, edge.target, False)


def not_yet_in(feed: Iterable[StoredEvent], found: Iterable[StoredEvent], graph: LineageGraph) -> list[StoredEvent]:
    """Oldest first. Nodes are compared as they are now, since a client may have joined an application meanwhile."""

    def key(each: StoredEvent) -> tuple[str, ...]:
        ends = (node.id if (node := graph.by_id.get(end.id)) else end.id for end in each.subjects)
        return (each.kind, each.detail, *ends)

    ordered = sorted(found, key=lambda each: (each.at, each.id))
    newest: dict[tuple[str, ...], int] = {}
    for each in feed if ordered else ():
        newest[key(each)] = max(each.occurrence, newest.get(key(each), 0))
    return [each for each in ordered if each.occurrence > newest.get(key(each), -1)]


class ChangeEvents:
    """The events that a new fact brings: new flows, refusals, failures, removals, schemas and ACLs."""

    def __init__(self, context: QueryContext, start: int, first_polls: Mapping[str, int]) -> None:
        self._context = context
        self._snapshot = context.snapshot
        self._start = start
        self._changes = Changes(context.snapshot, start)
        self._first_polls = first_polls
        self._first_listings: dict[tuple[NodeType, str], int] | None = None

    def of(self, nodes: Collection[Node]) -> Iterator[StoredEvent]:
        for node in nodes:
            if node.internal:
                continue
            if node.definitions or node.descriptions or node.deletions:
                yield from self._of_declared(node)
                yield from (each for each in self._failures(node) if each.at > self._start)
            if not node.holds_data:
                yield from self._new_flows(node)
                yield from self._refusals(node)

    def _new_flows(self, process: Node) -> Iterator[StoredEvent]:
        for edge in process.edges:
            first = min((fact.history.first for fact in edge.seen), default=NEVER)
            first = min(first, *(period.since for period in edge.declared), NEVER)
            if not self._start < first <= self._snapshot.at:
                continue
            _, data_node, reads = flow_ends(edge)
            if data_node.holds_data and not data_node.internal and first > self._first_look(process, data_node):
                verb = "reads" if reads else "writes"
                ends = subject(self._context, process), subject(self._context, data_node)
                yield event("flow-added", first, f"{process.name} now {verb} {data_node.name}.", *ends, verb)

    def _first_look(self, process: Node, data_node: Node) -> int:
        """When we first saw its cluster, or the system that declares it. What was found then is not new."""
        coverage = self._snapshot.coverages.get(data_node.namespace) or self._snapshot.coverages.get(process.namespace)
        looks = [coverage.history.first + FIRST_LOOK] if coverage and coverage.history else []
        return max([*looks, self._first_listing(process)])

    def _first_listing(self, process: Node) -> int:
        # OpenLineage jobs tell us of themselves, and are never listed.
        if not process.definitions or process.type == "job":
            return 0
        if self._first_listings is None:
            listings = self._first_listings = {}
            for node in self._context.graph.nodes:
                for each in node.definitions:
                    listings[each.type, each.system] = min(each.since, listings.get((each.type, each.system), NEVER))
        system = process.definitions[0].system
        return min(self._first_listings.get((process.type, system), 0), self._first_polls.get(system, NEVER))

    def _refusals(self, process: Node) -> Iterator[StoredEvent]:
        for change in self._changes.refusals(process):
            kind, _, name = change.after.partition(" on ")[2].partition(":")
            topic = self._context.graph.topic(process.namespace, name) if kind == "Topic" else None
            if change.time > self._first_look(process, topic or process):
                text = f"{process.name} ({change.by}) was refused {change.after} for the first time."
                other = subject(self._context, topic) if topic else None
                yield event("first-refusal", change.time, text, subject(self._context, process), other, change.after)

    def _failures(self, node: Node) -> Iterator[StoredEvent]:
        """Also of one that has never worked, or that was created again and still fails."""
        starts, ends = {each.since for each in node.definitions}, {each.until for each in node.definitions}
        before, failing, created = None, False, None
        for time, status in self._changes.statuses(node):
            latest = max((start for start in starts - ends if start <= time), default=time)
            if latest != created:
                before, created = None, latest
            if status in _FAILURES and before not in _FAILURES:
                failing = True
                if time > self._first_listing(node):
                    # A job keeps only its last runs, so its oldest failure moves on. That is still one occurrence.
                    text, occurrence = f"{node.name} has failed: its state is {status}.", time if before else created
                    yield event("failed", time, text, subject(self._context, node), occurrence=occurrence)
            # On its way back it may be RESTARTING or UNASSIGNED first.
            elif failing and status in ("RUNNING", "COMPLETE", "FINISHED"):
                failing, text = False, f"{node.name} has recovered: its state is {status}."
                yield event("recovered", time, text, subject(self._context, node))
            before = status

    def _of_declared(self, node: Node) -> Iterator[StoredEvent]:
        found: list[tuple[EventKind, int, str]] = []
        found += [("schema-changed", c.time, _schema_text(c)) for c in self._changes.schemas(node)]
        if removed := self._snapshot.removed_at(node):
            found.append(("removed", removed, f"The {node.type} {node.name} was removed."))
        for kind, time, text in found:
            if time > self._start:
                yield event(kind, time, text, subject(self._context, node))

    def acls(self) -> Iterator[StoredEvent]:
        graph = self._context.graph
        for change in self._changes.acls(None):
            node = graph.by_id.get(change.id)
            about = subject(self._context, node) if node else EventSubject(change.id, change.name)
            what = f"added: {change.after}" if change.after else f"deleted: {change.before}"
            by = f", by {change.by}" if change.by else ""
            yield event("acl-changed", change.time, f"An ACL was {what}{by}.", about, detail=what)


def _schema_text(change: DatedChange) -> str:
    text = f"The schema of {change.name} is now {change.after['version']}."
    for verb, side in (("adds", change.after), ("drops", change.before)):
        if side["fields"]:
            text += f" It {verb} {', '.join(side['fields'])}."
    return text
