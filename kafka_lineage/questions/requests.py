"""One request type for each question. A field here is a flag, a query parameter and a Python keyword at once."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated, ClassVar, Generic, Literal, TypeVar

from kafka_lineage.answers import Answer, Caveat, Diff, Direction, Graph, Impact, Report, ReportName
from kafka_lineage.errors import BadQuestion
from kafka_lineage.gate_answers import CoverageReport, Retirement
from kafka_lineage.questions.parameters import Spec, one_of, parameters_of
from kafka_lineage.questions.scope import INCLUDES, Filter, GateOptions, QueryScope
from kafka_lineage.report_list import REPORTS
from kafka_lineage.schema_answers import TopicSchemas

if TYPE_CHECKING:
    from kafka_lineage.questions.lineage import Lineage

AnyAnswer = TypeVar("AnyAnswer", bound=Answer)

NAME_LIMIT = 1000
PATTERN_LIMIT = 250
TIME_LIMIT = 64

Texts = Sequence[str]
Depth = Annotated[
    int | None, Spec("How many edges to follow.", "N", "How many edges to follow. By default, all.", minimum=0)
]
Limit = Annotated[
    int | None, Spec("List at most this many.", "N", "The most to list; `omitted` counts the rest.", minimum=1)
]
Topic = Annotated[str, Spec("A topic's name, name@cluster, or id.", "TOPIC", longest=NAME_LIMIT)]
Ignore = Annotated[Texts, Spec("Do not count users whose names match.", "PATTERN", longest=PATTERN_LIMIT)]
IgnoreOwner = Annotated[Texts, Spec("Do not count users that have this owner.", "NAME", longest=PATTERN_LIMIT)]
Accept = Annotated[Texts, Spec("Let the gate pass despite this blocker.", "CODE", longest=PATTERN_LIMIT)]


@dataclass(frozen=True, kw_only=True)
class QueryOptions:
    """The options that every question takes. Making one checks its fields, and raises `BadQuestion`."""

    at: Annotated[
        str | None,
        Spec(
            "A time, or how long ago (7d). By default now, and for files their newest event.",
            "TIME",
            "A time, or how long ago, such as `7d`. By default, now.",
            longest=TIME_LIMIT,
        ),
    ] = None
    since: Annotated[
        str | None,
        Spec(
            "Drop what was last seen before this.", "TIME", "Drop what was last seen before this.", longest=TIME_LIMIT
        ),
    ] = None
    include: Annotated[
        Texts,
        Spec(
            f"Also show any of: {', '.join(INCLUDES)}.",
            "A,B",
            f"With commas between, any of: {', '.join(INCLUDES)}.",
            longest=PATTERN_LIMIT,
            http="commas",
        ),
    ] = ()
    window: Annotated[
        str | None, Spec("How long a silent flow stays active. By default, 10m.", "DURATION", http="absent")
    ] = None

    def __post_init__(self) -> None:
        for parameter in parameters_of(type(self)):
            object.__setattr__(self, parameter.field, parameter.clean(getattr(self, parameter.field)))

    def scope(self, now: int, live: bool, warnings: Sequence[Caveat]) -> QueryScope:
        include = ",".join(self.include)
        return QueryScope(now=now, live=live, at=self.at, since=self.since, include=include, warnings=tuple(warnings))


class Request(QueryOptions, ABC, Generic[AnyAnswer]):
    """A question with all its options, which can be answered here or sent to a server."""

    route: ClassVar[str]

    @abstractmethod
    def answer(self, lineage: "Lineage", scope: QueryScope) -> AnyAnswer: ...

    def refuse_unused_options(self) -> None:
        """For the command and Python. The routes were released ignoring such options, and still do."""


@dataclass(frozen=True, kw_only=True)
class GraphRequest(Request[Graph]):
    """Who writes and reads each topic. Edges point the way data moves."""

    route = "/api/v1/graph"

    focus: Annotated[Texts, Spec("Show only what is connected to this node.", "NODE", longest=NAME_LIMIT)] = ()
    direction: Annotated[Direction, Spec("Which way to go from the focus.")] = "both"
    depth: Depth = None
    limit: Limit = None
    type: Annotated[Texts, Spec("Only nodes of this type.", "TYPE", longest=NAME_LIMIT)] = ()
    cluster: Annotated[Texts, Spec("Only nodes of this cluster.", "NAME", longest=NAME_LIMIT)] = ()
    owner: Annotated[Texts, Spec("Only nodes with this owner.", "NAME", longest=NAME_LIMIT)] = ()
    tag: Annotated[Texts, Spec("Only nodes with this tag.", "NAME", longest=NAME_LIMIT)] = ()
    evidence: Annotated[Texts, Spec("Only edges that are seen, declared, and so on.", "KIND", longest=NAME_LIMIT)] = ()
    prefix: Annotated[
        Texts, Spec("Only topics with this prefix, and their neighbours.", "TEXT", longest=NAME_LIMIT)
    ] = ()
    group_by: Annotated[
        Literal["owner"] | None, Spec("Draw owners as nodes, with the topics between them on the edges.", "owner")
    ] = None

    def answer(self, lineage: "Lineage", scope: QueryScope) -> Graph:
        only = Filter(
            types=tuple(self.type),
            clusters=tuple(self.cluster),
            owners=tuple(self.owner),
            tags=tuple(self.tag),
            evidence=tuple(self.evidence),
            prefixes=tuple(self.prefix),
        )
        return lineage.graph(scope, self.focus, self.direction, self.depth, self.limit, only, self.group_by)


@dataclass(frozen=True)
class ImpactRequest(Request[Impact]):
    """What depends on a node, or with `upstream` what it depends on."""

    route = "/api/v1/impact"

    node: Annotated[
        str,
        Spec(
            "An id, type:name, type:name@cluster, or a bare name.",
            "NODE",
            "An id, `type:name`, `type:name@cluster` or a bare name.",
            longest=NAME_LIMIT,
        ),
    ]
    _: KW_ONLY
    upstream: Annotated[bool, Spec("List what it depends on instead.")] = False
    column: Annotated[str | None, Spec("Follow one column only.", "NAME", longest=PATTERN_LIMIT)] = None
    depth: Depth = None
    limit: Limit = None
    fail_if_used: Annotated[
        bool,
        Spec(
            "Exit with 1 if it is used, 2 if that cannot be ruled out, else 0.",
            description="Add `gate`, whose verdict says if the node is in use.",
        ),
    ] = False
    ignore: Ignore = ()
    ignore_owner: IgnoreOwner = ()
    accept: Accept = ()

    def refuse_unused_options(self) -> None:
        if not self.fail_if_used and (self.ignore or self.ignore_owner or self.accept):
            raise BadQuestion("--ignore, --ignore-owner and --accept belong to the gate; add --fail-if-used")

    def answer(self, lineage: "Lineage", scope: QueryScope) -> Impact:
        gate = GateOptions(ignore=tuple(self.ignore), ignore_owners=tuple(self.ignore_owner), accept=tuple(self.accept))
        return lineage.impact(
            scope, self.node, self.upstream, self.column, self.depth, self.limit, gate if self.fail_if_used else None
        )


@dataclass(frozen=True, kw_only=True)
class CoverageRequest(Request[CoverageReport]):
    """When each cluster and broker was watched, and whether the audit log explains the offsets that moved."""

    route = "/api/v1/coverage"

    def answer(self, lineage: "Lineage", scope: QueryScope) -> CoverageReport:
        return lineage.coverage(scope)


@dataclass(frozen=True)
class RetireRequest(Request[Retirement]):
    """What is known of a topic's use, and the commands that retire it reversibly."""

    route = "/api/v1/retire"

    topic: Topic
    _: KW_ONLY
    ignore: Ignore = ()
    ignore_owner: IgnoreOwner = ()
    accept: Accept = ()

    def answer(self, lineage: "Lineage", scope: QueryScope) -> Retirement:
        gate = GateOptions(ignore=tuple(self.ignore), ignore_owners=tuple(self.ignore_owner), accept=tuple(self.accept))
        return lineage.retire(scope, self.topic, gate)


