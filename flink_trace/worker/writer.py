"""A bounded queue between the job and the destination. The job's threads never wait on it while records flow."""

import logging
import math
import threading
import time
from collections import Counter
from pathlib import Path

import orjson

from flink_trace.settings import FORMAT_VERSION, Settings
from flink_trace.worker.destinations import Destination, Folder, Topic

_log = logging.getLogger("flink_trace")

_PAUSE_SECONDS = 0.2
_HEADER_SECONDS = 60
_WARNING_SECONDS = 60
_DRAIN_SECONDS = 5
# Well below the megabyte that a Kafka broker accepts by default.
_BATCH_BYTES = 256 << 10


class Writer:
    """One for each run in each worker process, shared by its operators."""

    def __init__(self, settings: Settings, run: str, header: bytes) -> None:
        self._settings = settings
        self._run = run
        self._header = header
        self._destination: Destination | None = None
        # Many threads append and one takes from the front, each in a single step, so these two need no lock.
        self._lines: list[str] = []
        self._queued = 0
        self._lock = threading.Lock()  # guards the next two
        self._lost: Counter[str] = Counter()
        self._waiting: list[threading.Event] = []
        self._wake = threading.Event()
        self._stalled = False
        self._stopped = False
        self._header_sent = self._warned = -math.inf
        threading.Thread(target=self._work, name="flink-trace", daemon=True).start()

    def send(self, line: str) -> None:
        self._queued += len(line)
        if self._queued <= self._settings.max_buffer_bytes:
            self._lines.append(line)
        else:
            with self._lock:
                self._lost["overflow"] += 1

    def drain(self) -> None:
        """Wait a few seconds for what is queued. A destination that ran out that time is not waited for again."""
        done = threading.Event()
        with self._lock:
            self._waiting.append(done)
        self._wake.set()
        if not self._stalled:
            self._stalled = not done.wait(_DRAIN_SECONDS)

    def stop(self) -> None:
        self.drain()
        self._stopped = True

    def _work(self) -> None:
        while not self._stopped:
            self._wake.wait(_PAUSE_SECONDS)
            self._wake.clear()
            with self._lock:
                waiting, self._waiting = self._waiting, []
            lines = self._lines[:]
            del self._lines[: len(lines)]
            self._queued = 0
            self._write_in_batches("".join(lines).encode())
            self._report_losses()
            if self._destination:
                self._destination.flush()
            for done in waiting:
                done.set()

    def _write_in_batches(self, lines: bytes) -> None:
        start = 0
        while start < len(lines):
            end = lines.find(b"\n", start + _BATCH_BYTES) + 1 or len(lines)
            count = lines.count(b"\n", start, end)
            if not self._write(lines[start:end], count):
                self._count_failed(count)
            start = end

    def _report_losses(self) -> None:
        with self._lock:
            lost, self._lost = +self._lost, Counter()
        for reason, count in lost.items():
            line = {"v": FORMAT_VERSION, "kind": "lost", "run": self._run, "time": time.time_ns() // 1_000_000}
            line |= {"count": count, "reason": reason}
            if not self._write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE), count):
                with self._lock:
                    self._lost[reason] += count

    def _write(self, lines: bytes, count: int) -> bool:
        now = time.monotonic()
        try:
            self._destination = self._destination or self._connect()
            if isinstance(self._destination, Topic) and now - self._header_sent > _HEADER_SECONDS:
                self._header_sent = now
                self._destination.write(self._header, 0)
            self._destination.write(lines, count)
        except Exception as error:
            self._warn(str(error))
            return False
        return True

    def _connect(self) -> Destination:
        if address := self._settings.kafka_address:
            return Topic(*address, self._settings.kafka, self._count_failed)
        return Folder(Path(self._settings.to, self._run), self._settings.max_folder_bytes, self._header)

    def _count_failed(self, count: int) -> None:
        if count:
            self._header_sent = -math.inf
            self._warn("they were not delivered")
            with self._lock:
                self._lost["error"] += count

    def _warn(self, cause: str) -> None:
        if time.monotonic() - self._warned > _WARNING_SECONDS:
            self._warned = time.monotonic()
            _log.warning("Trace events for %s are being lost, and the job goes on: %s", self._settings.to, cause)


_registry_lock = threading.Lock()
_writers: dict[str, Writer] = {}
_users: Counter[str] = Counter()


def acquire(settings: Settings, run: str, header: bytes) -> Writer:
    with _registry_lock:
        if run not in _writers:
            _writers[run] = Writer(settings, run, header)
        _users[run] += 1
        return _writers[run]


def release(run: str) -> None:
    with _registry_lock:
        _users[run] -= 1
        last = not _users[run]
        writer = _writers.pop(run) if last else _writers[run]
    if last:
        writer.stop()
    else:
        writer.drain()
