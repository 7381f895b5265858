"""For what time each cluster was watched, and how much of it could be seen."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from kafka_lineage.answers import Coverage, Visibility
from kafka_lineage.facts import Action, Activity, FactSet, History
from kafka_lineage.facts.history import Span, merged
from kafka_lineage.graph.brokers import BrokerCoverage, broker_coverages
from kafka_lineage.graph.clusters import Clusters
from kafka_lineage.graph.intervals import Interval, intervals_of, subtract, union
from kafka_lineage.graph.model import LineageGraph
from kafka_lineage.sources.admin.statements import ADMIN_DIALECT, POLL_GAP, POLL_GAPS, SOURCE_PREFIX
from kafka_lineage.sources.audit.check import CLOUD
from kafka_lineage.sources.audit.heartbeats import BROKER, parse_label
from kafka_lineage.times import NEVER, format_time


@dataclass
class ClusterCoverage:
    """When one cluster was watched, up to the moment `at`, and what its audit log could show."""

    cluster: str
    at: int
    window: int
    facts: FactSet
    feeds: list[Activity] = field(default_factory=list)
    heartbeats: list[Activity] = field(default_factory=list)
    """With the notices of plugins that are switched off."""
    losses: list[Activity] = field(default_factory=list)
    _brokers: dict[int, tuple[list[BrokerCoverage], list[str]]] = field(default_factory=dict)

    def shown(self, what: str) -> History | None:
        """When the audit log showed that it records `reads` or `writes`. A broker's heartbeat vouches for both."""
        beats = [
            beat
            for beat in self.heartbeats
            if beat.key.action is Action.HEARTBEAT and parse_label(beat.key.group)[0] in ("", BROKER)
        ]
        return merged(fact.history for fact in beats + [f for f in self.feeds if f.key.group == what])

    @property
    def names_brokers(self) -> bool:
        """Only our plugin's log does."""
        return bool(self.heartbeats)

    def brokers(self, since: int) -> tuple[list[BrokerCoverage], list[str]]:
        """Each broker from `since` on, and the node ids of the controllers that were heard."""
        if since not in self._brokers:
            period = (since, self.at + 1)
            self._brokers[since] = broker_coverages(self.facts, self.cluster, self.heartbeats, self.unpolled, period)
        return self._brokers[since]

    @cached_property
    def unpolled(self) -> list[Interval]:
        """When no admin collector was looking: before the first poll, after the last, and in long gaps between."""
        polled = union(intervals_of(self._history(admin=True)), POLL_GAP)
        if polled:
            polled[-1] = (polled[-1][0], polled[-1][1] + POLL_GAP)
        noted = POLL_GAPS.get(self.facts, SOURCE_PREFIX + self.cluster, "")
        gaps = [(gap.after + 1, gap.until) for _, _, gap in noted.periods()] if noted else []
        return union([*subtract([(0, NEVER)], polled), *gaps])

    def visibility(self, what: str) -> Visibility:
        if self.shown(what):
            return "all"
        return "groups" if what == "reads" and self._history(admin=True) else "none"

    @cached_property
    def history(self) -> History | None:
        """Of the best source that there is."""
        sees_traffic = self.shown("reads") or self.shown("writes")
        return self._history(admin=False) if sees_traffic else self._history(admin=True) or self._history(admin=False)

    @property
    def last_poll(self) -> int:
        history = self._history(admin=True)
        return (history and history.last_by(self.at)) or 0

    @property
    def first_poll(self) -> int:
        history = self._history(admin=True)
        return history.first if history else 0

    @property
    def newest_poll(self) -> int:
        """Even if later than `at`."""
        history = self._history(admin=True)
        return history.last if history else 0

    def _history(self, admin: bool) -> History | None:
        return merged(feed.history for feed in self.feeds if (feed.key.resource == ADMIN_DIALECT) == admin)

    @property
    def clock(self) -> int:
        """The feed's own time. Idleness is measured against it, so that neither our lag nor a gap idles anyone."""
        history = self.history
        return (history and history.last_by(self.at)) or self.at

    @property
    def logs_first_request_only(self) -> bool:
        return any(feed.key.resource == CLOUD for feed in self.feeds)

    def gaps(self) -> list[Span]:
        """Silences longer than the window that began by `at`, and have ended."""
        spans = history.spans() if (history := self.history) else []
        silences = [(before[1] + 1, after[0]) for before, after in pairwise(spans)]
        return [(start, end) for start, end in silences if end - start > self.window and start <= self.at]


def coverages_at(graph: LineageGraph, at: int, horizon: int) -> dict[str, ClusterCoverage]:
    window = graph.graph_settings.window
    coverages = {cluster: ClusterCoverage(cluster, at, window, graph.facts) for cluster in sorted(graph.clusters.known)}
    for fact in graph.facts.activities(Action.FEED, Action.HEARTBEAT, Action.SWITCHED_OFF, Action.DROPPED):
        coverage, action = coverages.get(graph.clusters.of_audit(fact.key.cluster)), fact.key.action
        if coverage and fact.history.first <= (at if action is Action.FEED else horizon):
            {Action.FEED: coverage.feeds, Action.DROPPED: coverage.losses}.get(action, coverage.heartbeats).append(fact)
    return coverages


def coverage_of(coverage: ClusterCoverage, clusters: Clusters) -> Coverage:
    history = coverage.history
    return {
        "cluster": coverage.cluster,
        "alias": clusters.aliases.get(coverage.cluster),
        "brokers": clusters.brokers(coverage.cluster),
        "from": format_time(history.first) if history else None,
        "to": format_time(coverage.clock) if history else None,
        "gaps": [
            {"from": format_time(start), "to": format_time(min(end, coverage.at))} for start, end in coverage.gaps()
        ],
        "readers": coverage.visibility("reads"),
        "writers": coverage.visibility("writes"),
    }
