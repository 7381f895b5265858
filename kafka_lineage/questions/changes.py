"""What stopped, resumed or changed between two moments."""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any, NamedTuple

from kafka_lineage.answers import Change, ChangeKind
from kafka_lineage.cancelling import stop_if_cancelled
from kafka_lineage.facts import Action, Activity
from kafka_lineage.facts.history import Span, merged
from kafka_lineage.facts.typed import to_json
from kafka_lineage.graph.labels import label_versions
from kafka_lineage.graph.model import Edge, Node, make_id
from kafka_lineage.graph.permissions import stored_acls
from kafka_lineage.graph.schedule import schedule_of
from kafka_lineage.graph.snapshot import Snapshot
from kafka_lineage.questions.details import runs
from kafka_lineage.times import MINUTE, format_time

_ACL_POLL_LAG = 5 * MINUTE


class DatedChange(NamedTuple):
    """One change, with its time as a number so that changes sort."""

    time: int
    name: str
    id: str
    what: ChangeKind
    before: Any
    after: Any
    by: str | None = None

    def order(self) -> tuple[object, ...]:
        return *self[:4], repr(self[4:])

    def as_change(self) -> Change:
        when = format_time(self.time)
        return Change(
            at=when, id=self.id, name=self.name, what=self.what, before=self.before, after=self.after, by=self.by
        )


