"""A small trace, written out by hand: orders -> positive (a filter) -> total (a window over keyed state) -> out."""

from contextlib import closing, contextmanager

import msgspec

from kafka_lineage.traces.database import snapshot
from kafka_lineage.traces.lines import parse_line
from kafka_lineage.traces.store import TraceStore

START = 1_767_614_400_000


def event_id(number):
    return f"{number:016x}"


def line(kind, run="r1", **parts):
    return {"v": 1, "kind": kind, "run": run, **parts}


def traced(kind, number, op, *parents, start=START, **parts):
    if "likely" in parts:
        parts["likely"] = list(map(event_id, parts["likely"]))
    own = {
        "id": event_id(number),
        "op": op,
        "subtask": 0,
        "time": start + number,
        "parents": list(map(event_id, parents)),
    }
    return line(kind, **own | parts)


def checkout_trace(start=START):
    names = [("orders", "source"), ("positive", "filter"), ("total", "window"), ("out", "sink")]
    window = {"window": {"start": start, "end": start + 60_000}, "key": "ann", "start": start}
    contents = {"state": "window-contents", "action": "add", **window}
    return [
        line("job", name="checkout", runtime="pyflink", time=start, sample=1.0),
        *(line("operator", op=str(op), name=name, type=kind) for op, (name, kind) in enumerate(names, 1)),
        *(line("edge", source=str(op), target=str(op + 1)) for op in (1, 2, 3)),
        traced("source", 1, "1", value={"user": "ann", "amount": 20}, start=start),
        traced("source", 2, "1", value={"user": "zoé", "amount": -5}, start=start),
        traced("source", 3, "1", value={"user": "ann", "amount": 45}, start=start),
        traced("record", 4, "2", 1, value={"user": "ann", "amount": 20}, nanos=100, start=start),
        traced("drop", 5, "2", 2, value={"user": "zoé", "amount": -5}, reason="filtered", nanos=200, start=start),
        traced("record", 6, "2", 3, value={"user": "ann", "amount": 45}, nanos=300, start=start),
        traced("state", 7, "3", 4, value=20, nanos=1000, **contents),
        traced("state", 8, "3", 6, 7, value=65, before=20, nanos=5000, likely=[6], **contents),
        traced("record", 9, "3", 8, value={"total": 65}, **window),
        traced("sink", 10, "4", 9, value={"total": 65}, start=start),
    ]


@contextmanager
def stored(folder, lines):
    """A database of these lines, ready for questions."""
    with closing(TraceStore(folder / "traces.sqlite")) as store:
        store.add(parse_line(msgspec.json.encode(each)) for each in lines)
    with snapshot(store.path) as database:
        yield database
