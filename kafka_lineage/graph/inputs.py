"""Files each changed fact where the steps that read it will find it."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from kafka_lineage.definitions import Notice, Part, Ref
from kafka_lineage.facts import (
    Action,
    Activity,
    ActivityKey,
    Fact,
    FactKey,
    FactSet,
    Gauge,
    GaugeKey,
    Statement,
    StatementKey,
)
from kafka_lineage.graph.damage import damage_notices, is_damaged
from kafka_lineage.graph.groups import group_of
from kafka_lineage.graph.model import LineageGraph
from kafka_lineage.graph.work import Signal, Table, Work
from kafka_lineage.identity.observed import CLIENT_ACTIONS, ObservedClient
from kafka_lineage.identity.principals import account_of
from kafka_lineage.pacing import paced
from kafka_lineage.sources.registry import SOURCES

K = TypeVar("K", bound=Hashable)
F = TypeVar("F", bound=Fact)

Account = tuple[str, str]
"""A cluster, and a principal less what differs between its instances."""

_OF_CLIENTS = frozenset(CLIENT_ACTIONS)
_OF_TOPICS = frozenset((Action.CREATE, Action.DELETE, Action.GROW))
_KEY = attrgetter("key")
_USES = frozenset((Action.READ, Action.WRITE))


class FactInputs(Table[K, F]):
    """Facts that belong together, such as one job's."""

    def __init__(self, work: Work) -> None:
        super().__init__(work)
        self._came: dict[K, list[F]] = defaultdict(list)
        self._stale: dict[K, set[FactKey]] = defaultdict(set)

    def file(self, under: K, key: FactKey, fact: F | None) -> None:
        if under in self.rows:
            self._stale[under].add(key)
        if fact is not None:
            self._came[under].append(fact)

    def flush(self) -> None:
        for under in self._came.keys() | self._stale.keys():
            stale, old = self._stale.get(under, ()), self.rows.pop(under, ())
            if facts := [fact for fact in old if fact.key not in stale] + self._came.get(under, []):
                self.rows[under] = facts
            self.send(under)
        self._came.clear()
        self._stale.clear()


class Counts(Signal[K]):
    """The keys that at least one fact shows."""

    def __init__(self, work: Work) -> None:
        super().__init__(work)
        self.rows: dict[K, int] = {}

    def change(self, key: K, by: int) -> None:
        before = self.rows.get(key, 0)
        self.rows[key] = before + by
        if not before + by:
            del self.rows[key]
        if not (before and before + by):
            self.send(key)


class ClientInputs(Signal[Account]):
    """Each principal's facts by normalised client id, so that news of one client leaves the others as they are."""

    def __init__(self, work: Work, used_topics: Counts[tuple[str, str]]) -> None:
        super().__init__(work)
        self.rows: dict[Account, dict[str, ObservedClient]] = {}
        self._used_topics = used_topics
        self._came: dict[tuple[Account, str], list[Activity]] = defaultdict(list)
        self._stale: dict[tuple[Account, str], list[ActivityKey]] = defaultdict(list)

    def file(self, account: Account, key: ActivityKey, fact: Activity | None) -> None:
        came = self._came[account, key.normalised_id]
        if account in self.rows:
            self._stale[account, key.normalised_id].append(key)
        if fact is not None:
            came.append(fact)

    def flush(self) -> None:
        for (account, normalised_id), came in paced(self._came.items()):
            clients, went = self.rows.setdefault(account, {}), []
            if known := clients.pop(normalised_id, None):
                facts = list(known.activities)
                for key in self._stale[account, normalised_id]:
                    if (place := bisect_left(facts, key, key=_KEY)) < len(facts) and facts[place].key == key:
                        went.append(facts.pop(place))
                for fact in came:
                    insort(facts, fact, key=_KEY)
            else:
                facts = sorted(came, key=_KEY)
            if facts:
                clients[normalised_id] = ObservedClient(normalised_id, facts)
            if not clients:
                del self.rows[account]
            for changed, by in ((came, 1), (went, -1)):
                for key in (fact.key for fact in changed if fact.key.action in _USES and fact.key.granted):
                    self._used_topics.change((account[0], key.resource), by)
            self.send(account)
        self._came.clear()
        self._stale.clear()

    def repeat(self, account: Account, key: ActivityKey, has_other_instances: bool) -> None:
        if client := self.rows.get(account, {}).get(key.normalised_id):
            client.note_repeat(has_other_instances)
        if has_other_instances:
            self.send(account)


