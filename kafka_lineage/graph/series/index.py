"""Keeps the series in step with the facts. A change is worked out for one principal, or one family of names."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from kafka_lineage.config import ApplicationRule
from kafka_lineage.facts import Action, Activity, ActivityKey, Fact, FactKey, Statement, StatementKey
from kafka_lineage.facts.name_templates import SERIES_MARK
from kafka_lineage.graph.series import runs
from kafka_lineage.graph.series.family import Family
from kafka_lineage.graph.series.lives import Lives
from kafka_lineage.graph.series.members import (
    DATASET,
    JOB,
    LISTED,
    SeriesMember,
    listed_in,
    node_id,
    with_client_names,
    with_name,
)
from kafka_lineage.identity.client_runs import GROUP, client_runs, group_used, keys_naming, may_be_a_run
from kafka_lineage.identity.observed import CLIENT_ACTIONS
from kafka_lineage.identity.principals import account_of
from kafka_lineage.identity.series import Name, Series, find_series
from kafka_lineage.pacing import paced
from kafka_lineage.sources.openlineage.owners import owner_of
from kafka_lineage.sources.series import MEMBERS

K = TypeVar("K")
V = TypeVar("V")

_OF_CLIENTS = frozenset(CLIENT_ACTIONS)
_USES = (Action.JOB_READ, Action.JOB_WRITE)
_FIRST_WORD = re.compile(r"[\W_]*[^\W\d_]*")
_PRINCIPAL = "principal"
_LABELS = "labels"
_RUNS = "short runs with the same flows, each under a new name"


class Described(NamedTuple):
    """The ids that lead to a series' node, and what that node says of itself."""

    ids: tuple[str, ...]
    note: str


