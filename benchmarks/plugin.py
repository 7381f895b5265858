"""The audit plugin's cost: produce and fetch through it, beside plain StandardAuthorizer (Linux only).

The cost is per request, so the load is the worst for it: one small record to a request, as fast as four connections are
answered. Two JVMs differ by more than the plugin costs, so one broker serves both sides, and the client id decides
whether a request passes through the plugin. The sides take short turns, in pairs of random order. Intervals come from
the spread between batches of pairs. The plugin's own threads run during both sides' turns, so their CPU is given apart.
"""

import argparse
import contextlib
import math
import os
import random
import re
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from confluent_kafka import TopicPartition
from confluent_kafka.admin import OffsetSpec

from benchmarks.round_trips import TOPIC, Request, exchange, fetch, produce
from demo.local.broker import Broker
from demo.local.process import LOOPBACK, wait_for
from demo.rights import create_acls
from demo.scenario import Grant
from testbed.audit import AuditFeed

AUTHORIZER = Path(__file__).with_name("plugin_broker") / "SwitchingAuthorizer.java"
# The client ids that it knows. They are of one length, so that requests are too.
PLAIN, PLAIN_AGAIN, AUDITED = "plain", "again", "audit"
KINDS = {"Produce": produce, "Fetch": fetch}
CONNECTIONS = 4
TURN_REQUESTS = 100
BATCHES = 30
STUDENTS_T = 2.045  # for 95%, with 30 batches
# As Linux shortens them. The broker has no producer of its own.
PLUGIN_THREADS = ("lineage-audit-p", "kafka-producer-")


@dataclass
class Turns:
    """One side's share of a batch."""

    latencies: list[float] = field(default_factory=list)
    seconds: float = 0
    cpu_seconds: float = 0


