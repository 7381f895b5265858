"""What a burst of heavy requests costs a server of 50,000 flows, and how long `/healthz` takes meanwhile (Linux only).

The estate is that of `questions`, and every flow repeats each ten seconds. The server's CPU time is given less what it
uses for those repeats and for the health checks, which is measured first.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from benchmarks.questions import BusyStore, estate
from demo.local.process import free_port
from kafka_lineage import clock
from kafka_lineage.garbage import collect_seldom
from kafka_lineage.settings import Settings
from kafka_lineage.times import format_time
from lineage_api.web.server import run_server
from lineage_api.web.service import Service
from testbed.openlineage import event
from testbed.pipeline import cpu_seconds

HEAVY = ("overview", "graph")
BURST = 100


class Round(NamedTuple):
    statuses: Counter[int]
    seconds: float
    cpu_seconds: float
    slowest_health: float
    slowest_refusal: float


class Clients:
    def __init__(self, port: int, pid: int) -> None:
        self._port, self._pid = port, pid
        self.background = 0.0
        """The share of a core that the server uses with no question."""

    async def request(self, path: str, body: bytes = b"") -> tuple[int, float]:
        """The status, and the seconds until all has come. An HTTP library would cost more than the server does."""
        started = time.perf_counter()
        reader, writer = await asyncio.open_connection("127.0.0.1", self._port, limit=2**20)
        head = f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
        writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        status = int((await reader.readline()).split()[1])
        while await reader.read(2**20):
            pass
        writer.close()
        return status, time.perf_counter() - started

    async def wait_for_server(self) -> None:
        for _ in range(1500):
            with suppress(ConnectionRefusedError):
                await self.request("/readyz")
                return
            await asyncio.sleep(0.2)
        raise SystemExit("The server did not start")

    async def round(self, paths: Sequence[str], body: bytes = b"", at_least: float = 0) -> Round:
        started, cpu = time.perf_counter(), cpu_seconds(self._pid)
        replies = asyncio.gather(*(self.request(f"/api/v1/{path}", body) for path in paths))
        health = [0.0]
        while not replies.done() or time.perf_counter() < started + at_least:
            status, seconds = await self.request("/healthz")
            assert status == 200
            health.append(seconds)
            await asyncio.sleep(0.05)
        seconds = time.perf_counter() - started
        worked = cpu_seconds(self._pid) - cpu - self.background * seconds
        refusals = [took for status, took in replies.result() if status == 503]
        statuses = Counter(status for status, _ in replies.result())
        return Round(statuses, seconds, worked, max(health), max(refusals, default=0))


def large_batch(events: int) -> bytes:
    """Each event names 18,000 datasets, in 1.3 MB."""
    tables = [[f"table{number}-{each}" for each in range(18_000)] for number in range(events)]
    batch = [event(inputs=own[::2], outputs=own[1::2], job=own[0], run=1 + n) for n, own in enumerate(tables)]
    return json.dumps([each | {"eventTime": format_time(clock.now())} for each in batch]).encode()


def show(name: str, result: Round, one: Round | None = None) -> None:
    cost = f"{result.cpu_seconds:.2f}" + (f", or {result.cpu_seconds / one.cpu_seconds:.1f} times one" if one else "")
    statuses = ", ".join(f"{count} of {status}" for status, count in sorted(result.statuses.items()))
    statuses += f" within {result.slowest_refusal:.2f} s" if result.slowest_refusal else ""
    print(f"| {name} | {statuses} | {result.seconds:.1f} | {cost} | {result.slowest_health:.2f} s |", flush=True)


async def measure(clients: Clients, events: int) -> None:
    await clients.wait_for_server()
    idle = await clients.round([], at_least=2)
    clients.background = idle.cpu_seconds / idle.seconds
    print("| At once | Replies | Seconds | CPU-seconds | Slowest `/healthz` |\n|---|---|--:|--:|--:|")
    for path in HEAVY:
        one = min([await clients.round([path]) for _ in range(2)], key=lambda each: each.cpu_seconds)
        burst = await clients.round([path] * BURST)
        show(f"{BURST} of `{path}`", burst, one)
        if burst.statuses != {200: BURST}:
            raise SystemExit("Not every equal question was answered")
    show(f"{BURST} different overviews", await clients.round([f"overview?at={n}h" for n in range(BURST)]))
    body = large_batch(events)
    show(f"An OpenLineage batch of {len(body) / 2**20:.0f} MB", await clients.round(["lineage/batch"], body))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the flows")
    parser.add_argument("--serve", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    topics, events = (1000, 1) if options.quick else (10_000, 12)
    if options.serve:
        collect_seldom()
        run_server(Service(BusyStore(estate(topics, clock.now())), Settings.load(port=options.serve)))
        return
    port = free_port()
    command = [sys.executable, "-m", "benchmarks.overload", *sys.argv[1:], "--serve", str(port)]
    with subprocess.Popen(command) as server:
        try:
            asyncio.run(measure(Clients(port, server.pid), events))
        finally:
            server.kill()


if __name__ == "__main__":
    main()
