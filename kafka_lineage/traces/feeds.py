"""Where trace lines come from: files given once, a folder that grows, and a Kafka topic."""

import logging
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import msgspec
from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, TopicPartition

from kafka_lineage.errors import BadInput
from kafka_lineage.files.documents import read_objects
from kafka_lineage.kafka.inspector import Inspector, reader
from kafka_lineage.kafka.security import Connection
from kafka_lineage.traces.lines import LINE_LIMIT, Line, parse_line
from kafka_lineage.traces.store import TraceStore

BYTES_AT_ONCE = 2 * LINE_LIMIT
LINES_AT_ONCE = 10_000
_LOOK_INTERVAL = 5.0
_log = logging.getLogger(__name__)


def _parsed(lines: Iterable[bytes], place: str) -> Iterator[Line]:
    """A line of a later release raises `NewerFormat`, so that it is still there to be read after an upgrade."""
    reasons = []
    for line in lines:
        try:
            if line.strip():
                yield parse_line(line)
        except BadInput as error:
            reasons.append(error)
    if reasons:
        _log.warning("Skipped %d lines of %s; the first: %s", len(reasons), place, reasons[0])


def load_saved(store: TraceStore, paths: Iterable[Path]) -> None:
    """Files that are complete, in any encoding, plain or gzipped."""
    for path in paths:
        lines = _parsed(_saved_lines(path), str(path))
        while part := list(islice(lines, LINES_AT_ONCE)):
            store.add(part, pinned=True)


def _saved_lines(path: Path) -> Iterator[bytes]:
    for number, document in read_objects(path):
        if isinstance(document, BadInput):
            _log.warning("Skipped %s:%d: %s", path, number, document)
        else:
            yield msgspec.json.encode(document)


class DirectoryFeed:
    """Adds new lines from a folder of trace files to the trace store."""

    def __init__(self, store: TraceStore, folder: Path) -> None:
        self._store, self._folder = store, folder.absolute()
        self._positions = {origin: at for origin, at in store.positions().items() if origin.startswith("file:")}

    def read(self) -> bool:
        """Takes a part of each file that has grown. Says whether there was any."""
        took, present = False, set()
        for path in sorted(self._folder.rglob("*.jsonl")):
            try:
                status = path.stat()
                # A file that was replaced is read from its start.
                present.add(origin := f"file:{status.st_ino}:{path}".encode(errors="replace").decode())
                position = self._positions.get(origin, 0)
                if status.st_size != position:
                    took |= self._take(path, origin, position if status.st_size > position else 0)
            except FileNotFoundError:
                continue
        if gone := self._positions.keys() - present:
            self._store.forget_positions(gone)
            self._positions = {origin: self._positions[origin] for origin in self._positions.keys() - gone}
        return took

    def _take(self, path: Path, origin: str, position: int) -> bool:
        with path.open("rb") as file:
            file.seek(position)
            data = file.read(BYTES_AT_ONCE)
        # A last line with no end is still being written, unless it is too long to be a line at all.
        whole = data[: data.rfind(b"\n") + 1] or (data if len(data) == BYTES_AT_ONCE else b"")
        if whole:
            self._store.add(_parsed(whole.split(b"\n"), str(path)), {origin: position + len(whole)})
            self._positions[origin] = position + len(whole)
        return bool(whole)

    def close(self) -> None:
        pass


class TopicFeed:
    """Adds new lines from the trace topic to the trace store. It joins no group, as each API has its own store."""

    def __init__(self, store: TraceStore, connection: Connection, topic: str, client_id: str) -> None:
        self._store, self._connection, self._topic, self._client_id = store, connection, topic, client_id
        self._inspector = Inspector(connection, client_id)
        self._consumer: Consumer | None = None
        self._origins: dict[int, str] = {}
        self._next_look = 0.0

    def read(self) -> bool:
        if time.monotonic() >= self._next_look:
            self._look()
        if self._consumer is None:
            return False
        lines, positions = [], {}
        for message in self._consumer.consume(200, 0.1):
            if not message.error():
                lines += (message.value() or b"").split(b"\n")
                positions[self._origins[message.partition() or 0]] = (message.offset() or 0) + 1
        if positions:
            self._store.add(_parsed(lines, self._topic), positions)
        return bool(positions)

    def close(self) -> None:
        if self._consumer:
            self._consumer.close()

    def _look(self) -> None:
        """The topic may come later, gain partitions, or be recreated."""
        self._next_look = time.monotonic() + _LOOK_INTERVAL
        try:
            count = self._inspector.partition_count(self._topic)
            topic_id = count and self._inspector.topic_ids([self._topic])[self._topic]
        except (KafkaException, TimeoutError) as error:
            if isinstance(error, KafkaException) and error.args[0].code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
                _log.warning("Not reading Flink traces: we may not describe %s", self._topic)
                self._next_look += 600  # Each refusal is audited.
            return
        origins = {partition: f"topic:{topic_id}/{partition}" for partition in range(count or 0)}
        if origins and origins != self._origins:
            self.close()
            self._consumer, self._origins = reader(self._connection, self._client_id), origins
            known = self._store.positions()
            self._consumer.assign(
                [TopicPartition(self._topic, at, known.get(origin, OFFSET_BEGINNING)) for at, origin in origins.items()]
            )