@dataclass(frozen=True)
class SchemasRequest(Request[TopicSchemas]):
    """The schemas that are registered for a topic."""

    route = "/api/v1/schemas"

    topic: Topic

    def answer(self, lineage: "Lineage", scope: QueryScope) -> TopicSchemas:
        return lineage.schemas(scope, self.topic)


@dataclass(frozen=True)
class FieldImpactRequest(Request[Impact]):
    """What depends on some fields of a topic, or with none given, on all of it."""

    route = "/api/v1/schemas/impact"

    topic: Topic
    _: KW_ONLY
    field: Annotated[Texts, Spec("A field's exact name, with dots.", "NAME", longest=PATTERN_LIMIT)] = ()

    def answer(self, lineage: "Lineage", scope: QueryScope) -> Impact:
        return lineage.field_impact(scope, self.topic, self.field)


@dataclass(frozen=True)
class DiffRequest(Request[Diff]):
    """What was added, removed and changed between two moments."""

    route = "/api/v1/diff"

    start: Annotated[str, Spec("A time, or how long ago (7d).", "TIME", name="from", longest=TIME_LIMIT)]
    _: KW_ONLY
    to: Annotated[str | None, Spec("By default now, or the newest event.", "TIME", longest=TIME_LIMIT)] = None
    focus: Annotated[str | None, Spec("Only what is connected to this node.", "NODE", longest=NAME_LIMIT)] = None
    limit: Limit = None

    def answer(self, lineage: "Lineage", scope: QueryScope) -> Diff:
        return lineage.diff(scope, self.start, self.to, self.focus, self.limit)


@dataclass(frozen=True)
class ReportRequest(Request[Report]):
    """One report, by its name. `column` and `tag` say what `sensitive` looks for."""

    route = "/api/v1/reports/{name}"

    name: Annotated[ReportName, Spec(f"{one_of(REPORTS)}.", "NAME", http="path")]
    _: KW_ONLY
    column: Annotated[str | None, Spec("For sensitive: columns, as '*email*'.", "PATTERN", longest=PATTERN_LIMIT)] = (
        None
    )
    tag: Annotated[str | None, Spec("For sensitive: a tag.", "NAME", longest=PATTERN_LIMIT)] = None

    def answer(self, lineage: "Lineage", scope: QueryScope) -> Report:
        return lineage.report(scope, self.name, **{name: getattr(self, name) for name in REPORTS[self.name].options})
