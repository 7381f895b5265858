"""Connectors' statements as definitions."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from kafka_lineage.definitions import Definition, Finding, GraphContext, Ref
from kafka_lineage.facts import FactSet, Json, Statement
from kafka_lineage.sources.connect.family import Connector
from kafka_lineage.sources.connect.flows import define
from kafka_lineage.sources.connect.mirrors import configured_mirrors, workers_cluster
from kafka_lineage.sources.connect.statements import CONFIG, SAVED, SOURCE_PREFIX, STATE, TOPICS
from kafka_lineage.times import ALWAYS, NEVER

ROUNDS = 6
"""How long a chain of patterns is followed, as when a sink's matches a mirror's copy of another mirror's copy."""


@dataclass(slots=True, kw_only=True)
class _Period:
    """A connector while it had one set of settings."""

    name: str
    system: str
    since: int = ALWAYS
    until: int = NEVER
    config: Json
    state: Statement | None
    active_topics: Collection[str]
    notes: tuple[str, ...] = ()


class _Topics:
    """The graph's topics and those that connectors name. It notices being asked, to tell who must be asked again."""

    def __init__(self, world: GraphContext, definitions: Collection[Definition] = ()) -> None:
        self._world = world
        self._named: dict[str, set[str]] = defaultdict(set)
        self._merged: dict[str, list[str]] = {}
        self.written: set[Ref] = set()
        self.asked = False
        for definition in definitions:
            for is_write, flows in enumerate((definition.reads, definition.writes)):
                for flow in flows:
                    if flow.certain and flow.ref.type == "topic":
                        ref = flow.ref._replace(namespace=world.cluster(flow.ref.namespace))
                        self._named[ref.namespace].add(ref.name)
                        if is_write:
                            self.written.add(ref)

    def __call__(self, namespace: str, start: str = "") -> Collection[str]:
        self.asked = True
        cluster = self._world.cluster(namespace)
        if cluster not in self._merged:
            self._merged[cluster] = sorted({*self._world.topics(cluster), *self._named.get(cluster, ())})
        topics = self._merged[cluster]
        return topics[bisect_left(topics, start) : bisect_left(topics, f"{start}\U0010ffff")]

    def same_as(self, other: "_Topics") -> bool:
        return self._named == other._named


def interpret(facts: FactSet, world: GraphContext) -> Iterator[Finding]:
    periods = list(_live(facts))
    periods += _saved(facts, periods)
    homes = {
        system: workers_cluster([p.config["settings"] for p in periods if p.system == system], world)
        for system in {period.system for period in periods}
    }
    topics = _Topics(world)
    definitions: dict[int, Definition] = {}
    pending = list(range(len(periods)))
    for _ in range(ROUNDS):
        asked = []
        for index in pending:
            period, topics.asked = periods[index], False
            connector = Connector(
                name=period.name,
                settings=period.config["settings"],
                cluster=period.config["cluster"] or homes[period.system],
                world=world,
                known_topics=topics,
                active_topics=period.active_topics,
                notes=dict.fromkeys(period.notes),
            )
            definitions[index] = define(connector, period.config["kind"], topics.written)
            if topics.asked:
                asked.append(index)
        mirrors = list(configured_mirrors(world, topics))
        before, topics, pending = topics, _Topics(world, [*definitions.values(), *mirrors]), asked
        if topics.same_as(before) or not (pending or mirrors):
            break
    yield from mirrors
    for index, period in enumerate(periods):
        yield from _with_states(definitions[index], period)


def _live(facts: FactSet) -> Iterator[_Period]:
    for statement in sorted(facts.statements(CONFIG), key=lambda statement: statement.key):
        source, name, _ = statement.key
        if source.startswith(SAVED):
            continue
        topics = facts.statement(source, name, TOPICS)
        for since, until, config in statement.periods():
            yield _Period(
                name=name,
                system=source.removeprefix(SOURCE_PREFIX),
                since=since,
                until=until,
                config=config,
                state=facts.statement(source, name, STATE),
                active_topics=(topics and topics.value_at(until - 1)) or (),
            )


def _saved(facts: FactSet, live: list[_Period]) -> list[_Period]:
    """A file that repeats what a server says adds nothing."""
    by_name: dict[str, dict[str, list[Statement]]] = defaultdict(lambda: defaultdict(list))
    for statement in sorted(facts.statements(CONFIG, STATE, TOPICS), key=lambda statement: statement.key):
        if statement.key.source.startswith(SAVED) and statement.value is not None:
            by_name[statement.key.subject][statement.key.aspect].append(statement)
    polled = Counter(period.name for period in live)
    periods = []
    for name, aspects in by_name.items():
        configs = {statement.key.source: statement.value for statement in aspects[CONFIG]}
        if not configs and not polled[name]:
            configs[SAVED] = {"cluster": "", "kind": "", "settings": {}}
        several = len(configs) > 1
        periods += [
            _Period(
                name=name,
                system=source.removeprefix(SOURCE_PREFIX) if several else "",
                config=config,
                state=aspects[STATE][0] if len(aspects[STATE]) == 1 else None,
                active_topics=() if several else {topic for listed in aspects[TOPICS] for topic in listed.value},
                notes=("Several files give this name different settings, so each is shown apart.",) * several,
            )
            for source, config in configs.items()
            if not (polled[name] and any(p.name == name and p.config["settings"] == config["settings"] for p in live))
        ]
    return periods


def _with_states(definition: Definition, period: _Period) -> Iterator[Definition]:
    changes = [version.time for version in period.state.changes()] if period.state else []
    bounds = [period.since, *(time for time in changes if period.since < time < period.until), period.until]
    for since, until in pairwise(bounds):
        state = period.state.value_at(since) if period.state else None
        # Connect calls a connector RUNNING even when its tasks have failed.
        failed = state and any(task["state"] == "FAILED" for task in state["tasks"])
        yield replace(
            definition,
            system=period.system,
            since=since,
            until=until,
            status="FAILED" if failed else state and state["state"],
            details={**definition.details, **{key: state[key] for key in ("tasks", "error") if state and state[key]}},
        )
