"""What a connector family is given, and what it answers. The families are the modules of `families`."""

import functools
import importlib
import pkgutil
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kafka_lineage.definitions import Claim, GraphContext, Ref
from kafka_lineage.identity import datasets
from kafka_lineage.secrets import MASK
from kafka_lineage.sources.connect.fields import UNCHANGED, FieldMap

ANY = "*"
"""In a name, a part that depends on each record. No topic's name can hold it."""


def is_unresolved(value: str) -> bool:
    """Whether a config provider or a template fills part of it in, out of our sight."""
    return any(sign in value for sign in (MASK, "${", "{{"))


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

    def get(self, *keys: str, default: str = "") -> str:
        """The first that is set. Later keys are older names."""
        return next(filter(None, map(self.settings.get, keys)), default)

    def flag(self, key: str, default: bool = False) -> bool:
        return self.get(key, default=str(default)).lower() == "true"

    def items(self, *keys: str, default: str = "") -> list[str]:
        return [item.strip() for item in self.get(*keys, default=default).split(",") if item.strip()]

    def pairs(self, *keys: str) -> dict[str, str]:
        """From `a:b,c:d`."""
        split = (item.rpartition(":") for item in self.items(*keys))
        return {left.strip(): right.strip() for left, _, right in split if left}

    def note(self, text: str) -> None:
        self.notes[text] = None

    def required(self, *keys: str) -> str:
        """Empty, with a note, if it is missing or cannot be read."""
        value = self.get(*keys)
        if not value:
            self.note(f"{keys[0]} is not set, so what it would name is not known.")
        elif is_unresolved(value):
            self.note(f"{keys[0]} is filled in by a config provider or cannot be read, so what it names is not known.")
            return ""
        return value

    def server(self, scheme: str, *keys: str, port: str = "") -> str:
        """The namespace of the hosts or URLs in a setting."""
        # Old MongoDB settings put the replica set first: `rs0/host:port`.
        hosts = ",".join(re.findall(r"(?:^|,)\s*(?:[\w+:]+://|[\w-]+/(?=\w))?([^,/?;]+)", self.required(*keys)))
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
class Family:
    """Connector classes whose settings are read alike, such as Debezium's."""

    classes: tuple[str, ...]
    keys: str
    """The settings that are harmless to keep, with spaces between. `*` stands for any text."""
    urls: str = ""
    """Those that are kept once stripped of credentials."""
    queries: str = ""
    """Those that hold SQL, which is kept without its literals."""
    source: Callable[[Connector], SourcePlan] | None = None
    sink: Callable[[Connector], SinkPlan] | None = None


def family_of(connector_class: str) -> Family | None:
    return _families().get(connector_class)


@functools.cache
def _families() -> dict[str, Family]:
    """By class, and by the short names that Connect takes for it. Of two with one short name, the first has it."""
    package = importlib.import_module(f"{__package__}.families")
    found: dict[str, Family] = {}
    for listed in pkgutil.iter_modules(package.__path__):
        for family in importlib.import_module(f"{package.__name__}.{listed.name}").FAMILIES:
            for name in family.classes:
                short = name.rpartition(".")[2]
                for alias in (name, short, short.removesuffix("Connector")):
                    found.setdefault(alias, family)
    return found
