"""How formats tell the graph what their statements mean.

An interpreter runs again whenever something that it read changes, and at each start, so a better one also corrects
the past. It gives one `Definition` or `Description` for each period in which something held.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from kafka_lineage.config import Config
from kafka_lineage.facts import Activity, FactSet, Json
from kafka_lineage.times import ALWAYS, NEVER

NodeType = Literal["topic", "application", "streams-app", "connector", "ksql-query", "flink-job", "job", "dataset"]


class Ref(NamedTuple):
    """A topic or a dataset.

    A topic's namespace is a cluster id, an alias, brokers as `kafka://a:9092,b:9092` (in any spelling; the graph
    resolves them), or empty for the one cluster in view. A dataset's follows OpenLineage.
    """

    type: Literal["topic", "dataset"]
    namespace: str
    name: str


class Claim(NamedTuple):
    """A name by which observed clients are recognised as part of something.

    `connector`: the name in `connector-producer-<name>-<task>` and the like. `group`: a consumer group, which is also
    a Streams application id. `client`: a client id or transactional id, less its trailing counters.
    """

    kind: Literal["connector", "group", "client"]
    name: str


@dataclass(frozen=True, slots=True)
class Flow:
    """A topic or dataset that a definition reads or writes."""

    ref: Ref
    seen: Activity | None = None
    """Run events that showed it. Without any, the flow is only declared."""
    internal: bool = False
    """Marks the topic as the definition's own internal topic."""
    by_pattern: bool = False
    """Found by matching known topics, so no evidence that the topic exists at any one time."""
    certain: bool = True
    """If false, no edge is drawn, and `impact` lists what lies beyond as uncertain."""


class Prediction(NamedTuple):
    """Topics whose names a definition can only predict.

    If a later interpreter names a topic with this `start`, the definition's own runs once more, and so sees it.
    """

    cluster: str
    start: str
    shape: str = ""
    """The name of a topic that it writes, with `*` for an unknown part, or else in an unknown case. The topics that
    fit it are linked to the definition by a doubt."""


@dataclass(frozen=True, slots=True)
class ColumnLink:
    """A column of an input that feeds a column of an output.

    Nested fields are joined with dots. `*` stands for every column, and `after.*` for every one inside `after`.

    So `*` to `*` passes all columns through, with no need to know them, and `*` to `after.*` wraps them.
    """

    source: Ref
    source_column: str
    target: Ref
    target_column: str
    kind: Literal["direct", "indirect"] = "direct"
    unless: tuple[str, ...] = ()
    """Source columns that a `*` leaves out."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Definition:
    """Something that moves data, as its system declared it from `since` until `until`.

    Those with one type, system and name are one node, which is removed once none of them holds. Those that hold
    together add up, and the first one found gives the status and SQL.
    """

    type: NodeType
    name: str
    system: str
    """Where it runs: a Connect cluster, a ksqlDB service. For a `job`, its OpenLineage namespace."""
    cluster: str = ""
    """The Kafka cluster of its clients, spelled as a topic's namespace. Unused for a `job`."""
    since: int = ALWAYS
    until: int = NEVER
    reads: tuple[Flow, ...] = ()
    writes: tuple[Flow, ...] = ()
    routes: tuple[tuple[Ref, Ref], ...] | None = None
    """Which input feeds which output, where known. An input or output that is declared here and is in no route leads
    nowhere. One that was only observed may lead anywhere, uncertainly."""
    columns: tuple[ColumnLink, ...] = ()
    columns_known: frozenset[Ref] = frozenset()
    """The outputs for which `columns` is complete. Any input column may reach the others."""
    predictions: tuple[Prediction, ...] = ()
    earlier_names: tuple[tuple[Ref, Ref], ...] = ()
    """Datasets whose names have been corrected, each with the name that version 0.1 gave it, which still finds it."""
    earlier_cluster: str | None = None
    """Where version 0.1 may have put a connector, whose id is made from its cluster."""
    claims: tuple[Claim, ...] = ()
    seen: Activity | None = None
    """Run events of the node itself."""
    internal: bool = False
    status: str | None = None
    """In the system's own word, such as RUNNING or FAILED. `diff` lists its changes."""
    settings: Mapping[str, str] = field(default_factory=dict)
    """Harmless settings only. `diff` lists their changes."""
    sql: str | None = None
    details: Mapping[str, Json] = field(default_factory=dict)
    """Anything else for the details panel, such as `error`, `tasks`, `runs` or `parent`."""
    owner: str | None = None
    tags: tuple[str, ...] = ()
    description: str | None = None
    notes: tuple[str, ...] = ()
    """What could not be learned, and the remedy."""


@dataclass(frozen=True, slots=True)
class Field:
    """A field of a topic's records, or a column of a dataset."""

    name: str
    """With dots, if nested."""
    type: str = ""
    tags: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Description:
    """What one source says of a topic or dataset, from `since` until `until`. Several add up."""

    ref: Ref
    since: int = ALWAYS
    until: int = NEVER
    exists: bool = False
    """Whether this shows that it exists (a listing does, a schema does not). If so, it is removed at `until`."""
    fields: tuple[Field, ...] = ()
    schema_version: str | None = None
    """`diff` lists its changes."""
    internal: bool = False
    details: Mapping[str, Json] = field(default_factory=dict)
    owner: str | None = None
    tags: tuple[str, ...] = ()
    description: str | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Alias:
    """`other` is another name of `ref`, as an OpenLineage symlink says. They are one node, named as `ref`."""

    ref: Ref
    other: Ref
    doubt: str | None = None
    """If set, they stay two nodes, and this is why data in `other` may now be in `ref`."""
    to_table: bool = False
    """Whether `other` is a table's name. Of two that each name the other, the table's name is the better one."""


@dataclass(frozen=True, slots=True)
class Notice:
    """A warning on every answer."""

    code: str
    message: str


Finding = Definition | Description | Alias | Notice


class GraphContext(Protocol):
    """What the graph knows so far: observed traffic, and the findings of earlier interpreters."""

    config: Config
    memory: dict[Any, Any]
    """The interpreter's own, and kept until its next run, so that it can spare itself work."""

    def cluster(self, namespace: str) -> str:
        """The namespace that a topic in `namespace` ends up in."""

    def topics(self, cluster: str) -> Collection[str]: ...

    def observed(self, cluster: str, claim: Claim) -> tuple[Collection[str], Collection[str]]:
        """The topics that the claimed clients have been seen to read, and to write."""

    def definitions(self, type: NodeType) -> Sequence[Definition]: ...

    def fields(self, ref: Ref) -> tuple[Field, ...]:
        """Its newest known fields."""


Part = tuple[str, ...]
"""Names some of a source's facts, such as one job's, that its interpreter can read without listing the others."""

Interpreter = Callable[[FactSet, GraphContext], Iterable[Finding]]
"""Must give the same findings whatever the order of the facts, and turn what it cannot read into a note."""
