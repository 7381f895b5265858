"""Cuts large audit logs into parts, so that each core can read its own."""

import math
import multiprocessing
import re
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, pairwise
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path
from typing import BinaryIO

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import ActivityDelta, Fact, FactSet
from kafka_lineage.files.outcome import Outcome
from kafka_lineage.files.reader import FileReader
from kafka_lineage.files.streams import BLOCK, STANDARD_INPUT, is_plain, raw_blocks, text_blocks
from kafka_lineage.sources.audit import AuditDeduplicator, looks_like_audit
from kafka_lineage.sources.recogniser import FileContext, SetAside

SMALLEST_PART = 24 * 2**20
"""Below this, starting a process and merging its findings cost more than they save."""
LARGEST_PART = 256 * 2**20
_SAMPLE = 2**16
_FIRST_EVENTS = 2**11
_GZIP_RATIO = 10
# A line that starts at the margin, after one that leaves nothing open, starts a new event.
_BOUNDARY = re.compile(rb'[^,:\[{\s]\r?\n(?=[^\s\]}"])|\},\r?\n(?=\{"[^\n]{200})')

_counters: "list[Synchronized[int]]" = []
"""In a worker, the one that it was started with."""


@dataclass(frozen=True, slots=True)
class Part:
    """A range of bytes of an audit log, which one process reads."""

    path: Path
    start: int
    length: int
    origin: str
    """Empty where the part is the whole file."""


_Findings = tuple[list[Fact | ActivityDelta], dict[Part, Outcome | Exception]]


def parts_of(path: Path, workers: int, now: int) -> list[Part]:
    """None unless it starts as an audit log. Other formats may build on what was read before them."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(_SAMPLE)
        try:
            text = next(text_blocks([head]), b"")[:_SAMPLE]
            if not (origin := _origin(path, text[:_FIRST_EVENTS], now) or _origin(path, text, now)):
                return []
        except (BadInput, SetAside):
            return []
        count = min(size // SMALLEST_PART, workers * math.ceil(size / LARGEST_PART / workers))
        if count < 2 or not is_plain(head):
            return [Part(path, 0, size, "")]
        cuts = sorted({0, size, *(_boundary(file, size * index // count) for index in range(1, count))})
    return [Part(path, start, end - start, origin) for start, end in pairwise(cuts)]


def _origin(path: Path, text: bytes, now: int) -> str:
    """Empty unless the text holds an audit event."""
    reader = FileReader(FileContext(str(path), now, FactSet()), lambda _: None)
    return reader.origin if looks_like_audit(text) and reader.read([text]).recognised else ""


def _weight(part: Part) -> int:
    """Roughly how much text it holds."""
    return part.length * (_GZIP_RATIO if part.path.suffix == ".gz" else 1)


def _start_worker(counter: "Synchronized[int]") -> None:
    """`counter` is the bytes that all workers have read. Only the parent answers Ctrl-C."""
    _counters.append(counter)
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _count(size: int) -> None:
    for counter in _counters:
        with counter.get_lock():
            counter.value += size


def _read_batch(batch: list[Part], now: int) -> _Findings:
    found: list[Fact | ActivityDelta] = []
    # A whole file may be of any size, so its deltas are merged as they come.
    merged, deduplicator = FactSet(), AuditDeduplicator()
    emit = found.extend if batch[0].origin else merged.add_all
    outcomes: dict[Part, Outcome | Exception] = {}
    for part in batch:
        reader = FileReader(FileContext(str(part.path), now, merged), emit, part.origin, deduplicator)
        try:
            with part.path.open("rb") as file:
                file.seek(part.start)
                blocks = raw_blocks(file, _count, part.length)
                outcomes[part] = reader.read(blocks if part.origin else text_blocks(blocks), part.start)
        except (BadInput, OSError, SetAside) as error:
            outcomes[part] = error
    emit(deduplicator.take_all())
    return [*found, *merged], outcomes


def _batches(parts: list[Part], workers: int) -> list[list[Part]]:
    """Rotated logs repeat each other, so one process reads a run of them, and works out each kind of event once."""
    whole = [part for part in parts if not part.origin]
    total = sum(map(_weight, whole))
    count = workers * math.ceil(total / LARGEST_PART / workers)
    runs: dict[int, list[Part]] = {}
    for part, before in zip(whole, accumulate(map(_weight, whole), initial=0), strict=False):
        runs.setdefault((before + _weight(part) // 2) * count // total, []).append(part)
    return [*([part] for part in parts if part.origin), *runs.values()]


def _boundary(file: BinaryIO, near: int) -> int:
    file.seek(near)
    found = _BOUNDARY.search(file.read(BLOCK))
    return near + found.end() if found else 0


class Workers:
    """Other processes that read the audit logs among `paths`, if there is enough of them."""

    def __init__(self, paths: Iterable[Path], most: int, now: int, progress: Callable[[int], None]) -> None:
        self._progress = progress
        self._reported = 0
        self._pending: dict[Path, list[tuple[Part, Future[_Findings]]]] = {}
        self._pool: ProcessPoolExecutor | None = None
        planned = []
        for path in dict.fromkeys(paths) if most > 1 else ():
            # A pipe can be read only once. A file that cannot be read is reported when its turn comes.
            with suppress(OSError):
                planned += parts_of(path, most, now) if path != STANDARD_INPUT and path.is_file() else []
        if sum(map(_weight, planned)) < 2 * SMALLEST_PART or len(batches := _batches(planned, most)) < 2:
            return
        # Spawned, as a fork would copy the locks of the progress bar's thread.
        context = multiprocessing.get_context("spawn")
        try:
            self._counter = context.Value("q", 0)
            self._pool = ProcessPoolExecutor(min(most, len(batches)), context, _start_worker, (self._counter,))
        except (OSError, NotImplementedError):
            # Some containers have no semaphores to give.
            return
        for batch in batches:
            future = self._pool.submit(_read_batch, batch, now)
            for part in batch:
                self._pending.setdefault(part.path, []).append((part, future))

    def have(self, path: Path) -> bool:
        return path in self._pending

    def findings(self, path: Path) -> Iterator[tuple[list[Fact | ActivityDelta], Outcome]]:
        """Of each part in turn. They must be absorbed in this order."""
        futures = self._pending.pop(path)
        while futures:
            if wait([futures[0][1]], timeout=0.1).done:
                part, future = futures.pop(0)
                found, outcomes = future.result()
                if isinstance(outcome := outcomes[part], Exception):
                    raise outcome
                yield found, outcome
                # They were those of its whole batch.
                found.clear()
            read = self._counter.value
            self._progress(read - self._reported)
            self._reported = read

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
