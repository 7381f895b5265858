"""The JSON of every answer, the same from the command line and over HTTP. Times are ISO 8601, in UTC."""

from typing import TYPE_CHECKING, Any, Literal, NotRequired

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from kafka_lineage.definitions import NodeType
from kafka_lineage.report_list import REPORTS

State = Literal["active", "idle", "removed"]
Evidence = Literal["seen", "declared", "permitted", "denied"]
Direction = Literal["up", "down", "both"]
ChangeKind = Literal["stopped", "resumed", "state", "settings", "schema", "acl", "refused", "labels", "gap"]
Visibility = Literal["all", "groups", "none"]

if TYPE_CHECKING:
    ReportName = str
else:
    ReportName = Literal[*REPORTS]


class InheritedTag(TypedDict):
    tag: str
    origin: str
    """The id of the node that was tagged."""
    origin_name: str
    certain: bool
    columns: list[str]


class Node(TypedDict):
    id: str
    type: NodeType
    name: str
    namespace: str
    state: State
    internal: bool
    first_seen: str | None
    last_seen: str | None
    principals: list[str]
    client_ids: list[str]
    groups: list[str]
    owner: str | None
    tags: list[str]
    """Its own tags, then those that flow in from upstream."""
    notes: list[str]
    why: list[str]
    """Why its clients were joined, or kept apart."""
    status: str | None
    """A connector's, query's or job's state, in its system's word."""
    rate: float | None
    """A topic's messages per second, from offsets."""
    partitions: int | None
    tool: bool
    fields: NotRequired[list[str]]


class Edge(TypedDict):
    id: str
    source: str
    target: str
    state: State
    evidence: list[Evidence]
    first_seen: str | None
    last_seen: str | None
    requests: int
    rate: float | None
    """Messages per second, from offsets."""
    lag: int | None


Period = TypedDict("Period", {"from": str, "to": str})
Coverage = TypedDict(
    "Coverage",
    {
        "cluster": str,
        "alias": str | None,
        "brokers": list[str],
        "from": str | None,
        "to": str | None,
        "gaps": list[Period],
        "readers": Visibility,
        "writers": Visibility,
    },
)


class Caveat(TypedDict):
    code: str
    message: str


class Answer(TypedDict):
    at: str
    coverage: list[Coverage]
    warnings: list[Caveat]


class ColumnEnd(TypedDict):
    node: str
    column: str


class Column(TypedDict):
    source: ColumnEnd
    target: ColumnEnd
    via: str
    kind: Literal["direct", "indirect"]


class Beyond(TypedDict):
    inputs: int
    outputs: int


class Graph(Answer):
    nodes: list[Node]
    edges: list[Edge]
    omitted: int
    columns: NotRequired[list[Column]]
    beyond: NotRequired[dict[str, Beyond]]
    """With `focus` or `limit`: by node id, how many of its neighbours are not in the answer."""


class Hit(TypedDict):
    node: Node
    distance: int
    certain: bool
    through: str
    path: list[str]
    """Node ids, from the one asked about to this one. Only the last 50, of a longer path."""
    last_use: str | None
    """When the last step of the path was last seen."""
    doubt: str | None
    """Why it is not certain."""
    columns: NotRequired[list[str]]


class Gate(TypedDict):
    verdict: Literal["used", "unknown", "unused"]
    users: list[Node]
    blockers: list[Caveat]
    """What stands between this answer and `unused`, besides users. `--accept CODE` waives one."""


class Impact(Answer):
    node: Node
    affected: list[Hit]
    omitted: int
    gate: NotRequired[Gate]


class Change(TypedDict):
    at: str
    id: str
    """Of a node or an edge; for a gap, the cluster."""
    name: str
    what: ChangeKind
    before: Any
    after: Any
    by: str | None


class Subgraph(TypedDict):
    nodes: list[Node]
    edges: list[Edge]


_Range = TypedDict("_Range", {"from": str, "to": str})


class Diff(Answer, _Range):
    added: Subgraph
    removed: Subgraph
    changed: list[Change]
    names: dict[str, str]
    """By id, of the nodes at both ends of each edge that was added or removed."""
    omitted: int
    """How many changes, nodes and edges were cut by `limit`, which keeps the newest of each list."""


class Report(Answer):
    name: ReportName
    headings: list[str]
    """The keys of a row that a table should show, in order."""
    rows: list[dict[str, Any]]
    """Where a row is about a node, its `node` is the id. `topic_node` is the id of the topic that it names."""
    unexamined: list[Caveat]


class Found(Answer):
    nodes: list[Node]
    matches: list[str]
    """For each node, what matched, such as `group billing-v2`."""
    omitted: int


class FieldDetail(TypedDict):
    name: str
    type: str
    tags: list[str]


class LabelChange(TypedDict):
    at: str
    by: str
    owner: str | None
    tags: list[str]
    description: str | None


class Link(TypedDict):
    edge: Edge
    node: Node
    """The other end."""
    activity: list[Period]
    """The newest 200 stretches."""
    schedule: str | None


class Details(Node, Answer):
    description: str | None
    addresses: list[str]
    schema: list[FieldDetail]
    schema_version: str | None
    sql: str | None
    settings: dict[str, str]
    details: dict[str, Any]
    own_tags: list[str]
    inherited_tags: list[InheritedTag]
    label_changes: list[LabelChange]
    schedule: str | None
    """Such as `every 24 h`, for something that runs now and then."""
    activity: list[Period]
    inputs: list[Link]
    outputs: list[Link]
    omitted: int
    """Inputs and outputs past the first 200 of each."""


class Tally(TypedDict):
    name: str
    count: int


class Pipeline(TypedDict):
    """Nodes that are connected to each other, and to no others."""

    name: str
    focus: str
    """The id of its best connected node."""
    nodes: int
    active: int


class Hub(TypedDict):
    node: Node
    inputs: int
    outputs: int


class Overview(Answer):
    nodes: int
    edges: int
    types: list[Tally]
    namespaces: list[Tally]
    owners: list[Tally]
    tags: list[Tally]
    prefixes: list[Tally]
    """First words of topic names. This and the lists below hold the largest 50."""
    pipelines: list[Pipeline]
    hubs: list[Hub]


class TopicClients(TypedDict):
    topic: str
    consumers: list[str]
    producers: list[str]
