"""How soon a server shows a new client at any size, while 200 OpenLineage runs a second are posted to it.

The server keeps its facts in memory, and is handed a new client's as the changelog would hand them. The clock stops
when `impact`, asked twenty times a second, lists the client. Questions are timed over HTTP, once the runs have stopped.
"""

import argparse
import asyncio
import itertools
import random
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable

import httpx
import msgspec

from demo.local.process import LOOPBACK, free_port
from kafka_lineage import clock
from kafka_lineage.facts import FactSet
from kafka_lineage.settings import Settings
from kafka_lineage.stores.memory import MemoryStore
from kafka_lineage.times import DAY
from lineage_api.web.server import run_server
from lineage_api.web.service import Service
from testbed.large_estate import JOBS, acls, estate, feeds, newcomer, run, topic
from testbed.openlineage import facts_from
from testbed.pipeline import cpu_seconds, memory

RUNS_A_SECOND, BATCHES_A_SECOND = 200, 10
EARLIER_RUNS = 10
CLIENTS, QUESTIONS = 10, 40
HEAVY = ("overview", "diff?from=1h&limit=1000", "graph?limit=1000", "graph", "graph?limit=1000&include=permitted")


class ToldStore(MemoryStore):
    """Each number on standard input brings a new client."""

    async def start(self) -> None:
        def tell() -> None:
            self.facts.add_all([*feeds(clock.now()), *newcomer(int(sys.stdin.readline()), clock.now())])

        asyncio.get_running_loop().add_reader(sys.stdin, tell)


def serve(flows: int, port: int) -> None:
    now = clock.now()
    facts = FactSet(itertools.chain(estate(flows, now), acls(flows, now)))
    for number in range(EARLIER_RUNS * JOBS):
        facts.add_all(facts_from(run(number, now - DAY + 1000 * number)))
    run_server(Service(ToldStore(facts), Settings.load(port=port)))


class Runs(threading.Thread):
    """Posts runs at a steady rate, and counts those that were accepted."""

    def __init__(self, url: str) -> None:
        super().__init__(daemon=True)
        self.url, self.accepted, self.is_wanted = url, 0, True

    def run(self) -> None:
        started = time.monotonic()
        with httpx.Client(base_url=self.url, timeout=60, headers={"Content-Type": "application/json"}) as client:
            while self.is_wanted:
                time.sleep(1 / BATCHES_A_SECOND)
                due = range(self.accepted, int((time.monotonic() - started) * RUNS_A_SECOND))
                events = [event for number in due for event in run(EARLIER_RUNS * JOBS + number, clock.now())]
                client.post("/api/v1/lineage/batch", content=msgspec.json.encode(events)).raise_for_status()
                self.accepted = due.stop


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def until_shown(server: subprocess.Popen[str], client: httpx.Client, number: int) -> None:
    print(number, file=server.stdin, flush=True)
    asked = {"node": f"topic:{topic(number)}", "depth": 1}
    while f"newcomer{number}x" not in client.get("/api/v1/impact", params=asked).text:
        time.sleep(0.05)


def is_ready(client: httpx.Client) -> bool:
    try:
        return client.get("/readyz").is_success
    except httpx.TransportError:
        return False


def measure(flows: int, server: subprocess.Popen[str], client: httpx.Client) -> None:
    chance, topics = random.Random(2), flows // 5
    while not is_ready(client):
        if server.poll() is not None:
            sys.exit("The server did not start.")
        time.sleep(0.2)
    print(f"\n{flows:,} flows: ready in {memory(server.pid):,.0f} MB", flush=True)
    runs, began, worked = Runs(str(client.base_url)), time.monotonic(), cpu_seconds(server.pid)
    runs.start()
    delays = []
    for number in range(CLIENTS):
        time.sleep(chance.uniform(0.5, 1.5))
        delays.append(timed(lambda number=number: until_shown(server, client, number)))
    took, worked = time.monotonic() - began, cpu_seconds(server.pid) - worked
    print(f"  {runs.accepted / took:.0f} runs a second, in {worked / took:.0%} of a core")
    print(f"  a new client: median {statistics.median(delays):.2f} s, slowest {max(delays):.2f} s")
    runs.is_wanted = False
    runs.join()
    time.sleep(1)

    def ask(path: str, **asked: str | int) -> float:
        return timed(lambda: client.get(f"/api/v1/{path}", params=asked).raise_for_status())

    questions = {
        "search": lambda n: ask("nodes", q=chance.choice([f"t{n}", f"team{n // 100}.ev", f"app{n // 5}", "events"])),
        "focused graph": lambda n: ask("graph", focus=f"topic:{topic(n)}", depth=2, limit=1000),
        "bounded impact": lambda n: ask("impact", node=f"topic:{topic(n)}", depth=3, limit=1000),
    }
    for name, question in questions.items():
        times = [1000 * question(chance.randrange(topics)) for _ in range(QUESTIONS)]
        p95 = statistics.quantiles(times, n=20)[-1]
        print(f"  {name}: median {statistics.median(times):.0f} ms, 95th percentile {p95:.0f} ms")
    print(f"  peak so far: {memory(server.pid, 'VmHWM'):,.0f} MB", flush=True)
    for path in HEAVY:
        started = time.perf_counter()
        status = client.get(f"/api/v1/{path}").status_code
        took = time.perf_counter() - started
        print(f"  {path}: {status} in {took:.1f} s, peak {memory(server.pid, 'VmHWM'):,.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only 5,000 flows")
    parser.add_argument("--flows", type=int, nargs="+", default=[5_000, 50_000, 500_000])
    parser.add_argument("--serve", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve(options.flows[0], options.serve)
        return
    for flows in options.flows[: 1 if options.quick else None]:
        port = free_port()
        command = [sys.executable, "-m", "benchmarks.news", "--flows", str(flows), "--serve", str(port)]
        with (
            subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as server,
            httpx.Client(base_url=f"http://{LOOPBACK}:{port}", timeout=120) as client,
        ):
            try:
                measure(flows, server, client)
            finally:
                server.kill()


if __name__ == "__main__":
    main()
