"""What a connector family is given, and what it answers. `lookup` finds the family of a class."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from kafka_lineage.definitions import Claim, GraphContext, Ref
from kafka_lineage.identity import datasets
from kafka_lineage.secrets import MASK
from kafka_lineage.sources.connect.fields import UNCHANGED, FieldMap

ANY = "*"
"""In a name, a part that depends on each record. No topic's name can hold it."""

_OWN_VARIABLE = re.compile(
    r"\$\{(?:topic|source\.\w+)\}|\{\{\s*(?:topic|partition|start_offset|timestamp|key)\b[^}]*\}\}"
)


def is_unresolved(value: str) -> bool:
    """Whether a config provider or a template fills part of it in, out of our sight."""
    return any(sign in value for sign in (MASK, "${", "{{"))


def is_provided(value: str) -> bool:
    """As `is_unresolved`, for a setting that may hold the connector's own variables."""
    return is_unresolved(_OWN_VARIABLE.sub("", value))


def is_topic_name(name: str) -> bool:
    return bool(re.fullmatch(r"[a-zA-Z0-9._-]{1,249}", name))


def hosts_in(addresses: str) -> str:
    """From a list of hosts or URLs. Old MongoDB settings put the replica set first: `rs0/host:port`."""
    return ",".join(re.findall(r"(?:^|,)\s*(?:[\w+:]+://|[\w-]+/(?=\w))?([^,/?;]+)", addresses))


@dataclass(slots=True, kw_only=True)
class Connector:
    """One connector's settings, and what the graph knows around it."""

    name: str
    settings: Mapping[str, str]
    cluster: str
    graph: GraphContext
    known_topics: Callable[[str, str], Collection[str]]
    """Those of a cluster that start with some text, with the ones that other connectors name."""
    active_topics: Collection[str] = ()
    notes: dict[str, None] = field(default_factory=dict)
    earlier_names: dict[tuple[Ref, Ref], None] = field(default_factory=dict)
    earlier_servers: dict[str, str] = field(default_factory=dict)
    """Namespaces that have been corrected, each with the one that version 0.1 gave."""

    def get(self, *keys: str, default: str = "") -> str:
        """The first that is set. Later keys are older names."""
        return next(filter(None, map(self.settings.get, keys)), default)

    def text(self, *keys: str, default: str = "") -> str:
        """As `get`, but a setting that is there and empty does not take the default."""
        return self.get(*keys, default="" if any(key in self.settings for key in keys) else default)

    def flag(self, key: str, default: bool = False) -> bool:
        return self.get(key, default=str(default)).lower() == "true"

    def items(self, *keys: str, default: str = "") -> list[str]:
        return [item.strip() for item in self.text(*keys, default=default).split(",") if item.strip()]

    def pairs(self, *keys: str) -> dict[str, str]:
        """From `a:b,c:d`."""
        split = (item.rpartition(":") for item in self.items(*keys))
        return {left.strip(): right.strip() for left, _, right in split if left}

    def note(self, text: str) -> None:
        self.notes[text] = None

    def once_named(self, ref: Ref, earlier: Ref) -> Ref:
        """Returns `ref`, and keeps the name that version 0.1 gave it, as users hold ids and labels made from that."""
        if earlier != ref:
            self.earlier_names[ref, earlier] = None
        return ref

    def earlier_names_of(self, refs: Collection[Ref]) -> tuple[tuple[Ref, Ref], ...]:
        servers = self.earlier_servers
        moved = ((ref, ref._replace(namespace=servers[ref.namespace])) for ref in refs if ref.namespace in servers)
        return tuple(sorted({*moved, *(pair for pair in self.earlier_names if pair[0] in refs)}))

    def note_unreadable(self, key: str) -> None:
        self.note(f"{key} is filled in by a config provider or cannot be read, so what it names is not known.")

    def required(self, *keys: str) -> str:
        """Empty, with a note, if it is missing or cannot be read."""
        value = self.get(*keys)
        if not value:
            state = "empty" if keys[0] in self.settings else "not set"
            self.note(f"{keys[0]} is {state}, so what it would name is not known.")
        elif is_unresolved(value):
            self.note_unreadable(next(filter(self.get, keys)))
            return ""
        return value

    def server(self, scheme: str, *keys: str, port: str = "") -> str:
        """The namespace of the hosts or URLs in a setting."""
        hosts = hosts_in(self.required(*keys))
        if port and not port.isdigit():
            self.note("Its port is filled in by a config provider or is no number, so its server is not known.")
            if hosts:
                self.earlier_servers[self.unresolved(scheme)] = datasets.namespace(scheme, hosts)
            hosts = ""
        return datasets.namespace(scheme, hosts, port) if hosts else self.unresolved(scheme)

    def unresolved(self, scheme: str) -> str:
        """A namespace for a server that is not known. It is this connector's alone, so it invents no path."""
        return f"{scheme}:unresolved:{self.name}"

    def brokers(self, *keys: str) -> str:
        """As a topic's namespace; empty if the setting is."""
        if not self.get(*keys):
            return ""
        return f"kafka://{listed}" if (listed := self.required(*keys)) else f"kafka://unknown:{self.name}"