class Inputs:
    """The facts, as the first steps read them. All changes of facts enter the graph here."""

    def __init__(self, work: Work, graph: LineageGraph) -> None:
        self.facts = graph.shown
        self._stored = graph.facts
        self.groups: FactInputs[tuple[str, str], Fact] = FactInputs(work)
        self.topic_events: FactInputs[Ref, Activity] = FactInputs(work)
        """A topic's creations, granted or refused, its deletions and its growth."""
        self.used_topics: Counts[tuple[str, str]] = Counts(work)
        """By cluster and name, those that a client has read or written."""
        self.accounts = ClientInputs(work, self.used_topics)
        self.parts: list[FactInputs[Part, Fact]] = [FactInputs(work) for _ in SOURCES]
        """For each source: its facts by part, or else the clients' activities that it lists."""
        self.changed: Signal[FactKey] = Signal(work)
        """Any change of one fact, be it only a later time."""
        self.changed_kinds: Signal[str] = Signal(work)
        """The same, for any fact of an action, aspect or measure."""
        self.changed_in_account: Signal[Account] = Signal(work)
        self.changed_in_part: Signal[tuple[int, Part, Action]] = Signal(work)
        self.changed_statements: dict[str, Signal[str]] = {}
        """By subject, for each aspect that is put here."""
        self.damage: list[Notice] = []
        self._damaged: set[StatementKey | GaugeKey] = set()
        self._of_audit = graph.clusters.of_audit
        self._in_parts = [(turn, source.part_of) for turn, source in enumerate(SOURCES) if source.part_of]
        self._of_clients = [(turn, source.lists_client) for turn, source in enumerate(SOURCES) if source.lists_client]

    def file(self, news: Iterable[tuple[FactKey, Fact | None]]) -> set[str]:
        """Each key once, with None for a fact that is gone. Gives their actions, aspects and measures."""
        kinds: set[str] = set()
        is_watched = bool(self.changed.readers)
        for key, fact in paced(news):
            if is_watched:
                self.changed.send(key)
            if isinstance(key, ActivityKey):
                kinds.add(key.action)
                self._file_activity(key, fact if isinstance(fact, Activity) else None)
                continue
            kinds.add(key[2])
            self._file_of_source(key, fact)
            (self._damaged.add if is_damaged(self._stored, key) else self._damaged.discard)(key)
            if isinstance(key, StatementKey) and (signal := self.changed_statements.get(key.aspect)):
                signal.send(key.subject)
        self.damage = damage_notices(self._damaged)
        self.accounts.flush()
        self.groups.flush()
        self.topic_events.flush()
        for table in self.parts:
            table.flush()
        for kind in kinds:
            self.changed_kinds.send(kind)
        return kinds

    def repeat(self, repeats: Mapping[ActivityKey, bool]) -> None:
        """Edges hold the live facts, so only steps that have looked at times or instances need to hear of these."""
        for key, has_other_instances in paced(repeats.items()):
            self.changed.send(key)
            if key.action in _OF_CLIENTS:
                account = self._of_audit(key.cluster), account_of(key.principal)
                self.changed_in_account.send(account)
                self.accounts.repeat(account, key, has_other_instances)
                for turn, lists in self._of_clients:
                    if lists(key):
                        self.parts[turn].send(())
            else:
                for turn, part_of in self._in_parts:
                    if (part := part_of(key)) is not None:
                        self.changed_in_part.send((turn, part, key.action))
        for action in {key.action for key in repeats}:
            self.changed_kinds.send(action)

    def _file_activity(self, key: ActivityKey, fact: Activity | None) -> None:
        action, cluster = key.action, self._of_audit(key.cluster)
        if action in _OF_CLIENTS:
            self.accounts.file((cluster, account_of(key.principal)), key, fact)
            for turn, lists in self._of_clients:
                if lists(key):
                    self.parts[turn].file((), key, fact)
        else:
            self._file_of_source(key, fact)
        if action in _OF_TOPICS and key.resource:
            self.topic_events.file(Ref("topic", cluster, key.resource), key, fact)
        elif not key.granted and key.group == "Create" and action is Action.OTHER:
            self.topic_events.file(Ref("topic", cluster, key.resource.removeprefix("Topic:")), key, fact)

    def _file_of_source(self, key: FactKey, fact: Fact | None) -> None:
        if group := group_of(key):
            self.groups.file(group, key, fact)
        for turn, part_of in self._in_parts:
            if (part := part_of(key)) is not None:
                self.parts[turn].file(part, key, fact)


class WatchedFacts(FactSet):
    """The facts as a step reads them: whatever it lists or gets makes it run again when that changes."""

    def __init__(self, inputs: Inputs, turn: int | None = None, part: Part = ()) -> None:
        """`turn` is the place in `SOURCES` of the interpreter that reads them."""
        self.validated = inputs.facts.validated
        self._inputs = inputs
        self._part = (turn, part) if turn is not None and SOURCES[turn].part_of else None
        self._clients = inputs.parts[turn] if turn is not None and SOURCES[turn].lists_client else None

    def get(self, key: FactKey) -> Fact | None:
        self._inputs.changed.watch(key)
        return self._inputs.facts.get(key)

    def activities(self, *actions: Action) -> list[Activity]:
        actions = actions or tuple(Action)
        if self._part:
            for action in actions:
                self._inputs.changed_in_part.watch((*self._part, action))
            return [f for f in self._of_part() if isinstance(f, Activity) and f.key.action in actions]
        if self._clients:
            return [f for f in self._clients.get(()) if isinstance(f, Activity) and f.key.action in actions]
        return self._listed(self._inputs.facts.activities, actions)

    def statements(self, *aspects: str) -> list[Statement]:
        if self._part:
            return [f for f in self._of_part() if isinstance(f, Statement) and f.key.aspect in aspects]
        return self._listed(self._inputs.facts.statements, aspects)

    def gauges(self, *measures: str) -> list[Gauge]:
        if self._part:
            return [f for f in self._of_part() if isinstance(f, Gauge) and f.key.measure in measures]
        return self._listed(self._inputs.facts.gauges, measures)

    def _of_part(self) -> Sequence[Fact]:
        return self._inputs.parts[self._part[0]].get(self._part[1]) if self._part else ()

    def _listed(self, list_facts: Callable[..., list[F]], kinds: tuple[Any, ...]) -> list[F]:
        for kind in kinds:
            self._inputs.changed_kinds.watch(kind)
        if not kinds:
            self._inputs.changed_kinds.watch_all()
        return list_facts(*kinds)
