"""Kafka requests that are encoded once, so that sending them takes little of the machine and each can be timed."""

import select
import socket
import struct
import time
from collections.abc import Sequence
from typing import NamedTuple

from aiokafka.record.default_records import DefaultRecordBatchBuilder

TOPIC = "load"
RECORD_BYTES = 100


class Request(NamedTuple):
    frame: bytes
    error_at: int
    """Where the reply has the partition's error code."""


def produce(client_id: str) -> Request:
    batch = _batch()
    body = struct.pack(">hhi", -1, 1, 30_000) + _partition() + struct.pack(">i", len(batch)) + batch
    return _request(0, 7, client_id, body, 0)


def fetch(client_id: str) -> Request:
    """For the topic's first record."""
    size = len(_batch())
    body = struct.pack(">iiiib", -1, 500, 1, size, 0) + _partition() + struct.pack(">qi", 0, size)
    return _request(1, 4, client_id, body, 4)


def exchange(connections: Sequence[socket.socket], request: Request, count: int) -> list[float]:
    """Sends it `count` times, on each connection as soon as that has been answered. Returns each one's seconds."""
    latencies, asked = [], {}
    for connection in connections[:count]:
        asked[connection] = time.perf_counter()
        connection.sendall(request.frame)
    while asked:
        ready, _, _ = select.select(asked, (), (), 60)
        if not ready:
            raise SystemExit("The broker did not answer in 60 s.")
        for connection in ready:
            reply = connection.recv(4, socket.MSG_WAITALL)
            reply += connection.recv(int.from_bytes(reply), socket.MSG_WAITALL)
            now = time.perf_counter()
            if (error := reply[request.error_at : request.error_at + 2]) != b"\0\0":
                raise SystemExit(f"The broker answered with error {error.hex()}.")
            latencies.append(now - asked.pop(connection))
            if len(latencies) + len(asked) < count:
                asked[connection] = now
                connection.sendall(request.frame)
    return latencies


def _text(value: str) -> bytes:
    return struct.pack(">h", len(value)) + value.encode()


def _partition() -> bytes:
    return struct.pack(">i", 1) + _text(TOPIC) + struct.pack(">ii", 1, 0)


def _batch() -> bytes:
    builder = DefaultRecordBatchBuilder(2, 0, False, -1, -1, -1, 1 << 20)
    builder.append(0, None, None, b"x" * RECORD_BYTES, [])
    return bytes(builder.build())


def _request(api: int, version: int, client_id: str, body: bytes, bytes_before_topics: int) -> Request:
    message = struct.pack(">hhi", api, version, 1) + _text(client_id) + body
    return Request(struct.pack(">i", len(message)) + message, 8 + bytes_before_topics + 4 + len(_text(TOPIC)) + 8)
