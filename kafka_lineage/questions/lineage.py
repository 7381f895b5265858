"""The questions, as the command line and the API ask them."""

import weakref
from collections.abc import Sequence
from functools import cached_property
from typing import get_args

from kafka_lineage import answers
from kafka_lineage.config import Config, Tuning
from kafka_lineage.errors import BadQuestion
from kafka_lineage.facts import Action, FactSet, Statement
from kafka_lineage.graph import labels
from kafka_lineage.graph.build import build_estate
from kafka_lineage.graph.snapshot import View
from kafka_lineage.questions import details, diff, impact, overview, search
from kafka_lineage.questions import subgraph as picture
from kafka_lineage.questions.caveats import caveats_of
from kafka_lineage.questions.context import Asking
from kafka_lineage.questions.gate import DEFAULT_PERIOD
from kafka_lineage.questions.lookup import find_node
from kafka_lineage.questions.node_index import Catalogue
from kafka_lineage.questions.reports import grants, sensitive, usage
from kafka_lineage.questions.salvage import salvaged
from kafka_lineage.questions.scope import INCLUDES, Filter, GateOptions, Scope
from kafka_lineage.times import ALWAYS, format_time, parse_moment

_NO_CONFIG, _NO_TUNING, _NO_FILTER = Config(), Tuning(), Filter()


class Lineage:
    """A graph of the facts as they were when it was made, whose times and counts go on following them.

    Make a new one when `facts.shape` differs from `shape`. Questions may come from several threads.
    """

    def __init__(self, facts: FactSet, config: Config = _NO_CONFIG, tuning: Tuning = _NO_TUNING) -> None:
        self.shape = facts.shape
        self._facts = facts
        self._catalogue = self._new_catalogue(config, tuning)
        self._index = search.Index(self._catalogue)
        self._newest = (-1, 0)

    def graph(
        self,
        scope: Scope,
        focus: Sequence[str] = (),
        direction: answers.Direction = "both",
        depth: int | None = None,
        limit: int | None = None,
        only: Filter = _NO_FILTER,
    ) -> answers.Graph:
        _check_sizes(depth, limit)
        if direction not in get_args(answers.Direction):
            raise BadQuestion(f"direction is up, down or both, not {direction!r}")
        asking = self._asking(scope, also=[name for name in only.evidence if name in INCLUDES])
        return picture.picture(asking, [find_node(asking, text) for text in focus], direction, depth, limit, only)

    def impact(
        self,
        scope: Scope,
        node: str,
        upstream: bool = False,
        column: str | None = None,
        depth: int | None = None,
        limit: int | None = None,
        gate: GateOptions | None = None,
    ) -> answers.Impact:
        _check_sizes(depth, limit)
        asking = self._asking(scope, judging=gate is not None)
        return impact.impact(asking, find_node(asking, node), upstream, column or None, depth, limit, gate)

    def diff(
        self, scope: Scope, start: str, end: str | None = None, focus: str | None = None, limit: int | None = None
    ) -> answers.Diff:
        _check_sizes(None, limit)
        latest = self._asking(scope).view.at
        then, now = (self._asking(scope, parse_moment(moment, latest)) for moment in (start, end or "now"))
        if then.view.at > now.view.at:
            raise BadQuestion(f"from ({format_time(then.view.at)}) is later than to ({format_time(now.view.at)})")
        return diff.diff(then, now, find_node(now, focus) if focus else None, limit)

    def report(
        self, scope: Scope, name: answers.ReportName, column: str | None = None, tag: str | None = None
    ) -> answers.Report:
        asking = self._asking(scope, judging=name == "grants")
        reports = {"stale": usage.stale, "denied": usage.denied, "unread": usage.unread, "grants": grants.grants}
        if name == "sensitive":
            table = sensitive.sensitive(asking, column, tag)
        elif name in reports:
            table = reports[name](asking)
        else:
            raise BadQuestion(f"there is no report {name!r}; choose from {', '.join(get_args(answers.ReportName))}")
        return {
            "name": name,
            "headings": table.headings,
            "rows": table.rows,
            "unexamined": table.unexamined,
            **asking.answer(),
        }

    def search(self, scope: Scope, text: str, limit: int = 20) -> answers.Found:
        _check_sizes(None, limit)
        return search.search(self._asking(scope, permissions=False), self._index, text, limit)

    def details(self, scope: Scope, node: str) -> answers.Details:
        asking = self._asking(scope)
        return details.details(asking, find_node(asking, node))

    def overview(self, scope: Scope) -> answers.Overview:
        return overview.overview(self._asking(scope))

    def active_clients(self, scope: Scope) -> list[answers.TopicClients]:
        return overview.active_clients(self._asking(scope))

    def label(
        self, node: str, now: int, by: str, owner: str | None, tags: Sequence[str], description: str | None
    ) -> Statement:
        """The fact that sets a node's labels, in place of those set before."""
        found = find_node(self._asking(Scope(now=now, live=True)), node)
        value = {"owner": owner or None, "tags": sorted(set(tags)), "description": description or None}
        latest = max((version.time for version in labels.label_versions(found)), default=0)
        return Statement.of(labels.SOURCE, found.id, labels.ASPECT, max(now, latest + 1), value, by)

    def _asking(
        self,
        scope: Scope,
        at: int | None = None,
        judging: bool = False,
        also: Sequence[str] = (),
        permissions: bool = True,
    ) -> Asking:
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
            raise BadQuestion("since leaves no time in which to look for users")
        catalogue = self._with_permissions if permissions and "permitted" in include else self._catalogue
        return Asking(catalogue, View(catalogue.estate, at, since, include), scope)

    @cached_property
    def _with_permissions(self) -> Catalogue:
        estate = self._catalogue.estate
        return self._new_catalogue(estate.config, estate.tuning, permissions=True)

    def _new_catalogue(self, config: Config, tuning: Tuning, permissions: bool = False) -> Catalogue:
        def make(facts: FactSet) -> Catalogue:
            estate = build_estate(facts, config, tuning, permissions)
            caveats_of(View(estate, ALWAYS), live=False)  # Every answer needs them.
            return Catalogue(estate)

        catalogue, notices = salvaged(self._facts, make)
        catalogue.estate.notices += notices
        weakref.finalize(self, catalogue.estate.dismantle).atexit = False
        return catalogue

    def _newest_event(self) -> int:
        facts = self._facts
        if self._newest[0] != facts.shape:
            stated = (s.versions[-1].time for s in facts.statements() if s.key.aspect != labels.ASPECT)
            self._newest = (facts.shape, max((*stated, *(fact.history.last for fact in facts.activities())), default=0))
        # Between changes of shape, only repeats can move it, and each of those also moves a feed or a job's runs.
        return max(self._newest[1], *(fact.history.last for fact in facts.activities(Action.FEED, Action.JOB_RUN)), 0)


def _check_sizes(depth: int | None, limit: int | None) -> None:
    if depth is not None and depth < 0:
        raise BadQuestion("depth cannot be negative")
    if limit is not None and limit < 1:
        raise BadQuestion("limit must be at least 1")
