"""How long questions take in a store of 5,000,000 trace events, beside the same questions in a small one.

The trace is of a job that parses, filters, and sums each key's records in windows of 25. Lines go in by the path that a
server uses, and each timing includes opening the database and writing the answer as JSON.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from sqlite3 import Connection

import msgspec

from kafka_lineage.errors import BadQuestion
from kafka_lineage.traces import questions, walks
from kafka_lineage.traces.database import snapshot
from kafka_lineage.traces.feeds import LINES_AT_ONCE
from kafka_lineage.traces.lines import parse_line
from kafka_lineage.traces.questions import Search
from kafka_lineage.traces.store import TraceStore

START = 1_767_600_000_000
WINDOW = 25
KEYS = 200
SMALL = 50_000
TRIALS = 50
Question = Callable[[Connection], object]


def trace(sources: list[str], sinks: list[str]) -> Iterator[bytes]:
    """Notes some ids in the two lists. Each operator has ids of its own, as with a real writer."""
    chance, ticks = random.Random(0), count()
    yield b'{"v":1,"kind":"job","run":"r","name":"sums","time":%d}' % START
    windows: dict[str, tuple[int, list[str]]] = {}

    def event(kind: str, op: int, parents: list[str], **parts: object) -> tuple[str, bytes]:
        tick = next(ticks)
        own = f"{op << 56 | tick:016x}"
        line = {"v": 1, "kind": kind, "run": "r", "op": str(op), "id": own, "time": START + tick // 10}
        return own, msgspec.json.encode(line | {"parents": parents} | parts)

    for number in count():
        key = f"card-{chance.randrange(KEYS)}"
        value = {"id": f"pay-{number}", "card": key, "amount": chance.randrange(10_000)}
        source = event("source", 1, [], value=value)
        parsed = event("record", 2, [source[0]], value=value, nanos=2000)
        kept = event("record", 3, [parsed[0]], value=value, nanos=500)
        size, before = windows.get(key, (0, []))
        state = event("state", 4, [kept[0], *before], key=key, state="window-contents", value=size + 1, nanos=9000)
        yield from (source[1], parsed[1], kept[1], state[1])
        windows[key] = (size + 1, [state[0]])
        if size + 1 == WINDOW:
            del windows[key]
            result = event("record", 4, [state[0]], key=key, value=WINDOW, window={"number": number})
            sink = event("sink", 5, [result[0]], value=WINDOW)
            yield from (result[1], sink[1])
            sinks.append(sink[0])
        if size == 0:
            sources.append(source[0])


def measure(size: int, folder: Path) -> dict[str, tuple[float, float]]:
    store, sources, sinks = TraceStore(folder / f"{size}.sqlite"), list[str](), list[str]()
    lines, spent = islice(trace(sources, sinks), size + 1), 0.0
    while part := list(islice(lines, LINES_AT_ONCE)):
        began = time.process_time()
        store.add(map(parse_line, part))
        spent += time.process_time() - began
    store.close()
    room = store.path.stat().st_size / size
    print(f"{size:,} events: indexed at {size / spent:,.0f} per CPU-second, {room:.0f} bytes each")
    pick = random.Random(1).choice

    def backward(database: Connection) -> object:
        walk = walks.walk(database, pick(sinks[:-1]), "backward", False, 1000)
        if len(walk["ends"]) != WINDOW or not walk["complete"]:
            raise SystemExit("a walk missed a source")
        return walk

    asked: dict[str, Question] = {
        f"Walk back to {WINDOW} sources ({4 * WINDOW + 2} events)": backward,
        "Walk forward to the sink": lambda database: walks.walk(
            database, pick(sources[:-KEYS]), "forward", False, 1000
        ),
        "A key's last 100 states": lambda database: questions.key_state(
            database, Search(job="sums", key=f"card-{pick(range(KEYS))}", kinds=("state",))
        ),
        "Hot keys": lambda database: questions.hot_keys(database, "sums", None, None, 20),
    }
    times = {name: timed(store.path, question, TRIALS) for name, question in asked.items()}
    scan = timed(store.path, lambda database: questions.search(database, Search(job="sums", value="absent")), 2)
    return times | {"Search by value, through every event": scan}


def timed(path: Path, question: Question, trials: int) -> tuple[float, float]:
    times = []
    for _ in range(trials):
        began = time.perf_counter()
        # A search that gives up counts with the time that it was allowed.
        with suppress(BadQuestion), snapshot(path) as database:
            msgspec.json.encode(question(database))
        times.append((time.perf_counter() - began) * 1000)
    return statistics.median(times), max(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    size = 250_000 if parser.parse_args().quick else 5_000_000
    with tempfile.TemporaryDirectory() as folder:
        small, large = measure(SMALL, Path(folder)), measure(size, Path(folder))
    print(f"\n| Question | Median ms, {size:,} | Slowest | Median ms, {SMALL:,} | Ratio |\n|---|--:|--:|--:|--:|")
    for name, (median, slowest) in large.items():
        print(f"| {name} | {median:.1f} | {slowest:.1f} | {small[name][0]:.1f} | {median / small[name][0]:.1f} |")


if __name__ == "__main__":
    main()
