"""Does work again only when something that it read has changed.

A step is a function of a key, such as a principal. It reads rows from tables and adds rows to others, and both are
noted. When it runs again its rows are replaced, and whoever read a row that differs runs again too. So the first build
and every patch run the same code, and no step has to know what depends on it.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from itertools import chain, compress, count
from operator import ne
from typing import Any, Generic, TypeVar

from kafka_lineage import pacing

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

_EVERY_KEY: Any = object()
_Row = tuple["Table[Any, Any]", Any, Any]
_Read = tuple["Signal[Any]", Any]


class _Task:
    """One step for one key, with what it read and added when it last ran."""

    __slots__ = ("key", "reads", "rows", "step")

    def __init__(self, step: "BuildStep[Any]", key: Hashable) -> None:
        self.step = step
        self.key = key
        self.reads: tuple[_Read, ...] = ()
        self.rows: tuple[_Row, ...] = ()


class Work:
    """Steps in the order that they were added. The earliest that is due runs first."""

    def __init__(self) -> None:
        self.steps: list[BuildStep[Any]] = []
        self.signals: list[Signal[Any]] = []
        self.task: _Task | None = None
        self.reads: dict[_Read, None] = {}
        self.rows: list[_Row] = []
        self.trusts_equality = True
        """False while a fact has been replaced by an equal one, as rows must let go of the old object."""
        self.renewed: set[_Task] = set()

    def step(self, function: Callable[[K], None], *signals: "Signal[K]") -> "BuildStep[K]":
        """It runs for each key that changes in `signals`."""
        step = BuildStep(self, function)
        self.steps.append(step)
        for signal in signals:
            signal.steps.append(step)
        return step

    def run(self, count: int | None = None) -> None:
        """The first `count` steps, or all, until none is due."""
        give_way = pacing.pause.get()
        steps = self.steps[:count]
        while step := next((step for step in steps if step.due), None):
            while step.due:
                step.run(step.due.popitem()[0])
                if give_way:
                    give_way()
            step.due = {}  # An emptied dict keeps its size.
        self.renewed.clear()

    def dismantle(self) -> None:
        for each in (*self.steps, *self.signals):
            vars(each).clear()


class BuildStep(Generic[K]):
    """A function that is run for each key that is due."""

    def __init__(self, work: Work, function: Callable[[K], None]) -> None:
        self.due: dict[K, None] = {}
        self._work = work
        self._function = function
        self._tasks: dict[K, _Task] = {}

    def run(self, key: K) -> None:
        work = self._work
        task = work.task = self._tasks.get(key) or _Task(self, key)
        work.reads, work.rows = {}, []
        self._function(key)
        reads, rows = tuple(work.reads), tuple(work.rows)
        if reads != task.reads:
            for signal, read in set(task.reads).difference(reads):
                _remove(signal.readers, read, task)
            known = set(task.reads)
            for signal, read in reads:
                if (signal, read) not in known:
                    signal.readers.setdefault(read, []).append(task)
            task.reads = reads
        # Only once, or two tasks that read each other's rows would never come to rest.
        trusts_equality = work.trusts_equality or task in work.renewed
        if not trusts_equality:
            work.renewed.add(task)
        if rows or task.rows:
            task.rows = _replace(task.rows, rows, trusts_equality)
        work.task = None
        if reads or rows:
            self._tasks[key] = task
        else:
            self._tasks.pop(key, None)


class Signal(Generic[K]):
    """Tells the steps that watched a key that what it stands for has changed."""

    def __init__(self, work: Work) -> None:
        self.work = work
        work.signals.append(self)
        self.steps: list[BuildStep[K]] = []
        self.readers: dict[K, list[_Task]] = {}

    def watch(self, key: K) -> None:
        task = self.work.task
        if task and not (task.step in self.steps and key == task.key):
            self.work.reads[self, key] = None

    def watch_all(self) -> None:
        self.watch(_EVERY_KEY)

    def send(self, key: K) -> None:
        for step in self.steps:
            step.due[key] = None
        if readers := self.readers:
            for task in (*readers.get(key, ()), *readers.get(_EVERY_KEY, ())):
                if task is not self.work.task:
                    task.step.due[task.key] = None


class Table(Signal[K], Generic[K, V]):
    """Values by key. Their order depends on what came when, so a reader to whom it matters must sort them."""

    def __init__(self, work: Work) -> None:
        super().__init__(work)
        self.rows: dict[K, list[V]] = {}

    def get(self, key: K) -> Sequence[V]:
        self.watch(key)
        return self.rows.get(key, ())

    def all_keys(self) -> Collection[K]:
        self.watch_all()
        return self.rows.keys()

    def add(self, key: K, value: V) -> None:
        """It is there once the running step has returned, and until that step no longer adds it."""
        self.work.rows.append((self, key, value))


def linked(seed: K, links: Callable[[K], Iterable[K]], is_before: Callable[[K, K], bool]) -> set[K]:
    """The keys that `links` leads to. Empty unless `seed` is their first, so that one step alone speaks for them."""
    found, waiting = {seed}, [seed]
    while waiting:
        for key in links(waiting.pop()):
            if key not in found:
                if is_before(key, seed):
                    return set()
                found.add(key)
                waiting.append(key)
    return found


def _replace(old: tuple[_Row, ...], new: tuple[_Row, ...], trusts_equality: bool) -> tuple[_Row, ...]:
    """Gives the rows that the tables now hold, in the order of `new`."""
    # A task with thousands of rows mostly changes a few that are close together.
    start = _equal_count(old, new) if trusts_equality and old else 0
    end = _equal_count(old[start:][::-1], new[start:][::-1]) if trusts_equality and old else 0
    middle = list(new[start : len(new) - end])
    before = _by_key(old[start : len(old) - end])
    for place, row in enumerate(middle):
        table, key, value = row
        if trusts_equality and (same := before.get((table, key))) and same[-1] == row:
            middle[place] = same.pop()
            continue
        if key in table.rows:
            table.rows[key].append(value)
        else:
            table.rows[key] = [value]
        table.send(key)
    for table, key, value in chain.from_iterable(before.values()):
        _remove(table.rows, key, value)
        table.send(key)
    return (*old[:start], *middle, *old[len(old) - end :])


def _equal_count(one: tuple[_Row, ...], other: tuple[_Row, ...]) -> int:
    return next(compress(count(), map(ne, one, other)), min(len(one), len(other)))


def _by_key(rows: tuple[_Row, ...]) -> dict[tuple["Table[Any, Any]", Any], list[_Row]]:
    """Each list with its first row last."""
    grouped: dict[tuple[Table[Any, Any], Any], list[_Row]] = {}
    for row in reversed(rows):
        grouped.setdefault(row[:2], []).append(row)
    return grouped


def _remove(lists: dict[K, list[V]], key: K, value: V) -> None:
    lists[key].remove(value)
    if not lists[key]:
        del lists[key]
