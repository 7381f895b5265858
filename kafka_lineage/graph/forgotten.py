"""Takes what was forgotten out of the interpreters' findings. What a collector lists again holds from that poll on."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from kafka_lineage.definitions import Definition, Description, Finding, Flow, Ref
from kafka_lineage.facts import FactSet
from kafka_lineage.facts.withdrawals import RELISTINGS, Triple, Withdrawn, since, withdrawals_in
from kafka_lineage.identity.datasets.keys import key_of
from kafka_lineage.sources.openlineage.facts import SOURCE_PREFIX as OPENLINEAGE
from kafka_lineage.sources.openlineage.statements import DECLARATIONS
from kafka_lineage.times import ALWAYS, NEVER, format_time

CONFIGURED = "lineage.toml"
"""The system of what the settings declare, which holds for as long as it stands there."""


def identity_of(definition: Definition) -> Triple:
    return definition.type, definition.system, definition.name


def flow_names(definition: Definition) -> set[str]:
    return {flow.ref.name for flow in (*definition.reads, *definition.writes) if flow.certain and not flow.by_pattern}


def told(withdrawn: Withdrawn) -> str:
    return f"{withdrawn.what.name} was forgotten at {format_time(withdrawn.time)} by {withdrawn.by}"


class ForgottenFindings:
    """The withdrawals that concern definitions, their flows, and the listings of topics and datasets."""

    def __init__(self, facts: FactSet, settle: Callable[[Ref], Ref]) -> None:
        self._facts = facts
        self._settle = settle
        self._all = withdrawals_in(facts)
        self._definitions: dict[Triple, tuple[int, tuple[str, ...]]] = {}
        self._flows: dict[tuple[Triple, Ref, bool], int] = {}
        self._data: dict[Ref, int] = {}
        for time, _, what in self._all:
            self._definitions |= {identity: (time, names) for identity, names in what.definitions}
            self._flows |= {(identity, self._key(ref), writes): time for identity, ref, writes in what.flows}
            self._data |= {self._key(ref): time for ref in what.data}

    def notes(self) -> Iterator[Description]:
        """They keep a node for each topic concerned, which only the gate finds while nothing else shows it."""
        for withdrawn in self._all:
            for cluster, name in withdrawn.what.topics:
                yield Description(ref=Ref("topic", cluster, name), notes=(f"{told(withdrawn)}.",))

    def remaining(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        if not self._all:
            yield from findings
            return
        for finding in findings:
            if isinstance(finding, Definition) and finding.system != CONFIGURED:
                if left := self._definition(finding):
                    yield from self._periods(left)
            elif isinstance(finding, Description) and finding.exists:
                until = self._data.get(self._key(finding.ref))
                # Its fields are no evidence of a topic, and serve again if that comes back.
                if until is None or finding.since > until:
                    yield finding
                elif finding.ref.type == "topic" and finding.until > until:
                    yield replace(finding, exists=False)
            else:
                yield finding

    def _key(self, ref: Triple) -> Ref:
        return key_of(self._settle(Ref("topic" if ref[0] == "topic" else "dataset", *ref[1:])))

    def _definition(self, definition: Definition) -> Definition | None:
        if (found := self._definitions.get(identity_of(definition))) is None:
            return definition
        until, names = found
        start = self._declared_again(definition, until)
        if definition.seen and definition.seen.history.first > until:
            start = min(start, max(definition.since, definition.seen.history.first))
        # A file bears no date, so only its content can show that it has changed.
        if definition.since == ALWAYS and not flow_names(definition).issubset(names):
            start = until + 1
        return replace(definition, since=start) if start < definition.until else None

    def _declared_again(self, definition: Definition, until: int) -> int:
        """From when its source is known to have said it after `until`. NEVER if it has not."""
        if definition.type == "job":
            declared = DECLARATIONS.get(self._facts, OPENLINEAGE + definition.system, definition.name)
            times = [version.time for version in declared.versions] if declared else []
        elif definition.since > until:
            return definition.since
        else:
            polled = (s for s in RELISTINGS.all(self._facts) if s.key.source.partition(":")[2] == definition.system)
            times = [version.time for statement in polled for version in statement.versions]
        return max(definition.since, min((time for time in times if time > until), default=NEVER))

    def _periods(self, definition: Definition) -> Iterator[Definition]:
        """One for each stretch of time in which the same of its flows are left."""
        identity = identity_of(definition)
        sides: tuple[list[tuple[int, Flow]], list[tuple[int, Flow]]] = ([], [])
        is_changed = False
        for flows, writes in ((definition.reads, False), (definition.writes, True)):
            for flow in flows:
                key = self._key(flow.ref)
                until = max(self._data.get(key, 0), self._flows.get((identity, key, writes), 0))
                is_changed |= bool(until)
                if not until:
                    sides[writes].append((definition.since, flow))
                elif flow.seen is None:
                    sides[writes].append((self._declared_again(definition, until), flow))
                elif seen := since(flow.seen, until):
                    sides[writes].append((max(definition.since, seen.history.first), replace(flow, seen=seen)))
        if not is_changed:
            yield definition
            return
        starts = sorted({definition.since, *(start for side in sides for start, _ in side if start < definition.until)})
        for start, end in zip(starts, [*starts[1:], definition.until], strict=True):
            reads, written = (tuple(flow for begun, flow in side if begun <= start) for side in sides)
            yield replace(_with_flows(definition, reads, written), since=start, until=end)


def _with_flows(definition: Definition, reads: tuple[Flow, ...], writes: tuple[Flow, ...]) -> Definition:
    sources = {flow.ref for flow in definition.reads} - {flow.ref for flow in reads}
    targets = {flow.ref for flow in definition.writes} - {flow.ref for flow in writes}
    routes = definition.routes and tuple(r for r in definition.routes if r[0] not in sources and r[1] not in targets)
    columns = tuple(link for link in definition.columns if link.source not in sources and link.target not in targets)
    return replace(definition, reads=reads, writes=writes, routes=routes, columns=columns)
