"""Where lines go. Only the writer's own thread calls a destination, so it may block or raise."""

import secrets
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

_MAX_FILE_BYTES = 64 << 20


class Destination(Protocol):
    def write(self, lines: bytes, count: int) -> None: ...

    def flush(self) -> None: ...


class Folder:
    """Numbered files. Past the size limit the writer's own oldest files go, so that a trace cannot fill a disk."""

    def __init__(self, folder: Path, max_bytes: int, header: bytes) -> None:
        self._folder = folder
        self._header = header
        self._file_bytes = min(_MAX_FILE_BYTES, max_bytes // 4 + 1)
        self._max_bytes = max_bytes
        self._writer = secrets.token_hex(4)
        self._number = 0
        self._sizes: deque[int] = deque([0])

    def write(self, lines: bytes, count: int) -> None:
        if self._sizes[-1] >= self._file_bytes:
            self._next_file()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with self._path(self._number).open("ab") as file:
                self._sizes[-1] += file.write(lines if file.tell() else self._header + lines)
        except OSError:
            if self._path(self._number).is_file():
                self._next_file()  # this one may now end in half a line
            raise
        while len(self._sizes) > 1 and sum(self._sizes) > self._max_bytes:
            self._path(self._number - len(self._sizes) + 1).unlink(missing_ok=True)
            self._sizes.popleft()

    def flush(self) -> None:
        pass

    def _next_file(self) -> None:
        self._number += 1
        self._sizes.append(0)

    def _path(self, number: int) -> Path:
        return self._folder / f"{self._writer}-{number:06}.jsonl"


class Topic:
    def __init__(self, servers: str, topic: str, client: dict[str, Any], on_loss: Callable[[int], None]) -> None:
        from confluent_kafka import Producer

        self._topic = topic
        self._on_loss = on_loss
        defaults = {
            "client.id": "flink-trace",
            "compression.type": "gzip",
            "message.timeout.ms": 30_000,
            "queue.buffering.max.kbytes": 32_768,
        }
        self._producer = Producer({**defaults, **client, "bootstrap.servers": servers})

    def write(self, lines: bytes, count: int) -> None:
        self._producer.produce(self._topic, lines, on_delivery=lambda error, _: self._on_loss(count if error else 0))

    def flush(self) -> None:
        self._producer.flush(10)