class Changes:
    """The changes after `start`, up to the snapshot's moment."""

    def __init__(self, snapshot: Snapshot, start: int) -> None:
        self.snapshot = snapshot
        self.start = start
        self.window = snapshot.graph.graph_settings.window
        self._gaps = {cluster: coverage.gaps() for cluster, coverage in snapshot.coverages.items()}

    def of(self, nodes: set[Node], edges: set[Edge], everywhere: bool) -> Iterator[DatedChange]:
        """In no particular order."""
        yield from self._feed_gaps()
        yield from self.acls(None if everywhere else nodes)
        for node in nodes:
            stop_if_cancelled()
            if node.definitions or node.descriptions or node.label_statements:
                yield from chain(self.states(node), self._settings(node), self.schemas(node), self._labels(node))
            if not node.holds_data:
                yield from chain(self._pauses(node, edges), self.refusals(node))

    def _within(self, time: int) -> bool:
        return self.start < time <= self.snapshot.at

    def _feed_gaps(self) -> Iterator[DatedChange]:
        for cluster, gaps in self._gaps.items():
            name = self.snapshot.graph.clusters.names(cluster)[-1]
            for start, end in gaps:
                if end > self.start:
                    yield DatedChange(
                        max(start, self.start), name, cluster, "gap", format_time(start), format_time(end)
                    )

    def _pauses(self, node: Node, edges: set[Edge]) -> Iterator[DatedChange]:
        """Of the node as a whole, and of each edge that stopped or resumed without it."""
        status = self.snapshot.node(node)
        whole = list(self._stops(node.activity, node.namespace, bool(status and status.state != "active")))
        for time, what in whole:
            yield _pause(time, node.name, node.id, what)
        flows = [edge for edge in node.edges if edge.seen]
        for edge in flows if len(flows) > 1 else ():
            if edge in edges and not self._never_paused(edge):
                own = self.snapshot.edge(edge)
                for time, what in self._stops(list(edge.seen), node.namespace, not own or own.state != "active"):
                    if not any(what == same and abs(time - when) <= self.window for when, same in whole):
                        yield _pause(time, f"{edge.source.name} → {edge.target.name}", edge.id, what)

    def _never_paused(self, edge: Edge) -> bool:
        seen = edge.seen
        return (
            len(seen) == 1 and seen[0].history.is_unbroken_since(self.start) and self.snapshot.is_plainly_active(edge)
        )

    def _stops(self, facts: list[Activity], cluster: str, is_idle: bool) -> Iterator[tuple[int, ChangeKind]]:
        """A wait that keeps to a schedule is no stop, and nor is a silence of the whole feed."""
        coverage = self.snapshot.coverages.get(cluster)
        if all(fact.history.last < self.start - self.window for fact in facts) or (
            coverage and coverage.logs_first_request_only
        ):
            return
        if (
            not is_idle
            and (history := merged(fact.history for fact in facts))
            and history.is_unbroken_since(self.start)
        ):
            return
        spans = runs(self.snapshot, facts, after=self.start)
        schedule = schedule_of(spans)
        for (began, ended), (resumed, _) in pairwise(spans):
            if resumed <= self.start or self.watched(cluster, (ended, resumed)) <= self.window:
                continue
            if not (schedule and schedule.allows(self.watched(cluster, (began, resumed)))):
                if ended + self.window > self.start:
                    yield max(ended, self.start), "stopped"
                yield resumed, "resumed"
        if spans and is_idle:
            began, ended = spans[-1]
            now = coverage.clock if coverage else self.snapshot.at
            if ended + self.window > self.start and not (
                schedule and schedule.allows(self.watched(cluster, (began, now)))
            ):
                yield max(ended, self.start), "stopped"

    def watched(self, cluster: str, span: Span) -> int:
        start, end = span
        return end - start - sum(max(0, min(end, to) - max(start, since)) for since, to in self._gaps.get(cluster, ()))

    def states(self, node: Node) -> Iterator[DatedChange]:
        for (_, before), (time, status) in pairwise(self.statuses(node)):
            if status != before and self._within(time):
                yield DatedChange(time, node.name, node.id, "state", before, status)

    def statuses(self, node: Node) -> Iterator[tuple[int, str]]:
        """From its first on, and some repeated. That a job runs is routine, so only its outcomes are given."""
        for time in sorted({d.since for d in node.definitions if d.since <= self.snapshot.at}):
            status = next((d.status for d in node.definitions if d.status and d.since <= time < d.until), None)
            if status and not (node.type == "job" and status == "RUNNING"):
                yield time, status

    def _settings(self, node: Node) -> Iterator[DatedChange]:
        for time in sorted({d.since for d in node.definitions if self._within(d.since)}):
            before, after = (
                [d for d in node.definitions if d.since <= moment < d.until] for moment in (time - 1, time)
            )
            if not before:
                continue
            old, new = (
                {**side[0].settings, **({"sql": side[0].sql} if side[0].sql else {})} for side in (before, after)
            )
            if changed := sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key)):
                was, became = ({key: side.get(key) for key in changed} for side in (old, new))
                yield DatedChange(time, node.name, node.id, "settings", was, became)

    def schemas(self, node: Node) -> Iterator[DatedChange]:
        """Each side gives its version, and the fields that the other lacks."""
        versioned = [description for description in node.descriptions if description.schema_version]
        for time in sorted({d.since for d in versioned if self._within(d.since)}):
            sides = [[d for d in versioned if d.since <= moment < d.until] for moment in (time - 1, time)]
            old, new = (", ".join(sorted({d.schema_version or "" for d in side})) for side in sides)
            had, has = ({field.name for d in side for field in d.fields} for side in sides)
            if old and (old, had) != (new, has):
                was = {"version": old, "fields": sorted(had - has)}
                yield DatedChange(
                    time, node.name, node.id, "schema", was, {"version": new, "fields": sorted(has - had)}
                )

    def _labels(self, node: Node) -> Iterator[DatedChange]:
        before = None
        for version in label_versions(node):
            after = to_json(version.value)
            if self._within(version.time):
                yield DatedChange(version.time, node.name, node.id, "labels", before, after, version.by or None)
            before = after

    def refusals(self, node: Node) -> Iterator[DatedChange]:
        firsts: dict[str, Activity] = {}
        refusals = [fact for fact in (node.application.activities if node.application else ()) if not fact.key.granted]
        for fact in sorted(refusals, key=lambda fact: (fact.history.first, fact.key)):
            firsts.setdefault(" on ".join(fact.key.right()), fact)
        for right, fact in firsts.items():
            if self._within(fact.history.first):
                yield DatedChange(fact.history.first, node.name, node.id, "refused", None, right, fact.key.principal)

    def acls(self, near: set[Node] | None) -> Iterator[DatedChange]:
        """Those that concern these nodes, or all."""
        nodes, everywhere = near or set(), near is None
        principals = {fact.key.principal for node in nodes if node.application for fact in node.application.activities}
        topics = {node.name for node in nodes if node.type == "topic"}
        for cluster, acl, since, until, _ in stored_acls(self.snapshot.graph.facts):
            if not (self._within(since) or self._within(until)):
                continue
            on_topics = acl.resource_type == "TOPIC"
            if everywhere or acl.principal in principals or (on_topics and any(map(acl.covers, topics))):
                topic = self._listed_topic(cluster, acl.resource) if on_topics else None
                subject = topic.id if topic else make_id("acl", cluster, acl.resource_type, acl.resource)
                # The first poll finds every ACL, and changes none.
                coverage = self.snapshot.coverages.get(cluster)
                if self._within(since) and not (coverage and since == coverage.first_poll):
                    yield DatedChange(
                        since, acl.resource, subject, "acl", None, str(acl), self._altered_by(cluster, since)
                    )
                if self._within(until):
                    yield DatedChange(
                        until, acl.resource, subject, "acl", str(acl), None, self._altered_by(cluster, until)
                    )

    def _listed_topic(self, cluster: str, name: str) -> Node | None:
        topic = self.snapshot.graph.topic(cluster, name)
        return topic if topic and self.snapshot.node(topic) else None

    def _altered_by(self, cluster: str, noticed: int) -> str | None:
        """The one principal that the audit log saw changing ACLs shortly before."""
        graph = self.snapshot.graph
        principals = {
            fact.key.principal
            for fact in graph.facts.activities(Action.ALTER)
            if graph.clusters.of_audit(fact.key.cluster) == cluster
            and (fact.history.last_by(noticed) or 0) >= noticed - _ACL_POLL_LAG
        }
        return principals.pop() if len(principals) == 1 else None


def _pause(time: int, name: str, subject: str, what: ChangeKind) -> DatedChange:
    before, after = ("active", "idle") if what == "stopped" else ("idle", "active")
    return DatedChange(time, name, subject, what, before, after)
