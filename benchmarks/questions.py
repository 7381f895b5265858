"""How fast the server answers on a large estate with a year of history, while events keep arriving.

Each flow repeats every ten seconds, as the forwarder sends it. In the second round a new client also appears every five
seconds, so that the graph is patched in the background. Times are taken over HTTP, beside `/healthz`, which does
nothing. CPU times are of the question alone, and so hold on a busy machine too.
"""

import argparse
import asyncio
import itertools
import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

import httpx
import msgspec

from demo.local.process import free_port
from kafka_lineage import clock
from kafka_lineage.facts import Action, Activity, ActivityDelta, ActivityKey, FactSet, History
from kafka_lineage.facts.history import HOURS_KEPT, MINUTES_KEPT
from kafka_lineage.garbage import collect_seldom
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.settings import Settings
from kafka_lineage.stores.memory import MemoryStore
from kafka_lineage.times import DAY
from lineage_api.web.server import run_server
from lineage_api.web.service import Service
from testbed.pipeline import memory

CLUSTER = "bench"
READS, WRITES = 7, 3
FOLD_SECONDS, NEWCOMER_SECONDS = 10, 5
HITS = 1000
KINDS = ("search", "focused graph", "impact")


def topic(number: int) -> str:
    return f"team{number % 200}.events.t{number}"


