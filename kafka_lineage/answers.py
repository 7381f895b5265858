"""The JSON of every answer, the same from the command line and over HTTP. Times are ISO 8601, in UTC."""

from typing import TYPE_CHECKING, Any, Literal, NotRequired

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from kafka_lineage.definitions import NodeType
from kafka_lineage.report_list import REPORTS

State = Literal["active", "idle", "removed"]
Evidence = Literal["seen", "declared", "permitted", "denied"]
Direction = Literal["up", "down", "both"]
ChangeKind = Literal["stopped", "resumed", "state", "settings", "schema", "acl", "refused", "labels", "gap"]
CheckName = Literal["watched", "audited", "caught-up", "quiet"]
Visibility = Literal["all", "groups", "none"]

if TYPE_CHECKING:
    ReportName = str
else:
    ReportName = Literal[*REPORTS]


class InheritedTag(TypedDict):
    """A tag that reaches a node from upstream."""

    tag: str
    origin: str
    """The id of the node that was tagged."""
    origin_name: str
    certain: bool
    columns: list[str]


class Node(TypedDict):
    """A topic, dataset, application, connector, query or job. With `group_by`, an owner."""

    id: str
    type: Literal[NodeType, "owner"]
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
    members: NotRequired[int]
    """With `group_by`: how many nodes it stands for."""


class NamedNode(TypedDict):
    """A node's id and name."""

    id: str
    name: str


class SharedTopic(NamedNode):
    """A topic or dataset by which one owner's data reaches another."""

    type: NodeType
    namespace: str
    owner: str | None
    writers: list[NamedNode]
    """Those of the edge's source. None, if it only owns the topic."""
    readers: list[NamedNode]
    """Those of the edge's target. None, if it only owns the topic."""


class Edge(TypedDict):
    """A flow of data from one node to another, with the evidence for it."""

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
    topics: NotRequired[list[SharedTopic]]
    """With `group_by`: what lies between the two owners."""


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
    """A warning: something that is not known, or that may make an answer wrong."""

    code: str
    message: str


class Answer(TypedDict):
    """What every answer holds: its moment, what was watched, and its warnings."""

    at: str
    coverage: list[Coverage]
    warnings: list[Caveat]


class ColumnEnd(TypedDict):
    """One column of one node."""

    node: str
    column: str


class Column(TypedDict):
    """A link from one column to another that is made from it."""

    source: ColumnEnd
    target: ColumnEnd
    via: str
    kind: Literal["direct", "indirect"]


class Beyond(TypedDict):
    """How many of a node's neighbours an answer leaves out."""

    inputs: int
    outputs: int


class Graph(Answer):
    """The nodes and edges that a `graph` question selects."""

    nodes: list[Node]
    edges: list[Edge]
    omitted: int
    columns: NotRequired[list[Column]]
    beyond: NotRequired[dict[str, Beyond]]
    """With `focus`, `limit` or a filter: by node id, how many of its neighbours are not in the answer."""


class Hit(TypedDict):
    """A node that `impact` reached, and the way to it."""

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


class GateCheck(TypedDict):
    """One of the four proofs that `unused` needs."""

    name: CheckName
    holds: bool
    detail: str
    """What it rests on and cannot show; or, if it does not hold, why not."""
    codes: list[str]
    """Of the blockers that stand against it, accepted or not."""
    accepted: bool
    """It does not hold, but `--accept` waives all that stands against it."""


class Gate(TypedDict):
    """The verdict on whether a node is still used."""

    verdict: Literal["used", "unknown", "unused"]
    users: list[Node]
    blockers: list[Caveat]
    """What stands between this answer and `unused`, besides users. `--accept CODE` waives one."""
    checks: list[GateCheck]
    period: Period


class Impact(Answer):
    """What depends on a node, or what it depends on."""

    node: Node
    affected: list[Hit]
    omitted: int
    gate: NotRequired[Gate]


class Change(TypedDict):
    """One thing that happened to a node, an edge or a cluster's audit log."""

    at: str
    id: str
    """Of a node or an edge; for a gap, the cluster."""
    name: str
    what: ChangeKind
    before: Any
    after: Any
    by: str | None


class Subgraph(TypedDict):
    """Some nodes and edges."""

    nodes: list[Node]
    edges: list[Edge]


_Range = TypedDict("_Range", {"from": str, "to": str})


class Diff(Answer, _Range):
    """What was added, removed and changed between two moments."""

    added: Subgraph
    removed: Subgraph
    changed: list[Change]
    names: dict[str, str]
    """By id, of the nodes at both ends of each edge that was added or removed."""
    omitted: int
    """How many changes, nodes and edges were cut by `limit`, which keeps the newest of each list."""


class Report(Answer):
    """The rows of one report, and what it could not examine."""

    name: ReportName
    headings: list[str]
    """The keys of a row that a table should show, in order."""
    rows: list[dict[str, Any]]
    """Where a row is about a node, its `node` is the id. `topic_node` is the id of the topic that it names."""
    unexamined: list[Caveat]


class Found(Answer):
    """The nodes that match a search, the best first."""

    nodes: list[Node]
    matches: list[str]
    """For each node, what matched, such as `group billing-v2`."""
    omitted: int


class FieldDetail(TypedDict):
    """One field of a schema."""

    name: str
    type: str
    tags: list[str]


class LabelChange(TypedDict):
    """One edit of a node's owner, tags and description."""

    at: str
    by: str
    owner: str | None
    tags: list[str]
    description: str | None


class Link(TypedDict):
    """One input or output of a node."""

    edge: Edge
    node: Node
    """The other end."""
    activity: list[Period]
    """The newest 200 stretches."""
    schedule: str | None


class Details(Node, Answer):
    """All that is known of one node."""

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
    etag: str
    """Of the labels that were set through the API. Send it as `If-Match` when changing them."""
    schedule: str | None
    """Such as `every 24 h`, for something that runs now and then."""
    activity: list[Period]
    inputs: list[Link]
    outputs: list[Link]
    omitted: int
    """Inputs and outputs past the first 200 of each."""


class Tally(TypedDict):
    """How many nodes share a type, namespace, owner, tag or prefix."""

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
    """A node with many neighbours."""

    node: Node
    inputs: int
    outputs: int


class Overview(Answer):
    """Counts, pipelines and hubs of the whole graph."""

    nodes: int
    edges: int
    types: list[Tally]
    namespaces: list[Tally]
    owners: list[Tally]
    tags: list[Tally]
    prefixes: list[Tally]
    """First words of topic names. This and the lists below hold the largest 50; those above are whole."""
    pipelines: list[Pipeline]
    hubs: list[Hub]


class TopicClients(TypedDict):
    """The client ids that read and write one topic."""

    topic: str
    consumers: list[str]
    producers: list[str]
