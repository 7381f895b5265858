"""Cuts large audit logs into parts, so that each core can read its own."""

import math
import multiprocessing
import re
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path
from typing import BinaryIO

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import ActivityDelta, Fact, FactSet
from kafka_lineage.files.reader import FileReader, Outcome
from kafka_lineage.files.streams import BLOCK, STANDARD_INPUT, is_plain, raw_blocks, text_blocks
from kafka_lineage.sources.audit import looks_like_audit
from kafka_lineage.sources.recogniser import FileContext, SetAside

SMALLEST_PART = 24 * 2**20
"""Below this, starting a process and merging its findings cost more than they save."""
LARGEST_PART = 256 * 2**20
_SAMPLE = 2**16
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


def parts_of(path: Path, workers: int, now: int) -> list[Part]:
    """None unless it starts as an audit log. Other formats may build on what was read before them."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(_SAMPLE)
        try:
            text = next(text_blocks([head]), b"")[:_SAMPLE]
            reader = FileReader(FileContext(str(path), now, FactSet()), lambda _: None)
            if not (looks_like_audit(text) and reader.read([text]).recognised and reader.origin):
                return []
        except (BadInput, SetAside):
            return []
        count = min(size // SMALLEST_PART, workers * math.ceil(size / LARGEST_PART / workers))
        if count < 2 or not is_plain(head):
            return [Part(path, 0, size, "")]
        cuts = sorted({0, size, *(_boundary(file, size * index // count) for index in range(1, count))})
    return [Part(path, start, end - start, reader.origin) for start, end in pairwise(cuts)]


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


def _read_part(part: Part, now: int) -> tuple[list[Fact | ActivityDelta], Outcome]:
    found: list[Fact | ActivityDelta] = []
    # A whole file may be of any size, so its deltas are merged as they come.
    merged = FactSet()
    context = FileContext(str(part.path), now, merged)
    with part.path.open("rb") as file:
        file.seek(part.start)
        blocks = raw_blocks(file, _count, part.length)
        if part.origin:
            return found, FileReader(context, found.extend, part.origin).read(blocks, part.start)
        outcome = FileReader(context, merged.add_all).read(text_blocks(blocks))
    return list(merged), outcome


def _boundary(file: BinaryIO, near: int) -> int:
    file.seek(near)
    found = _BOUNDARY.search(file.read(BLOCK))
    return near + found.end() if found else 0


class Workers:
    """Other processes that read the audit logs among `paths`, if there is enough of them."""

    def __init__(self, paths: Iterable[Path], most: int, now: int, progress: Callable[[int], None]) -> None:
        self._progress = progress
        self._reported = 0
        self._pending: dict[Path, list[Future[tuple[list[Fact | ActivityDelta], Outcome]]]] = {}
        self._pool: ProcessPoolExecutor | None = None
        planned = []
        for path in dict.fromkeys(paths) if most > 1 else ():
            # A pipe can be read only once. A file that cannot be read is reported when its turn comes.
            with suppress(OSError):
                planned += parts_of(path, most, now) if path != STANDARD_INPUT and path.is_file() else []
        if len(planned) < 2 or sum(map(_weight, planned)) < 2 * SMALLEST_PART:
            return
        # Spawned, as a fork would copy the locks of the progress bar's thread.
        context = multiprocessing.get_context("spawn")
        try:
            self._counter = context.Value("q", 0)
            self._pool = ProcessPoolExecutor(min(most, len(planned)), context, _start_worker, (self._counter,))
        except (OSError, NotImplementedError):
            # Some containers have no semaphores to give.
            return
        for part in planned:
            self._pending.setdefault(part.path, []).append(self._pool.submit(_read_part, part, now))

    def have(self, path: Path) -> bool:
        return path in self._pending

    def findings(self, path: Path) -> Iterator[tuple[list[Fact | ActivityDelta], Outcome]]:
        """Of each part in turn. They must be absorbed in this order."""
        futures = self._pending.pop(path)
        while futures:
            if wait(futures[:1], timeout=0.1).done:
                yield futures.pop(0).result()
            read = self._counter.value
            self._progress(read - self._reported)
            self._reported = read

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