class SeriesIndex:
    """Which names belong to a series, and so under which key each fact is shown."""

    def __init__(
        self, get: Callable[[FactKey], Fact | None], rules: Sequence[ApplicationRule], of_audit: Callable[[str], str]
    ) -> None:
        self._get, self._rules, self._of_audit = get, rules, of_audit
        self._keys: dict[SeriesMember, dict[FactKey, None]] = {}
        """Of each listed group, job and dataset that may vary."""
        self._principals: dict[SeriesMember, Lives] = {}
        self._users: dict[tuple[str, str], dict[SeriesMember, int]] = {}
        """By cluster and group, the principals that use it, each with how many facts show that."""
        self._families: dict[SeriesMember, Family] = {}
        self._names: dict[SeriesMember, dict[Name, str]] = {}
        """By principal or family."""
        self._ids: dict[SeriesMember, dict[str, str]] = {}
        self._due: dict[str, set[SeriesMember]] = {kind: set() for kind in (_PRINCIPAL, LISTED, JOB, DATASET)}
        self._moved: set[FactKey] = set()
        self.renamed: dict[SeriesMember, str] = {}
        self.ids: dict[str, str] = {}
        """For the id that a run's node had, one that leads to its series."""
        self.described: dict[SeriesMember, list[Described]] = {}
        self.made: dict[FactKey, Statement] = {}
        """The statements that join datasets."""

    def note(self, key: FactKey, may_have_shrunk: bool) -> None:
        """`may_have_shrunk` is for a fact that went and is back, or of which a part is withdrawn."""
        fact = self._get(key)
        for holder in self._holders(key):
            if holder.kind == _PRINCIPAL and isinstance(key, ActivityKey):
                self._note_client(holder, key, fact, may_have_shrunk)
                continue
            if (fact is not None) != (key in self._keys.get(holder, ())):
                _set(self._keys, holder, key, fact is not None)
            self._due[holder.kind].add(holder)

    def settle(self) -> set[FactKey]:
        """Works out what was noted. Gives the facts that may now be shown under another key."""
        for principal in paced(self._take(_PRINCIPAL)):
            self._settle_principal(principal)
        # In this order, as a dataset's flows are told by the series of its jobs.
        for kind in (LISTED, JOB, DATASET):
            changed = {self._set_run(member) for member in paced(self._take(kind))}
            for place in paced(changed - {None}):
                if place:
                    family = self._families[place]
                    self._assign(place, family.series())
                    if not family.runs:
                        del self._families[place]
        moved, self._moved = self._moved, set()
        return moved

    def shown_key(self, key: FactKey) -> FactKey:
        if not self.renamed:
            return key
        if isinstance(key, StatementKey) and key.aspect == _LABELS:
            return key._replace(subject=self.ids.get(key.subject, key.subject))
        holder = next(iter(self._holders(key)), None)
        if holder is None:
            return key
        if holder.kind == _PRINCIPAL and isinstance(key, ActivityKey):
            return with_client_names(key, names) if (names := self._names.get(holder)) else key
        name = self.listed_as(holder.place, holder.name) if holder.kind == LISTED else self.renamed.get(holder)
        return with_name(key, holder.name, name) if name else key

    def listed_as(self, cluster: str, group: str) -> str:
        """Where the audit log shows the series, its listing is masked as a generated group's, and so not doubled."""
        for user in list(self._users.get((cluster, group), ()))[:1]:
            name = self.renamed.get(SeriesMember(GROUP, cluster, user.account, group))
            return name.replace(SERIES_MARK, "*") if name else group
        return self.renamed.get(SeriesMember(LISTED, cluster, "", group), group)

    def _holders(self, key: FactKey) -> tuple[SeriesMember, ...]:
        if isinstance(key, ActivityKey) and key.action in _OF_CLIENTS:
            return (SeriesMember(_PRINCIPAL, self._of_audit(key.cluster), account_of(key.principal), ""),)
        if listed := listed_in(key):
            return (listed,)
        if (owner := owner_of(key)) is None or owner.kind != JOB:
            return ()
        job = SeriesMember(JOB, owner.namespace, "", owner.name)
        if isinstance(key, ActivityKey) and key.action in _USES and runs.may_vary(ref := runs.data_in(key)):
            return job, SeriesMember(DATASET, ref.namespace, "", ref.name)
        return (job,)

    def _take(self, kind: str) -> set[SeriesMember]:
        due, self._due[kind] = self._due[kind], set()
        return due

    def _facts(self, holder: SeriesMember) -> list[Fact]:
        return [fact for key in self._keys.get(holder, ()) if (fact := self._get(key)) is not None]

    def _note_client(self, principal: SeriesMember, key: ActivityKey, fact: Fact | None, may_have_shrunk: bool) -> None:
        if (lives := self._principals.get(principal)) is None:
            lives = self._principals[principal] = Lives()
        is_due = may_have_shrunk or fact is None
        if is_due:
            lives.mark_stale(key)
        if (fact is not None) != (key in lives.keys):
            is_due = True
            if fact is None:
                del lives.keys[key]
            else:
                lives.keys[key] = None
            if group := group_used(key):
                self._count_user(principal, group, -1 if fact is None else 1)
        # A repeat of names that have long been in use changes no series.
        if (isinstance(fact, Activity) and lives.extend(fact)) or is_due:
            self._due[_PRINCIPAL].add(principal)

    def _count_user(self, principal: SeriesMember, group: str, change: int) -> None:
        users = self._users.setdefault((principal.place, group), {})
        before, users[principal] = len(users), users.get(principal, 0) + change
        if not users[principal]:
            del users[principal]
        if len(users) != before and len(users) <= 2:
            self._due[_PRINCIPAL].update(users)
            if (listed := SeriesMember(LISTED, principal.place, "", group)) in self._keys:
                self._due[LISTED].add(listed)
                self._moved.update(self._keys[listed])
        if not users:
            del self._users[principal.place, group]

    def _settle_principal(self, principal: SeriesMember) -> None:
        own = self._principals[principal]
        lives = own.by_name(self._get)
        found = client_runs(own.keys, self._get, lives, self._rules, lambda g: self._is_shared(principal.place, g))
        self._assign(principal, find_series(found, lives) if found else [])
        if not own.keys:
            del self._principals[principal]

    def _is_shared(self, cluster: str, group: str) -> bool:
        return len(self._users.get((cluster, group), ())) > 1

    def _set_run(self, member: SeriesMember) -> SeriesMember | None:
        """Gives its family, if that has changed."""
        if member.kind == JOB:
            whole = self._get(ActivityKey(member.place, "", member.name, Action.JOB_RUN))
            # A job with a lasting name may have thousands of facts, and this one rules it out.
            run = runs.job_run(member.name, self._facts(member)) if runs.is_short(whole) else None
        elif member.kind == DATASET:
            run = runs.dataset_run(member.name, self._facts(member), self._job_name)
        else:
            is_free = (member.place, member.name) not in self._users and may_be_a_run(member.name, self._rules)
            run = runs.listed_run(member.name, self._facts(member)) if is_free else None
        word = _FIRST_WORD.match(member.name)
        place = member._replace(name=word[0] if word else "")
        if run is None and place not in self._families:
            return None
        if place not in self._families:
            self._families[place] = Family()
        return place if self._families[place].set(member, run) else None

    def _job_name(self, namespace: str, name: str) -> str:
        return self.renamed.get(SeriesMember(JOB, namespace, "", name), name)

    def _assign(self, holder: SeriesMember, found: list[Series]) -> None:
        old, new = self._names.pop(holder, {}), {name: text for series in found for name, text in series.names.items()}
        if new:
            self._names[holder] = new
            self.described[holder] = [_described(holder, series) for series in found]
        else:
            self.described.pop(holder, None)
        changed = {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}
        for name in changed:
            self._rename(_member(holder, name), new.get(name))
        if changed:
            self._lead_ids(holder, new)
        if changed and holder.kind == _PRINCIPAL:
            self._moved.update(keys_naming(self._principals[holder].keys, changed))

    def _lead_ids(self, holder: SeriesMember, names: dict[Name, str]) -> None:
        old = self._ids.pop(holder, {})
        new = {node_id(_member(holder, n)): node_id(_member(holder, (n[0], names[n]))) for n in sorted(names)}
        if new:
            self._ids[holder] = new
        for each, target in old.items() - new.items():
            if self.ids.get(each) == target:
                del self.ids[each]
        self.ids |= new
        self._moved.update(StatementKey(_LABELS, each, _LABELS) for each, _ in old.items() ^ new.items())

    def _rename(self, member: SeriesMember, name: str | None) -> None:
        if name is None:
            del self.renamed[member]
        else:
            self.renamed[member] = name
        if member.kind == DATASET:
            key = StatementKey(member.place, member.name, MEMBERS.name)
            self.made.pop(key, None)
            if name:
                self.made[key] = Statement.of(*key, 0, name)
            self._moved.add(key)
            return
        keys = self._keys.get(
            SeriesMember(LISTED, member.place, "", member.name) if member.kind == GROUP else member, ()
        )
        self._moved.update(keys)
        for each in keys if member.kind == JOB else ():
            self._due[DATASET].update(self._holders(each)[1:])


def _member(holder: SeriesMember, name: Name) -> SeriesMember:
    return holder._replace(kind=name[0] if holder.kind == _PRINCIPAL else holder.kind, name=name[1])


def _described(holder: SeriesMember, series: Series) -> Described:
    ids = sorted(node_id(_member(holder, name)) for name in {(old[0], new) for old, new in series.names.items()})
    first, last = (_shortest(n for n in run.names if n in series.names) for run in (series.runs[0], series.runs[-1]))
    what = "datasets, made one after another and used by the same jobs" if holder.kind == DATASET else _RUNS
    return Described(tuple(ids), f"It stands for a series of {len(series.runs):,} {what}, from {first} to {last}.")


def _shortest(names: Iterable[Name]) -> str:
    return min((name for _, name in names), key=lambda name: (len(name), name))


def _set(index: dict[K, dict[V, None]], under: K, value: V, is_there: bool) -> None:
    if is_there:
        index.setdefault(under, {})[value] = None
        return
    del index[under][value]
    if not index[under]:
        del index[under]
