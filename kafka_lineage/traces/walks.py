"""From one event to those that made it, or that it made."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Literal

from kafka_lineage.errors import BadQuestion
from kafka_lineage.traces.answers import TraceEvent, TraceStep, TraceWalk, WindowContents
from kafka_lineage.traces.events import AMONG, as_list, load, load_one

Direction = Literal["backward", "forward"]
_ENDS = {"backward": ("source",), "forward": ("sink", "drop")}


def walk(database: sqlite3.Connection, event_id: str, direction: Direction, likely: bool, limit: int) -> TraceWalk:
    """The likely way is walked first, so that `limit` cuts what was merely read."""
    start = load_one(database, event_id)
    found = {start["id"]: start}
    more = any(_spread(database, found, direction, only, limit) for only in ((True,) if likely else (True, False)))
    distances = _distances(start["id"], _steps(found, direction, likely))
    probable = _distances(start["id"], _steps(found, direction, likely=True))
    ordered = sorted(found.values(), key=lambda event: (distances[event["id"]], event["id"]))
    own = {event["id"]: event["operator"] for event in ordered if event["run"] == start["run"]}
    pairs = {(own.get(parent), own[child]) for child in own for parent in _parents(found[child], likely)}
    return TraceWalk(
        direction=direction,
        steps=[TraceStep(event=e, distance=distances[e["id"]], likely=e["id"] in probable) for e in ordered],
        ends=[event["id"] for event in ordered if event["kind"] in _ENDS[direction]],
        operators=list(dict.fromkeys(own.values())),
        edges=sorted((source, target) for source, target in pairs if source is not None and source != target),
        complete=not more and _is_whole(database, ordered, direction),
        more=more,
    )


def window_contents(database: sqlite3.Connection, event_id: str, limit: int) -> WindowContents:
    result = load_one(database, event_id)
    if not result["window"]:
        raise BadQuestion(f"the event {event_id} is not of a window; walk backward from it to one that is")
    seen, frontier, complete = {result["id"]}, [result], True
    contents: list[TraceEvent] = []
    # SQL sums a window's rows in two steps. What the first gives out is a part of the window, not a record in it.
    rows = database.execute(
        "SELECT runs.run, op FROM operators JOIN runs ON operators.run = number WHERE type = 'local_window'"
    )
    first_steps = {tuple(row) for row in rows}

    def is_inside(event: TraceEvent) -> bool:
        return event["kind"] in ("state", "timer") or (event["run"], event["operator"]) in first_steps

    while frontier and len(contents) <= limit:
        complete = complete and not any(event["gaps"] for event in frontier)
        wanted = {parent for event in frontier for parent in event["parents"]} - seen
        seen |= wanted
        parents = load(database, [int(parent, 16) for parent in wanted]).values()
        frontier = [event for event in parents if is_inside(event)]
        contents += [event for event in parents if not is_inside(event)]
    contents.sort(key=lambda event: (event["event_time"] or "", event["time"], event["id"]))
    more = len(contents) > limit
    return WindowContents(result=result, events=contents[:limit], complete=complete and not more, more=more)


def _parents(event: TraceEvent, likely: bool) -> list[str]:
    return event["likely"] if likely else event["parents"]


def _spread(
    database: sqlite3.Connection, found: dict[str, TraceEvent], direction: Direction, likely: bool, limit: int
) -> bool:
    """Adds to `found`, nearest first. Says whether it stopped at the limit."""
    frontier = list(found.values())
    while frontier:
        if direction == "backward":
            near = {parent for event in frontier for parent in _parents(event, likely)}
        else:
            parents = as_list(int(event["id"], 16) for event in frontier)
            rows = database.execute(f"SELECT child FROM links WHERE parent {AMONG}", (parents,))
            near = {f"{child:016x}" for (child,) in rows}
        sources, frontier = {event["id"] for event in frontier}, []
        for event in _in_parts(database, sorted(near - found.keys())):
            if direction == "backward" or not sources.isdisjoint(_parents(event, likely)):
                if len(found) == limit:
                    return True
                found[event["id"]] = event
                frontier.append(event)
    return False


def _in_parts(database: sqlite3.Connection, ids: list[str], size: int = 200) -> Iterable[TraceEvent]:
    for start in range(0, len(ids), size):
        yield from load(database, [int(each, 16) for each in ids[start : start + size]]).values()


def _steps(found: Mapping[str, TraceEvent], direction: Direction, likely: bool) -> Callable[[str], list[str]]:
    steps = defaultdict(list)
    for child, event in found.items():
        for parent in filter(found.__contains__, _parents(event, likely)):
            origin, goal = (child, parent) if direction == "backward" else (parent, child)
            steps[origin].append(goal)
    return steps.__getitem__


def _distances(start: str, steps: Callable[[str], list[str]]) -> dict[str, int]:
    distances, queue = {start: 0}, [start]
    for current in queue:
        for following in steps(current):
            if following not in distances:
                distances[following] = distances[current] + 1
                queue.append(following)
    return distances


def _is_whole(database: sqlite3.Connection, events: list[TraceEvent], direction: Direction) -> bool:
    """Going forward, a gap shows only as a record that leads nowhere, or as a run that lost events."""
    if direction == "backward":
        return not any(event["gaps"] for event in events)
    passed_on = {parent for event in events for parent in event["parents"]}
    runs = as_list({event["run"] for event in events})
    consumed = {
        tuple(row)
        for row in database.execute(
            f"SELECT runs.run, source, side_output FROM edges JOIN runs ON edges.run = number WHERE runs.run {AMONG}",
            (runs,),
        )
    }
    ends_early = any(
        event["id"] not in passed_on and (event["run"], event["operator"], event["side_output"] or "") in consumed
        for event in events
        if event["kind"] in ("source", "record")
    )
    losses = f"SELECT 1 FROM losses JOIN runs ON losses.run = number WHERE runs.run {AMONG}"
    return not ends_early and database.execute(losses, (runs,)).fetchone() is None
