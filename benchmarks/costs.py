"""What each kind of news costs beside a start, and what the costliest questions and settings cost. All in CPU time."""

import argparse
import os
import random
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from kafka_lineage.config import Config, Label
from kafka_lineage.errors import BadQuestion
from kafka_lineage.facts import Action, Activity, Fact, FactSet, History, Statement
from kafka_lineage.facts.history import MINUTES_KEPT
from kafka_lineage.garbage import collect_seldom
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.times import DAY
from testbed.large_estate import JOBS, acls, estate, newcomer, run, sink, topic, use
from testbed.openlineage import facts_from
from testbed.pipeline import memory

NOW = 20_000 * DAY
SCOPE = QueryScope(now=NOW, live=True)
TRIALS = 9
OF_CLIENTS = (
    *("A new client", "A new client with a default id", "A new flow", "An expired fact"),
    *("A client at a new address", "A client with a default id at a new address"),
)


def timed(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def start(facts: FactSet, config: Config) -> tuple[Lineage, float]:
    started = time.process_time()
    return Lineage(facts, config), time.process_time() - started


def news_costs(
    facts: FactSet, lineage: Lineage, kinds: Iterable[str] = (), first: int = 0, user: str = ""
) -> dict[str, float]:
    reads = facts.activities(Action.READ)[first:]
    named = [fact for fact in reads if fact.key.normalised_id != "rdkafka"]
    unnamed = [fact for fact in reads if fact.key.normalised_id == "rdkafka"]

    def label(n: int) -> None:
        node = lineage.details(SCOPE, f"topic:{topic(n)}")["id"]
        facts.add(Statement.of("labels", node, "labels", NOW, {"owner": "ann", "tags": [], "description": None}))

    def moved(fact: Activity) -> Fact:
        return Activity(fact.key, History(NOW, NOW), {(next(iter(fact.instances))[0], "192.0.2.9"): NOW})

    changes: dict[str, Callable[[int], object]] = {
        "A new client": lambda n: facts.add_all(newcomer(first + n, NOW, user)),
        "A new client with a default id": lambda n: facts.add_all(newcomer(first + TRIALS + n, NOW, user, "rdkafka")),
        "A new flow": lambda n: facts.add(
            use(user or "svc-app0", "producer-#", Action.WRITE, f"fresh{first + n}", NOW)
        ),
        "An OpenLineage run": lambda n: facts.add_all(facts_from(run(JOBS + n, NOW))),
        "A connector's settings": lambda n: facts.add_all(sink("sink0", NOW - 99 + n, topics=topic(n + 1))),
        "A label": label,
        "A client at a new address": lambda n: facts.add(moved(named[40 * n])),
        "A client with a default id at a new address": lambda n: facts.add(moved(unnamed[40 * n])),
        "An expired fact": lambda n: facts.discard(reads[40 * n + 1].key),
    }
    costs: dict[str, list[float]] = {kind: [] for kind in kinds or changes}
    for kind, times in costs.items():
        for number in range(TRIALS):
            changes[kind](number)
            times.append(timed(lineage.patch))
    return {kind: statistics.median(times) for kind, times in costs.items()}


def show_news(title: str, costs: dict[str, float], started: float) -> None:
    print(f"| {title}: a start | {started * 1000:,.0f} ms | 1 |")
    for kind, cost in costs.items():
        print(f"| {kind} | {cost * 1000:,.1f} ms | 1/{started / cost:,.0f} |", flush=True)


def permitted(lineage: Lineage, *focus: str) -> None:
    try:
        lineage.graph(QueryScope(now=NOW, live=True, include="permitted"), focus, depth=1, limit=1000)
    except BadQuestion:
        print("(The next is refused as too large.)")


def flickering(facts: Iterable[Fact]) -> Iterator[Fact]:
    """Each flow is seen in a random quarter of the minutes of the last week, and the feed in all."""
    chance, bits = random.Random(3), MINUTES_KEPT
    for fact in (fact for fact in facts if isinstance(fact, Activity)):
        minutes = 2**bits - 1 if fact.key.action is Action.FEED else chance.getrandbits(bits) & chance.getrandbits(bits)
        yield Activity(fact.key, History(NOW - 7 * DAY, NOW, minutes | 1, 2**169 - 1, 2**8 - 1), fact.instances)


def show_estate(flows: int) -> None:
    """First, while the process holds nothing else."""
    empty, facts = memory(os.getpid()), FactSet(estate(flows, NOW))
    stored, lineage = memory(os.getpid()), Lineage(facts)
    graph = memory(os.getpid()) - stored
    print(f"Memory: {empty:.0f} MB at first, {stored - empty:.0f} for the facts, {graph:.0f} for the graph")
    questions: dict[str, Callable[[int], object]] = {
        "Search for a topic": lambda n: lineage.search(SCOPE, f"t{n}"),
        "Search for a word in every topic's name": lambda _: lineage.search(SCOPE, "events"),
        "Focused graph, depth 2": lambda n: lineage.graph(SCOPE, [f"topic:{topic(n)}"], depth=2, limit=1000),
        "Impact, depth 3": lambda n: lineage.impact(SCOPE, f"topic:{topic(n)}", depth=3, limit=1000),
    }
    for name, question in questions.items():
        times = [timed(partial(question, number)) for number in range(0, flows // 5, flows // 100)]
        print(
            f"{name}: median {statistics.median(times) * 1000:.1f} ms, slowest {max(times) * 1000:.1f} ms", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    flows = 5_000 if parser.parse_args().quick else 50_000
    collect_seldom()
    show_estate(flows)
    facts = FactSet([*estate(flows, NOW), *acls(flows, NOW)])
    facts.add_all(facts_from(event for number in range(JOBS) for event in run(number, NOW - DAY)))
    facts.add_all(fact for n in range(100) for fact in sink(f"sink{n}", NOW - DAY, topics=topic(n)))
    lineage, started = start(facts, Config())
    print(f"| {flows:,} flows | CPU time | Of a start |\n|---|--:|--:|")
    show_news("A user each", news_costs(facts, lineage), started)
    questions = {
        "`overview`": lambda: lineage.overview(SCOPE),
        "`diff`": lambda: lineage.diff(SCOPE, "1h", limit=1000),
        "A topic's neighbours, with `permitted`": lambda: permitted(lineage, f"topic:{topic(7)}"),
        "The whole graph, with `permitted`": lambda: permitted(lineage),
    }
    for name, question in questions.items():
        print(f"| {name} | {timed(question) * 1000:,.0f} ms | |", flush=True)

    rules = tuple(Label(match=f"topic:team{n}.*", tags=(f"tag{n}",)) for n in range(100))
    lineage, started = start(facts, Config(labels=rules))
    show_news("100 tag rules", news_costs(facts, lineage, ["A new client", "An expired fact"], 500), started)

    facts = FactSet(estate(flows, NOW, "everyone"))
    lineage, started = start(facts, Config())
    show_news("One shared user", news_costs(facts, lineage, OF_CLIENTS, user="everyone"), started)

    facts = FactSet(estate(1_000, NOW))
    facts.add_all(fact for n in range(300) for fact in sink(f"sink{n}", NOW - DAY, **{"topics.regex": ".*"}))
    lineage, started = start(facts, Config())
    show_news("300 sinks that each read all of 200 topics", news_costs(facts, lineage, ["A new client"]), started)
    facts.add(use("svc-app0", "producer-#", Action.WRITE, "fresh", NOW))
    print(f"| A new topic | {timed(lineage.patch) * 1000:,.0f} ms | |")

    flickers = Lineage(FactSet(flickering(estate(1_000, NOW))))
    took = timed(lambda: flickers.diff(SCOPE, "1h", limit=1000))
    print(f"| `diff` of an hour, for each flow that has flickered for a week | {took:,.2f} ms | |")


if __name__ == "__main__":
    main()
