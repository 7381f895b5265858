"""The audit plugin's cost: produce and fetch on a broker with it, beside plain StandardAuthorizer (Linux only).

The cost is per request, so the load is the worst for it: 1 kB requests, sent as fast as four connections are answered.
Both brokers are warmed, then take turns. JVMs differ by chance, so the pair is started anew several times.
"""

import argparse
import contextlib
import selectors
import socket
import statistics
import struct
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from aiokafka.record.default_records import DefaultRecordBatchBuilder
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec

from demo.local.broker import Broker
from demo.local.process import LOOPBACK, wait_for
from demo.rights import create_acls
from demo.scenario import Grant
from tests.support.audit import AuditFeed
from tests.support.pipeline import cpu_seconds

TOPIC = "load"
CONNECTIONS = 4
CLIENT_ID = "load-generator"
TURN_SECONDS = 0.5


class Request(NamedTuple):
    """Encoded once, so that the generator takes little of the machine and each round trip can be timed."""

    frame: bytes
    error_at: int
    """Where the reply has the partition's error code."""


class Turn(NamedTuple):
    requests: int
    per_second: float
    p99_ms: float
    cpu_microseconds: float


def text(value: str) -> bytes:
    return struct.pack(">h", len(value)) + value.encode()


def request(api: int, version: int, body: bytes, bytes_before_topics: int) -> Request:
    message = struct.pack(">hhi", api, version, 1) + text(CLIENT_ID) + body
    return Request(struct.pack(">i", len(message)) + message, 8 + bytes_before_topics + 4 + len(text(TOPIC)) + 8)


def requests() -> dict[str, Request]:
    builder = DefaultRecordBatchBuilder(2, 0, False, -1, -1, -1, 1 << 20)
    builder.append(0, None, None, b"x" * 1000, [])
    batch = bytes(builder.build())
    partition = struct.pack(">i", 1) + text(TOPIC) + struct.pack(">ii", 1, 0)
    produce = struct.pack(">hhi", -1, 1, 30_000) + partition + struct.pack(">i", len(batch)) + batch
    fetch = struct.pack(">iiiib", -1, 500, 1, len(batch), 0) + partition + struct.pack(">qi", 0, len(batch))
    return {"Produce": request(0, 7, produce, 0), "Fetch": request(1, 4, fetch, 4)}


def take_turn(broker: Broker, sent: Request, seconds: float) -> Turn:
    latencies = []
    with selectors.DefaultSelector() as selector, contextlib.ExitStack() as opened:
        asked = {}
        for _ in range(CONNECTIONS):
            connection = opened.enter_context(socket.create_connection((LOOPBACK, broker.port)))
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            selector.register(connection, selectors.EVENT_READ, connection)
            asked[connection] = 0.0
        cpu, began = cpu_seconds(broker.process.pid), time.perf_counter()
        for connection in asked:
            asked[connection] = time.perf_counter()
            connection.sendall(sent.frame)
        while asked:
            for key, _ in selector.select():
                connection = key.data
                reply = connection.recv(4, socket.MSG_WAITALL)
                reply += connection.recv(int.from_bytes(reply), socket.MSG_WAITALL)
                now = time.perf_counter()
                if (error := reply[sent.error_at : sent.error_at + 2]) != b"\0\0":
                    raise SystemExit(f"The broker answered with error {error.hex()}.")
                latencies.append(now - asked.pop(connection))
                if now - began < seconds:
                    asked[connection] = now
                    connection.sendall(sent.frame)
        took, cpu = time.perf_counter() - began, cpu_seconds(broker.process.pid) - cpu
    count = len(latencies)
    return Turn(count, count / took, sorted(latencies)[count * 99 // 100] * 1e3, cpu / count * 1e6)


def audited_requests(feed: AuditFeed) -> int:
    found = [event["data"] for event in feed.events() if event["data"].get("request", {}).get("client_id") == CLIENT_ID]
    return sum(data.get("folded", {"count": 1})["count"] for data in found)


def wait_until_led(admin: AdminClient) -> None:
    place = TopicPartition(TOPIC, 0)
    wait_for(lambda: not admin.list_offsets({place: OffsetSpec.latest()})[place].exception(), "the topic's leader")


def measure_pair(folder: Path, warm_rounds: int, rounds: int) -> dict[str, list[tuple[Turn, Turn]]]:
    """For each kind of request, pairs of turns: without the plugin, and with it."""
    options = {"heap": "1g", "java_options": ("-Xms1g", "-XX:+UseG1GC"), "authorizer": True}
    with (
        Broker(folder=folder / "plain", **options) as plain,
        Broker(folder=folder / "audited", plugin=True, **options) as audited,
    ):
        for broker in (plain, audited):
            admin = broker.admin()
            create_acls(admin, [Grant("ANONYMOUS", "ALL", "TOPIC", TOPIC)])
            broker.create_topics(TOPIC)
            wait_until_led(admin)
        with AuditFeed(audited):  # waits until the plugin is at work
            pass
        turns = {kind: [] for kind in requests()}
        for number in range(warm_rounds + rounds):
            for kind, sent in requests().items():
                order = (plain, audited) if number % 2 else (audited, plain)
                taken = {broker.plugin: take_turn(broker, sent, TURN_SECONDS) for broker in order}
                turns[kind].append((taken[False], taken[True]))
        total = sum(turn.requests for pairs in turns.values() for _, turn in pairs)
        with AuditFeed(audited) as feed:
            wait_for(lambda: audited_requests(feed) == total, "the audit log to count every request", timeout=60)
    return {kind: pairs[warm_rounds:] for kind, pairs in turns.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    starts, warm_rounds, rounds = (1, 2, 4) if parser.parse_args().quick else (2, 12, 14)
    turns: dict[str, list[tuple[Turn, Turn]]] = {}
    for _ in range(starts):
        with tempfile.TemporaryDirectory() as folder:
            for kind, pairs in measure_pair(Path(folder), warm_rounds, rounds).items():
                turns.setdefault(kind, []).extend(pairs)

    print("| Measure (median) | StandardAuthorizer | With the plugin | Change, turn by turn | Its quartiles |")
    print("|---|---|---|---|---|")
    measures = {"per_second": "requests/s", "p99_ms": "p99 latency, ms", "cpu_microseconds": "broker CPU, µs/request"}
    for kind, pairs in turns.items():
        for measure, title in measures.items():
            values = [(getattr(plain, measure), getattr(audited, measure)) for plain, audited in pairs]
            low, middle, high = statistics.quantiles([audited / plain - 1 for plain, audited in values], n=4)
            medians = " | ".join(f"{statistics.median(side):,.2f}" for side in zip(*values, strict=True))
            print(f"| {kind}: {title} | {medians} | {middle:+.1%} | {low:+.1%} to {high:+.1%} |")


if __name__ == "__main__":
    main()
