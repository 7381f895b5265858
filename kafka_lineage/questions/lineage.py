"""Answers the questions from one graph. `requests.py` has checked their parameters."""

import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from importlib import import_module
from typing import Concatenate, ParamSpec, TypeVar

from kafka_lineage import answers, pacing
from kafka_lineage.config import Config, GraphSettings
from kafka_lineage.errors import BadQuestion, LineageError
from kafka_lineage.events import StoredEvent, numbered
from kafka_lineage.facts import Action, Activity, Fact, FactSet, Statement
from kafka_lineage.facts.withdrawals import WITHDRAWALS
from kafka_lineage.gate_answers import CoverageReport, Forgotten, Retirement
from kafka_lineage.graph import labels
from kafka_lineage.graph.build import GraphBuilder, NeedsRebuild
from kafka_lineage.graph.editor import Patch
from kafka_lineage.graph.model import Node
from kafka_lineage.graph.permissions import Grants
from kafka_lineage.graph.permitted import PermittedGraph
from kafka_lineage.graph.snapshot import Snapshot
from kafka_lineage.questions import (
    details,
    diff,
    forget,
    impact,
    labelling,
    overview,
    owners,
    retire,
    schemas,
    search,
    subgraph,
    timelines,
)
from kafka_lineage.questions.context import QueryContext, order
from kafka_lineage.questions.event_search import EventSearch
from kafka_lineage.questions.events import not_yet_in
from kafka_lineage.questions.flow_metrics import FlowSample, flow_samples
from kafka_lineage.questions.gate import DEFAULT_PERIOD
from kafka_lineage.questions.lookup import find_node
from kafka_lineage.questions.node_index import NodeIndex
from kafka_lineage.questions.reports.table import ReportTable
from kafka_lineage.questions.scope import INCLUDES, Filter, GateOptions, QueryScope
from kafka_lineage.questions.shared_lock import SharedLock
from kafka_lineage.report_list import REPORTS
from kafka_lineage.schema_answers import TopicSchemas
from kafka_lineage.sources.admin.statements import ACLS
from kafka_lineage.times import ALWAYS, FUTURE_LIMIT, format_time, parse_moment

P = ParamSpec("P")
T = TypeVar("T")

_NO_CONFIG, _DEFAULTS, _NO_FILTER = Config(), GraphSettings(), Filter()
_BY_PEOPLE = (labels.ASPECT, WITHDRAWALS.name)


def _question(answer: Callable[Concatenate["Lineage", P], T]) -> Callable[Concatenate["Lineage", P], T]:
    """Every question needs this, so that it sees no half-patched graph. It must not call another."""

    @wraps(answer)
    def locked(lineage: "Lineage", /, *arguments: P.args, **options: P.kwargs) -> T:
        with lineage._reading():
            return answer(lineage, *arguments, **options)

    return locked


def _find_topic(context: QueryContext, topic: str, or_forgotten: bool = False) -> Node:
    """An application often has its topic's name."""
    return find_node(context, topic if ":" in topic or topic in context.graph.by_id else f"topic:{topic}", or_forgotten)