Batch = tuple[Turns, Turns]
MEASURES: dict[str, Callable[[Turns], float]] = {
    "requests a second": lambda turns: len(turns.latencies) / turns.seconds,
    "99th-percentile latency, µs": lambda turns: sorted(turns.latencies)[len(turns.latencies) * 99 // 100] * 1e6,
    "broker CPU for each request, µs": lambda turns: turns.cpu_seconds / len(turns.latencies) * 1e6,
}


class SwitchingBroker(Broker):
    def _spawn(self, command: list[str]) -> None:
        at, classes = command.index("-cp") + 1, self.folder / "classes"
        subprocess.run(["javac", "-proc:none", "-cp", command[at], "-d", classes, AUTHORIZER], check=True)
        command[at] += f"{os.pathsep}{classes}"
        super()._spawn(command)


class Load:
    def __init__(self, broker: Broker, connections: Sequence[socket.socket], compared: str) -> None:
        self.broker, self.connections, self.sides = broker, connections, (PLAIN, compared)
        self.audited_requests = 0
        self._chance = random.Random(0)
        # What clock_getcpuclockid gives. /proc counts in hundredths of a second, which is longer than a turn.
        self._cpu_clock = ~broker.process.pid << 3 | 2

    def cpu_seconds(self) -> float:
        return time.clock_gettime(self._cpu_clock)

    def plugin_cpu_seconds(self) -> float:
        nanos = 0
        for thread in Path(f"/proc/{self.broker.process.pid}/task").iterdir():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                if (thread / "comm").read_text().startswith(PLUGIN_THREADS):
                    nanos += int((thread / "schedstat").read_text().split()[0])
        return nanos / 1e9

    def batch(self, kind: Callable[[str], Request], seconds: float) -> Batch:
        batch, end = (Turns(), Turns()), time.monotonic() + seconds
        pair = list(zip(map(kind, self.sides), batch, strict=True))
        while time.monotonic() < end:
            self._chance.shuffle(pair)
            for request, turns in pair:
                cpu, began = self.cpu_seconds(), time.perf_counter()
                latencies = exchange(self.connections, request, TURN_REQUESTS)
                turns.seconds += time.perf_counter() - began
                turns.cpu_seconds += self.cpu_seconds() - cpu
                turns.latencies += latencies
        if AUDITED in self.sides:
            self.audited_requests += len(batch[1].latencies)
        return batch

    def authorize_calls(self) -> list[tuple[int, int]]:
        """For each side, the nanoseconds and bytes of a call, since this was last asked."""
        exchange(self.connections, produce("report"), 1)
        found = re.findall(r"^authorize (\w+) (\d+) (\d+)$", self.broker.output(), re.MULTILINE)
        newest = {side: (int(nanos), int(size)) for side, nanos, size in found}
        return [newest[side] for side in self.sides]


@contextlib.contextmanager
def ready_load(compared: str) -> Iterator[Load]:
    with contextlib.ExitStack() as opened:
        broker = SwitchingBroker(
            folder=Path(opened.enter_context(tempfile.TemporaryDirectory())),
            plugin=True,
            heap="1g",
            java_options=("-Xms1g", "-XX:+UseG1GC", "-XX:+AlwaysPreTouch"),
            properties={"authorizer.class.name": "io.kafkalineage.audit.SwitchingAuthorizer"},
        )
        admin, place = opened.enter_context(broker).admin(), TopicPartition(TOPIC, 0)
        create_acls(admin, [Grant("ANONYMOUS", "ALL", "TOPIC", TOPIC)])
        broker.create_topics(TOPIC)
        wait_for(lambda: not admin.list_offsets({place: OffsetSpec.latest()})[place].exception(), "the topic's leader")
        with AuditFeed(broker):  # waits until the plugin is at work
            pass
        address = (LOOPBACK, broker.port)
        connections = [opened.enter_context(socket.create_connection(address)) for _ in range(CONNECTIONS)]
        for connection in connections:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield Load(broker, connections, compared)


def logged_requests(feed: AuditFeed) -> int:
    found = [event["data"] for event in feed.events() if event["data"].get("request", {}).get("client_id") == AUDITED]
    return sum(data.get("folded", {"count": 1})["count"] for data in found)


def comparison(batches: Sequence[Batch], measure: Callable[[Turns], float]) -> str:
    sides = [[math.log(measure(turns)) for turns in side] for side in zip(*batches, strict=True)]
    changes = [compared - plain for plain, compared in zip(*sides, strict=True)]
    mean, margin = statistics.mean(changes), STUDENTS_T * statistics.stdev(changes) / math.sqrt(BATCHES)
    low, middle, high = (f"{math.expm1(mean + by):+.1%}" for by in (-margin, 0, margin))
    return " | ".join([*(f"{math.exp(statistics.mean(side)):,.1f}" for side in sides), middle, f"{low} to {high}"])


def measure(load: Load, name: str, warm_seconds: float, seconds: float) -> tuple[list[str], str]:
    """Rows for each of the two tables."""
    load.batch(KINDS[name], warm_seconds)
    load.authorize_calls()
    cpu, plugin_cpu = load.cpu_seconds(), load.plugin_cpu_seconds()
    batches = [load.batch(KINDS[name], seconds / BATCHES) for _ in range(BATCHES)]
    cpu, plugin_cpu = load.cpu_seconds() - cpu, load.plugin_cpu_seconds() - plugin_cpu
    (plain_nanos, plain_bytes), (nanos, size) = load.authorize_calls()
    requests = sum(len(turns.latencies) for batch in batches for turns in batch)
    share = (nanos - plain_nanos) / 1e9 / (cpu / requests)
    return [f"| {name}: {title} | {comparison(batches, of)} |" for title, of in MEASURES.items()], (
        f"| {name} | {requests // TURN_REQUESTS // 2:,} | {plain_nanos:,} ns, {plain_bytes:,} B"
        f" | {nanos:,} ns, {size:,} B | {share:.1%} | {plugin_cpu / cpu:.2%} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--control", action="store_true", help="compare StandardAuthorizer with itself")
    options = parser.parse_args()
    warm_seconds, seconds = (2, 6) if options.quick else (25, 75)
    with ready_load(PLAIN_AGAIN if options.control else AUDITED) as load:
        results = [measure(load, name, warm_seconds, seconds) for name in KINDS]
        with AuditFeed(load.broker) as feed:
            wait_for(lambda: logged_requests(feed) == load.audited_requests, "the log to count each request", 60)

    compared = "StandardAuthorizer again" if options.control else "With the plugin"
    print(f"| Measure | StandardAuthorizer | {compared} | Change | 95% interval |\n|---|--:|--:|--:|--:|")
    print(*(row for rows, _ in results for row in rows), sep="\n")
    print(
        f"\n| Request | Pairs of turns | One call of StandardAuthorizer | {compared}"
        " | The difference, of the broker's CPU | The plugin's threads, of the broker's CPU |"
    )
    print("|---|--:|--:|--:|--:|--:|", *(row for _, row in results), sep="\n")


if __name__ == "__main__":
    main()