class Stream(NamedTuple):
    """Records that a source makes, with their topic before any transform."""

    origin: Ref | None
    topic: str
    fields: FieldMap | None = UNCHANGED
    """None if it is not known which columns they hold."""
    by_pattern: bool = False
    any_case: bool = False
    """Its topic takes the case of a table's name, which the settings do not give."""


@dataclass(frozen=True, slots=True)
class SourcePlan:
    """What a source connector reads and writes, as its family tells from its settings."""

    streams: Sequence[Stream] = ()
    discover: Callable[[str], Iterable[Stream]] | None = None
    """The streams that might lie behind a topic. Each is then checked by sending it through the transforms."""
    is_complete: bool = True
    """False if the settings do not list every table, so that only `discover` can find the rest."""
    prefix: str = ""
    """What its topics' names start with, before any transform."""
    plumbing: Mapping[str, bool] = field(default_factory=dict)
    """Its own topics, and whether the settings say that they are used."""
    claims: Sequence[Claim] = ()
    cluster: str | None = None
    """Where it writes, if not to the worker's cluster."""
    doubtful_reads: Sequence[Ref] = ()


@dataclass(frozen=True, slots=True)
class SinkPlan:
    """Where a sink connector's records land, as its family tells from its settings."""

    targets: Callable[[str], Iterable[Ref]] = lambda _: ()
    """Where records land, given their topic after all transforms."""
    fields: Callable[[FieldMap], FieldMap | None] = lambda fields: fields
    plumbing: Sequence[str] = ()
    claims: Sequence[Claim] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class ConnectorFamily:
    """Connector classes whose settings are read alike, such as Debezium's."""

    classes: tuple[str, ...]
    keys: str
    """The settings that are harmless to keep, with spaces between. `*` stands for any text."""
    naming: str = ""
    """More of them, which shape the name of what it writes. If a config provider fills one in, that is not known."""
    names: str = ""
    """Those that are kept unless their value looks like credentials."""
    presence: str = ""
    """Those of which only the name is kept."""
    urls: str = ""
    """Those that are kept once stripped of credentials."""
    queries: str = ""
    """Those that hold SQL, which is kept without its literals."""
    source: Callable[[Connector], SourcePlan] | None = None
    sink: Callable[[Connector], SinkPlan] | None = None

    def source_plan(self, connector: Connector) -> SourcePlan:
        plan = self.source(connector) if self.source else SourcePlan()
        if self._can_name(connector):
            return plan
        return replace(plan, streams=[stream._replace(topic=ANY) for stream in plan.streams], discover=None)

    def sink_plan(self, connector: Connector) -> SinkPlan:
        plan = self.sink(connector) if self.sink else SinkPlan()
        return plan if self._can_name(connector) else replace(plan, targets=lambda _: ())

    def _can_name(self, connector: Connector) -> bool:
        provided = [key for key in self.naming.split() if is_provided(connector.get(key))]
        for key in provided:
            connector.note_unreadable(key)
        return not provided