class Lineage:
    """A graph of the facts as they were when it was made or last patched, whose times and counts follow them.

    Questions may come from several threads, while one more patches.
    """

    def __init__(self, facts: FactSet, config: Config = _NO_CONFIG, graph_settings: GraphSettings = _DEFAULTS) -> None:
        self._facts = facts
        self._builder = GraphBuilder(facts, config, graph_settings)
        self.journal = self._builder.journal
        """What has changed since."""
        weakref.finalize(self, self._builder.dismantle).atexit = False
        self._node_index = NodeIndex(self._builder.graph)
        self._index = search.SearchIndex(self._node_index)
        self._grants: Grants | None = None
        self._newest: int | None = None
        self._lock = SharedLock()
        self._is_patchable, self._is_torn = True, False

    def patch(self, repeats: bool = True) -> Patch:
        """Takes in the journal. Raises `NeedsRebuild` if a cluster's identity changed, something was forgotten,
        or an earlier patch failed.

        Without `repeats`, those wait for a later patch. They seldom change more than times and counts.
        """
        if not self._is_patchable:
            raise NeedsRebuild
        self._is_patchable = False
        self._builder.prepare(repeats)
        with self._lock.writing(), pacing.unpaced():
            self._is_torn = True
            patch = self._builder.apply()
            self._node_index.patch(patch)
            self._index.update(patch.nodes)
            self._note_times(patch)
            if ACLS.name in patch.kinds:
                self._grants = None
            self._is_patchable, self._is_torn = True, False
        return patch

    @_question
    def graph(
        self,
        scope: QueryScope,
        focus: Sequence[str] = (),
        direction: answers.Direction = "both",
        depth: int | None = None,
        limit: int | None = None,
        only: Filter = _NO_FILTER,
        group_by: str | None = None,
    ) -> answers.Graph:
        context = self._context(scope, also=[name for name in only.evidence if name in INCLUDES])
        draw = owners.owner_graph if group_by else subgraph.subgraph
        return draw(context, [find_node(context, text) for text in focus], direction, depth, limit, only)

    @_question
    def impact(
        self,
        scope: QueryScope,
        node: str,
        upstream: bool = False,
        column: str | None = None,
        depth: int | None = None,
        limit: int | None = None,
        gate: GateOptions | None = None,
    ) -> answers.Impact:
        context = self._context(scope, judging=gate is not None)
        found = find_node(context, node, or_forgotten=gate is not None)
        return impact.impact(context, found, upstream, column or None, depth, limit, gate)

    @_question
    def coverage(self, scope: QueryScope) -> CoverageReport:
        return timelines.coverage_report(self._context(scope, judging=True))

    @_question
    def retire(self, scope: QueryScope, topic: str, gate: GateOptions) -> Retirement:
        context = self._context(scope, judging=True)
        return retire.retire(context, _find_topic(context, topic, or_forgotten=True), gate)

    @_question
    def schemas(self, scope: QueryScope, topic: str) -> TopicSchemas:
        context = self._context(scope)
        return schemas.topic_schemas(context, _find_topic(context, topic))

    @_question
    def field_impact(self, scope: QueryScope, topic: str, fields: Sequence[str]) -> answers.Impact:
        context = self._context(scope)
        return impact.field_impact(context, _find_topic(context, topic), fields)

    @_question
    def diff(
        self, scope: QueryScope, start: str, end: str | None = None, focus: str | None = None, limit: int | None = None
    ) -> answers.Diff:
        latest = self._context(scope)
        moments = (parse_moment(moment, latest.snapshot.at) for moment in (start, end or "now"))
        then, now = (self._context(scope, moment, node_index=latest.node_index) for moment in moments)
        if then.snapshot.at > now.snapshot.at:
            raise BadQuestion(
                f"from ({format_time(then.snapshot.at)}) is later than to ({format_time(now.snapshot.at)})"
            )
        return diff.diff(then, now, find_node(now, focus) if focus else None, limit)

    @_question
    def report(self, /, scope: QueryScope, name: str, **options: str | None) -> answers.Report:
        context = self._context(scope, judging=REPORTS[name].advises_removal)
        table: ReportTable = getattr(import_module(f"kafka_lineage.questions.reports.{name}"), name)(context, **options)
        return {
            "name": name,
            "headings": table.headings,
            "rows": table.rows,
            "unexamined": table.unexamined,
            **context.answer(),
        }

    @_question
    def search(self, scope: QueryScope, text: str, limit: int = 20) -> answers.Found:
        return search.search(self._context(scope, node_index=self._node_index), self._index, text, limit)

    @_question
    def details(self, scope: QueryScope, node: str) -> answers.Details:
        context = self._context(scope)
        return details.details(context, find_node(context, node))

    @_question
    def overview(self, scope: QueryScope) -> answers.Overview:
        return overview.overview(self._context(scope))

    @_question
    def node_ids(self) -> list[str]:
        return [node.id for node in self._node_index.graph.nodes]

    @_question
    def processes(self, scope: QueryScope) -> dict[str, tuple[str, str]]:
        """The namespace and name of each that the whole graph shows, by id and in its order."""
        nodes = (node for node in subgraph.whole(self._context(scope).snapshot)[0] if not node.holds_data)
        return {node.id: (node.namespace, node.name) for node in sorted(nodes, key=order)}

    @_question
    def new_events(self, scope: QueryScope, search: EventSearch, feed: Iterable[StoredEvent]) -> list[StoredEvent]:
        context = self._context(scope)
        return not_yet_in(feed, search.run(context), context.graph)

    @_question
    def event_history(self, scope: QueryScope, lag_threshold: int) -> list[StoredEvent]:
        """For saved files, which have no feed: the events that their facts show, numbered."""
        context = self._context(scope)
        nodes = [node.id for node in context.graph.nodes]
        search = EventSearch(ALWAYS, nodes, acls=True, overdue=True, coverage=True, lag_threshold=lag_threshold)
        return numbered(not_yet_in((), search.run(context), context.graph), 1)

    @_question
    def flow_samples(self, scope: QueryScope, limit: int) -> tuple[dict[tuple[str, ...], FlowSample], int]:
        return flow_samples(self._context(scope), limit)

    @_question
    def active_clients(self, scope: QueryScope) -> list[answers.TopicClients]:
        return overview.active_clients(self._context(scope))

    @_question
    def label(self, edit: labelling.LabelEdit, now: int, by: str) -> list[Statement]:
        """The facts that make the edit."""
        return labelling.edit_one(self._context(QueryScope(now=now, live=True)), edit, by)

    @_question
    def label_many(self, edits: Sequence[labelling.LabelEdit], now: int, by: str) -> tuple[list[Statement], int]:
        context = self._context(QueryScope(now=now, live=True))
        return labelling.edit_many(context, edits, by)

    @_question
    def forget_node(self, node: str, now: int, by: str) -> tuple[list[Statement], Forgotten]:
        """The facts that withdraw its evidence so far, and the answer to give once they are stored."""
        context = self._context(QueryScope(now=now, live=True)).ahead
        return forget.forget(context, find_node(context, node), by)

    @_question
    def forget_edge(self, edge: str, now: int, by: str) -> tuple[list[Statement], Forgotten]:
        context = self._context(QueryScope(now=now, live=True, include="removed,denied")).ahead
        return forget.forget(context, forget.find_edge(context, edge), by)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with self._lock.reading():
            if self._is_torn:
                raise LineageError("The graph could not be brought up to date, and is being built again.")
            yield

    def _context(
        self,
        scope: QueryScope,
        at: int | None = None,
        judging: bool = False,
        also: Sequence[str] = (),
        node_index: NodeIndex | None = None,
    ) -> QueryContext:
        """`judging` is for answers that may lead to a removal: their period has a default, and is never empty."""
        include = frozenset({*(name.strip() for name in scope.include.split(",")), *also} - {""})
        if unknown := sorted(include.difference(INCLUDES)):
            raise BadQuestion(f"include takes {', '.join(INCLUDES)}; not {unknown[0]!r}")
        if at is None:
            latest = scope.now if scope.live else self._newest_event() or scope.now
            at = parse_moment(scope.at, latest) if scope.at else latest
        # Nobody has used anything in the future, so a period that lay there would clear every topic.
        end = min(at, scope.now) if judging else at
        since = parse_moment(scope.since, end) if scope.since else end - DEFAULT_PERIOD if judging else None
        if judging and (since or 0) >= end:
            raise BadQuestion("since must be earlier than at, or the gate has no period to check")
        if node_index is None:
            node_index = self._with_permissions() if "permitted" in include else self._node_index
        # Whatever a live source has sent has happened, whichever time it bears.
        horizon = scope.now + FUTURE_LIMIT if scope.live and at >= scope.now else at
        return QueryContext(node_index, Snapshot(node_index.graph, at, since, include, horizon), scope)

    def _with_permissions(self) -> NodeIndex:
        graph = self._builder.graph
        self._grants = self._grants or Grants(graph)
        return self._node_index.through(PermittedGraph(graph, self._grants))

    def _newest_event(self) -> int:
        if self._newest is None:
            self._newest = _newest_of(self._facts)
        # Between patches only repeats can move it, and each of those also moves a feed.
        return max(self._newest, _newest_of(self._facts.activities(Action.FEED)))

    def _note_times(self, patch: Patch) -> None:
        if self._newest is not None:
            facts = [*patch.facts.values(), *map(self._facts.get, patch.repeats)]
            is_lossy = any(fact is None for fact in facts)
            self._newest = None if is_lossy else max(self._newest, _newest_of(facts))


def _newest_of(facts: Iterable[Fact | None]) -> int:
    newest = 0
    for fact in facts:
        if isinstance(fact, Activity):
            newest = max(newest, fact.history.last)
        elif isinstance(fact, Statement) and fact.key.aspect not in _BY_PEOPLE:
            newest = max(newest, fact.versions[-1].time)
    return newest
