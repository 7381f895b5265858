"""Connectors' statements as definitions."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar

from kafka_lineage.definitions import Definition, Finding, GraphContext, Ref
from kafka_lineage.facts import FactSet, Statement
from kafka_lineage.facts.typed import Aspect, to_json
from kafka_lineage.sources.connect.family import Connector
from kafka_lineage.sources.connect.mirrors import configured_mirrors, workers_cluster
from kafka_lineage.sources.connect.remembered import RememberedDefinitions
from kafka_lineage.sources.connect.statements import (
    ACTIVE_TOPICS,
    CONFIGS,
    SAVED,
    SOURCE_PREFIX,
    STATES,
    ConnectorConfig,
    ConnectorState,
)
from kafka_lineage.times import ALWAYS, NEVER

T = TypeVar("T")

ROUNDS = 6
"""How long a chain of patterns is followed, as when a sink's matches a mirror's copy of another mirror's copy."""


@dataclass(slots=True, kw_only=True)
class _Period:
    """A connector while it had one set of settings."""

    name: str
    system: str
    since: int = ALWAYS
    until: int = NEVER
    config: ConnectorConfig
    state: Statement[ConnectorState] | None
    active_topics: Collection[str]
    notes: tuple[str, ...] = ()


class _Topics:
    """The graph's topics and those that connectors name. It notices being asked, to tell who must be asked again."""

    def __init__(self, graph: GraphContext, definitions: Collection[Definition] = ()) -> None:
        self._graph = graph
        self._named: dict[str, set[str]] = defaultdict(set)
        self._merged: dict[str, list[str]] = {}
        self.written: set[Ref] = set()
        self.asked = False
        for is_write, sides in enumerate(([d.reads for d in definitions], [d.writes for d in definitions])):
            for ref in {flow.ref for side in sides for flow in side if flow.certain and flow.ref.type == "topic"}:
                cluster = graph.cluster(ref.namespace)
                self._named[cluster].add(ref.name)
                if is_write:
                    self.written.add(ref._replace(namespace=cluster))

    def __call__(self, namespace: str, start: str = "") -> Collection[str]:
        self.asked = True
        cluster = self._graph.cluster(namespace)
        if cluster not in self._merged:
            self._merged[cluster] = sorted({*self._graph.topics(cluster), *self._named.get(cluster, ())})
        topics = self._merged[cluster]
        return topics[bisect_left(topics, start) : bisect_left(topics, f"{start}\U0010ffff")]

    def same_as(self, other: "_Topics") -> bool:
        return self._named == other._named


def interpret(facts: FactSet, graph: GraphContext) -> Iterator[Finding]:
    periods = list(_live(facts))
    periods += _saved(facts, periods)
    homes = {
        system: workers_cluster([p.config.settings for p in periods if p.system == system], graph)
        for system in {period.system for period in periods}
    }
    topics, remembered = _Topics(graph), RememberedDefinitions(graph)
    definitions: dict[int, Definition] = {}
    pending = list(range(len(periods)))
    for _ in range(ROUNDS):
        asked = []
        for index in pending:
            period, topics.asked = periods[index], False
            key = period.system, period.name, period.since
            connector = Connector(
                name=period.name,
                settings=period.config.settings,
                cluster=period.config.cluster or homes[period.system],
                graph=graph,
                known_topics=topics,
                active_topics=period.active_topics,
                notes=dict.fromkeys(period.notes),
            )
            definitions[index] = remembered.define(key, connector, period.config.kind, topics.written)
            if topics.asked:
                asked.append(index)
        mirrors = list(configured_mirrors(graph, topics))
        before, topics, pending = topics, _Topics(graph, [*definitions.values(), *mirrors]), asked
        if topics.same_as(before) or not (pending or mirrors):
            break
    yield from mirrors
    for index, period in enumerate(periods):
        yield from _with_states(definitions[index], period)


def _live(facts: FactSet) -> Iterator[_Period]:
    for statement in CONFIGS.sorted(facts):
        source, name, _ = statement.key
        if source.startswith(SAVED):
            continue
        topics = ACTIVE_TOPICS.get(facts, source, name)
        for since, until, config in statement.periods():
            yield _Period(
                name=name,
                system=source.removeprefix(SOURCE_PREFIX),
                since=since,
                until=until,
                config=config,
                state=STATES.get(facts, source, name),
                active_topics=(topics.value_at(until - 1) if topics else None) or (),
            )


def _saved(facts: FactSet, live: list[_Period]) -> list[_Period]:
    """A file that repeats what a server says adds nothing."""
    saved_configs, states, topics = (
        _saved_by_name(CONFIGS, facts),
        _saved_by_name(STATES, facts),
        _saved_by_name(ACTIVE_TOPICS, facts),
    )
    polled = Counter(period.name for period in live)
    periods = []
    for name in _in_key_order([*saved_configs.values(), *states.values(), *topics.values()]):
        configs = {statement.key.source: statement.value for statement in saved_configs[name] if statement.value}
        if not configs and not polled[name]:
            configs[SAVED] = ConnectorConfig("", "", {})
        several = len(configs) > 1
        periods += [
            _Period(
                name=name,
                system=source.removeprefix(SOURCE_PREFIX) if several else "",
                config=config,
                state=states[name][0] if len(states[name]) == 1 else None,
                active_topics=() if several else {topic for listed in topics[name] for topic in listed.value or ()},
                notes=("Several files give this name different settings, so each is shown apart.",) * several,
            )
            for source, config in configs.items()
            if not (polled[name] and any(p.name == name and p.config.settings == config.settings for p in live))
        ]
    return periods


def _saved_by_name(aspect: Aspect[T], facts: FactSet) -> dict[str, list[Statement[T]]]:
    by_name: dict[str, list[Statement[T]]] = defaultdict(list)
    for statement in aspect.sorted(facts):
        if statement.key.source.startswith(SAVED) and statement.value is not None:
            by_name[statement.key.subject].append(statement)
    return by_name


def _in_key_order(groups: list[list[Statement]]) -> Collection[str]:
    return dict.fromkeys(key.subject for key in sorted(group[0].key for group in groups))


def _with_states(definition: Definition, period: _Period) -> Iterator[Definition]:
    changes = [version.time for version in period.state.changes()] if period.state else []
    bounds = [period.since, *(time for time in changes if period.since < time < period.until), period.until]
    for since, until in pairwise(bounds):
        state = period.state.value_at(since) if period.state else None
        # Connect calls a connector RUNNING even when its tasks have failed.
        failed = state and any(task.state == "FAILED" for task in state.tasks)
        shown = {"tasks": to_json(state.tasks), "error": state.error} if state else {}
        yield replace(
            definition,
            system=period.system,
            since=since,
            until=until,
            status="FAILED" if failed else state.state if state else None,
            details={**definition.details, **{key: value for key, value in shown.items() if value}},
        )
