"""The events that time alone brings: flows that stopped, lag, and sources that fell silent."""

from collections.abc import Iterable, Iterator

from kafka_lineage.events import EventSubject, StoredEvent
from kafka_lineage.facts import Action
from kafka_lineage.facts.polls import COLLECTOR_SILENCE, HEALTHS
from kafka_lineage.graph.coverage import ClusterCoverage
from kafka_lineage.graph.model import Edge, Node
from kafka_lineage.graph.schedule import schedule_of
from kafka_lineage.questions.caveats import of_cluster
from kafka_lineage.questions.changes import Changes
from kafka_lineage.questions.context import QueryContext
from kafka_lineage.questions.details import runs
from kafka_lineage.questions.events import event, flow_ends, subject
from kafka_lineage.times import DAY, format_time

_LONGEST_WAIT = 62 * DAY
"""Covers a monthly job that is half a month late. Older flows are not looked at again."""
_BLIND = ("feed-silent", "broker-silent", "brokers-unwatched")


class OverdueEvents:
    """Finds what should have happened by the snapshot's moment and has not, since `start`."""

    def __init__(self, context: QueryContext, start: int, lag_threshold: int) -> None:
        self._context = context
        self._snapshot = snapshot = context.snapshot
        self._start = start
        self._lag_threshold = lag_threshold
        self._changes = Changes(snapshot, start)
        self._today = snapshot.at - snapshot.at % DAY
        self._blind = {
            cluster: [c["message"] for c in of_cluster(snapshot, coverage, snapshot.at) if c["code"] in _BLIND]
            for cluster, coverage in snapshot.coverages.items()
        }
        self._clocks = {
            (cluster, reads): self._clock(coverage, reads)
            for cluster, coverage in snapshot.coverages.items()
            for reads in (True, False)
        }

    def of(self, nodes: Iterable[Node]) -> Iterator[StoredEvent]:
        for node in nodes:
            if node.holds_data or not self._snapshot.shows(node):
                continue
            for edge in node.edges:
                if edge.seen and self._snapshot.shows(edge.other(node)):
                    yield from filter(None, (self._stopped(edge), self._lagging(edge)))

    def _clock(self, coverage: ClusterCoverage, reads: bool) -> int:
        """Up to when a silent flow is known to have been silent. Never, while part of the cluster is unseen."""
        if self._blind[coverage.cluster] or coverage.logs_first_request_only:
            return 0
        shown = coverage.shown("reads" if reads else "writes")
        return min(coverage.clock, shown.last) if shown else coverage.clock

    def _stopped(self, edge: Edge) -> StoredEvent | None:
        process, data_node, reads = flow_ends(edge)
        is_job = edge.seen[0].key.action in (Action.JOB_READ, Action.JOB_WRITE)
        clock = self._snapshot.at if is_job else self._clocks.get((data_node.namespace, reads), 0)
        window, last = self._changes.window, max(fact.history.last for fact in edge.seen)
        if not self._start - _LONGEST_WAIT < last < clock - window:
            return None
        spans = runs(self._snapshot, edge.seen, after=last)
        schedule = schedule_of(spans)
        # Nobody expects a job that keeps no schedule to run again.
        if is_job and not schedule:
            return None
        due = max(last + window, spans[-1][0] + schedule.overdue_after if schedule else 0)
        if not is_job:
            due += clock - last - self._changes.watched(data_node.namespace, (last, clock))
        if not self._start < due < clock or not self._snapshot.drawn(edge):
            return None
        verb, when = "reads" if reads else "writes", format_time(last)
        if schedule:
            text = f"{process.name} is late. It {verb} {data_node.name} {schedule}, and last did at {when}."
        else:
            text = f"{process.name} no longer {verb} {data_node.name}. It last did at {when}."
        ends = subject(self._context, process), subject(self._context, data_node)
        return event("flow-stopped", due, text, *ends, verb, occurrence=last, since=last)

    def _lagging(self, edge: Edge) -> StoredEvent | None:
        reader, topic, reads = flow_ends(edge)
        lag = self._context.lag(edge) if reads else None
        # A group that was abandoned falls behind for ever.
        if lag is None or lag < self._lag_threshold or not self._snapshot.is_active(reader):
            return None
        ends = subject(self._context, reader), subject(self._context, topic)
        text = f"{reader.name} is {lag:,} records behind on {topic.name}."
        return event("lag", self._snapshot.at, text, *ends, occurrence=self._today)

    def lost_coverage(self) -> Iterator[StoredEvent]:
        snapshot, graph = self._snapshot, self._context.graph
        for cluster, coverage in snapshot.coverages.items():
            source = EventSubject(cluster, graph.clusters.names(cluster)[-1])
            if messages := self._blind[cluster]:
                # Brokers fall silent one by one, and then the feed. That is one event, dated by the first of them.
                silent = [b for b in coverage.brokers(snapshot.at)[0] if b.unwatched or b.unknown]
                began = min((b.last_heard or self._today for b in silent), default=coverage.clock)
                if began > self._start - DAY:
                    yield event("coverage-lost", snapshot.at, " ".join(messages), source, occurrence=began, since=began)
            for loss in coverage.losses:
                if (last := loss.history.last) > self._start:
                    text = f"The audit plugin on broker {loss.key.resource} of {source.name} has dropped events."
                    yield event("coverage-lost", last, text, source, detail="dropped", occurrence=last - last % DAY)
        for fact in graph.facts.activities(Action.SKIPPED):
            if fact.key.group == "lost" and (last := fact.history.last) > self._start:
                text = f"Retention deleted records of {fact.key.resource} before they were read."
                source = EventSubject(fact.key.resource, fact.key.resource)
                yield event("coverage-lost", last, text, source, occurrence=last - last % DAY)
        for gauge in HEALTHS.all(graph.facts):
            name = gauge.key.source
            if gauge.value.error and snapshot.at - gauge.time < COLLECTOR_SILENCE:
                text = f"{name} cannot be polled. {gauge.value.error}"
                yield event("coverage-lost", snapshot.at, text, EventSubject(name, name), occurrence=self._today)