def estate(topics: int, now: int) -> FactSet:
    """Half as many applications as topics. Each reads seven topics and writes three later ones."""
    rng = random.Random(1)

    def year(steady: bool = False) -> History:
        sizes = (MINUTES_KEPT, HOURS_KEPT, 365)
        return History(now - 365 * DAY, now, *((1 << n) - 1 if steady else rng.getrandbits(n) | 1 for n in sizes))

    facts = FactSet(
        Activity(ActivityKey(CLUSTER, "", "", Action.FEED, "confluent", shows), year(steady=True))
        for shows in ("reads", "writes")
    )
    for number in range(topics // 2):
        cut = min(max(2 * number, READS), topics - WRITES)
        reads = [cut - 1, *rng.sample(range(cut - 1), READS - 1)]
        writes = [cut, *rng.sample(range(cut + 1, topics), WRITES - 1)]
        consumer = f"consumer-app{number}-#"
        uses = [(consumer, Action.READ, topic(each)) for each in reads]
        uses += [("producer-#", Action.WRITE, topic(each)) for each in writes]
        for normalised_id, action, resource in [*uses, (consumer, Action.MEMBER, f"app{number}")]:
            instances = {(normalised_id.replace("#", str(each)), f"192.0.2.{each}"): now for each in (1, 2, 3)}
            key = ActivityKey(CLUSTER, f"User:app{number}", normalised_id, action, resource)
            facts.add(Activity(key, year(), instances, {"audit-0": (0, 10**7)}))
    return facts


class BusyStore(MemoryStore):
    """New clients start to appear once the topic `t0` has an owner, which is how the other process asks for them."""

    async def start(self) -> None:
        self._feeding = asyncio.create_task(self._feed())

    async def _feed(self) -> None:
        flows = self.facts.activities(Action.READ, Action.WRITE, Action.MEMBER)
        feeds, repeats = self.facts.activities(Action.FEED), itertools.cycle(flows)
        ticks_a_second = 50
        started = time.monotonic()
        for tick in itertools.count(1):
            now = clock.now()
            for fact in (*feeds, *itertools.islice(repeats, len(flows) // FOLD_SECONDS // ticks_a_second)):
                instances = dict.fromkeys(fact.instances, now)
                self.facts.add(ActivityDelta(fact.key, History(now, now), instances, {"audit-0": [tick]}))
            if tick % (NEWCOMER_SECONDS * ticks_a_second) == 0 and self.facts.statements("labels"):
                key = ActivityKey(CLUSTER, f"User:new{tick}", "newcomer", Action.READ, topic(1))
                self.facts.add(ActivityDelta(key, History(now, now)))
            await asyncio.sleep(max(0.001, started + tick / ticks_a_second - time.monotonic()))


def subjects(topics: int, count: int) -> Iterator[tuple[str, str]]:
    """A text to search for, and a node to start from."""
    rng = random.Random(2)
    for _ in range(count):
        number = rng.randrange(topics)
        texts = (f"t{number}", f"team{number % 200}.ev", f"app{number // 2}", "events")
        yield rng.choice(texts), f"topic:{topic(number)}"


def p95(seconds: list[float]) -> float:
    return 1000 * statistics.quantiles(seconds, n=20)[-1]


def timed(work: Callable[..., object], *arguments: object, clock: Callable[[], float] = time.perf_counter) -> float:
    started = clock()
    work(*arguments)
    return clock() - started


def serve(topics: int, port: int, count: int) -> None:
    collect_seldom()
    facts = estate(topics, clock.now())
    started = time.process_time()
    lineage = Lineage(facts)
    found = {"build": time.process_time() - started}
    scope = QueryScope(now=clock.now(), live=True)
    questions = (
        lambda text, _: msgspec.json.encode(lineage.search(scope, text)),
        lambda _, node: msgspec.json.encode(lineage.graph(scope, [node], depth=2, limit=HITS)),
        lambda _, node: msgspec.json.encode(lineage.impact(scope, node, limit=HITS)),
    )
    for kind, question in zip(KINDS, questions, strict=True):
        found[kind] = p95([timed(question, *each, clock=time.process_time) for each in subjects(topics, count)])
    lineage = questions = None
    print(json.dumps(found), flush=True)
    run_server(Service(BusyStore(facts), Settings.load(port=port)))


def ask(client: httpx.Client, topics: int, count: int) -> dict[str, float]:
    times: dict[str, list[float]] = {kind: [] for kind in (*KINDS, "nothing")}
    uncut = []
    for text, node in subjects(topics, count):
        paths = (
            f"/api/v1/nodes?q={text}",
            f"/api/v1/graph?focus={node}&depth=2&limit={HITS}",
            f"/api/v1/impact?node={node}&limit={HITS}",
            "/healthz",
        )
        for (kind, seconds), path in zip(times.items(), paths, strict=True):
            started = time.perf_counter()
            reply = client.get(path).raise_for_status()
            seconds.append(time.perf_counter() - started)
            if kind == "impact" and not reply.json()["omitted"]:
                uncut.append(seconds[-1])
            time.sleep(0.02)
    if len(uncut) > 1:
        times[f"impact with at most {HITS:,} hits in all"] = uncut
    return {kind: p95(seconds) for kind, seconds in times.items()}


def measure(topics: int, count: int) -> dict[str, float]:
    port = free_port()
    command = [sys.executable, "-m", "benchmarks.questions", "--serve", str(topics), str(port), str(count)]
    transport = httpx.HTTPTransport(retries=12)
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, transport=transport) as client,
    ):
        try:
            alone = json.loads(server.stdout.readline())
            client.get("/readyz").raise_for_status()
            ask(client, topics, 2)
            steady = ask(client, topics, count)
            client.put(f"/api/v1/nodes/topic:{topic(0)}/labels", json={"owner": "bench"}).raise_for_status()
            changing = ask(client, topics, count)
            peak = memory(server.pid, "VmHWM")
        finally:
            server.terminate()
    return {
        **{f"{kind}, p95 CPU ms": alone[kind] for kind in KINDS},
        **{f"{kind}, p95 ms with repeats": steady[kind] for kind in steady},
        **{f"{kind}, p95 ms with new clients too": changing[kind] for kind in changing},
        "graph build, CPU ms": 1000 * alone["build"],
        "peak memory, MB": peak,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--serve", nargs=3, type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve(*options.serve)
        return
    topics, count = (2000, 20) if options.quick else (10_000, 100)
    small, large = measure(topics // 10, count), measure(topics, count)
    print(f"| | {topics // 2:,} edges | {topics * 5:,} edges | Growth for 10 times the size |\n|---|--:|--:|--:|")
    for name in large:
        print(f"| {name} | {small[name]:,.1f} | {large[name]:,.1f} | {large[name] / small[name]:.1f} |")


if __name__ == "__main__":
    main()
