"""`kafka-lineage trace`: questions about the operators and records of a Flink job."""

import os
from collections.abc import Callable, Iterable
from typing import Annotated

import msgspec
import typer
from typer import Argument, Option

from kafka_lineage.cli.options import OutputFormat
from kafka_lineage.cli.output import note, print_json, print_table
from kafka_lineage.cli.progress import read_files
from kafka_lineage.errors import BadQuestion
from kafka_lineage.facts import Json
from kafka_lineage.loading.remote import QueryValues, Server
from kafka_lineage.loading.sources import Sources

_VALUE_WIDTH = 200


trace = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Follow records through a Flink job.")

From = Annotated[
    list[str] | None,
    Argument(
        metavar="[SOURCE]...",
        help="Trace files and saved Flink replies, or a server's URL (by default LINEAGE_URL, or localhost:8080).",
        show_default=False,
    ),
]
Demo = Annotated[bool, Option("--demo", help="Use the recorded example as a source.")]
Job = Annotated[str, Argument(metavar="JOB", help="The job's name.")]
EventId = Annotated[str, Argument(metavar="ID", help="An event's id, from `trace search`.")]
RunId = Annotated[str | None, Option(metavar="ID", help="One submission of the job.")]
Operator = Annotated[str | None, Option(metavar="NAME", help="An operator's name or id.")]
Limit = Annotated[int | None, Option(min=1, metavar="N", help="List at most this many.")]
Likely = Annotated[bool, Option("--likely", help="Leave out what an operator read but probably did not use.")]
As = Annotated[OutputFormat, Option("--format")]


@trace.command()
def jobs(sources: From = None, demo: Demo = False, form: As = OutputFormat.TABLE) -> None:
    """List the jobs, and their traced runs."""
    _show(_ask(sources, demo, "jobs", {}), form, _jobs)


@trace.command()
def operators(
    job: Job,
    sources: From = None,
    view: Annotated[str | None, Option(metavar="flink|trace", help="Whose operators and counts to show.")] = None,
    system: Annotated[str | None, Option(metavar="URL", help="Which Flink cluster, if two have the job.")] = None,
    run: RunId = None,
    demo: Demo = False,
    form: As = OutputFormat.TABLE,
) -> None:
    """Show a job's operators, with the records on each edge."""
    _show(_ask(sources, demo, "operators", {"job": job, "view": view, "system": system, "run": run}), form, _operators)


@trace.command()
def search(
    job: Annotated[str, Argument(metavar="[JOB]", help="The job's name. With --topic, - or none is every job.")] = "-",
    sources: From = None,
    topic: Annotated[str | None, Option(metavar="NAME", help="The topic that a source read or a sink wrote.")] = None,
    partition: Annotated[int | None, Option(min=0, metavar="N")] = None,
    offset: Annotated[int | None, Option(min=0, metavar="N")] = None,
    value: Annotated[str | None, Option(metavar="TEXT", help="Any part of the value's JSON.")] = None,
    key: Annotated[str | None, Option(metavar="TEXT", help="The whole key.")] = None,
    operator: Operator = None,
    kind: Annotated[
        list[str] | None, Option(metavar="KIND", help="source, record, sink, drop, state or timer.")
    ] = None,
    start: Annotated[str | None, Option("--from", metavar="TIME", help="A time, or how long ago (90m).")] = None,
    end: Annotated[str | None, Option("--to", metavar="TIME")] = None,
    run: RunId = None,
    limit: Limit = None,
    demo: Demo = False,
    form: As = OutputFormat.TABLE,
) -> None:
    """Find records, the newest first."""
    if job == "-" and not topic:
        raise BadQuestion("name a JOB, or a --topic to search every job by")
    message = {"job": "" if job == "-" else job, "topic": topic, "partition": partition, "offset": offset}
    filters = {"value": value, "key": key, "operator": operator, "from": start, "to": end, "run": run}
    _show(_ask(sources, demo, "records", {**message, **filters, "kind": kind, "limit": limit}), form, _events)


@trace.command()
def backward(
    event: EventId,
    sources: From = None,
    likely: Likely = False,
    limit: Limit = None,
    demo: Demo = False,
    form: As = OutputFormat.TABLE,
) -> None:
    """Walk from an event back to the source records that made it."""
    _show(_ask(sources, demo, f"records/{_id(event)}/backward", {"likely": likely, "limit": limit}), form, _walk)


@trace.command()
def forward(
    event: EventId,
    sources: From = None,
    likely: Likely = False,
    limit: Limit = None,
    demo: Demo = False,
    form: As = OutputFormat.TABLE,
) -> None:
    """Walk from an event on to its outputs, or to where it was dropped."""
    _show(_ask(sources, demo, f"records/{_id(event)}/forward", {"likely": likely, "limit": limit}), form, _walk)


@trace.command()
def window(
    event: EventId, sources: From = None, limit: Limit = None, demo: Demo = False, form: As = OutputFormat.TABLE
) -> None:
    """List the records in the window that gave an event."""
    _show(_ask(sources, demo, f"records/{_id(event)}/window", {"limit": limit}), form, _events)


@trace.command()
def state(
    job: Job,
    key: Annotated[str, Argument(metavar="KEY", help="The whole key.")],
    sources: From = None,
    name: Annotated[str | None, Option("--state", metavar="NAME", help="Only the state of this name.")] = None,
    operator: Operator = None,
    run: RunId = None,
    limit: Limit = None,
    demo: Demo = False,
    form: As = OutputFormat.TABLE,
) -> None:
    """Show a key's state over time."""
    filters = {"job": job, "key": key, "state": name, "operator": operator, "run": run}
    _show(_ask(sources, demo, "state", {**filters, "limit": limit}), form, _events)


@trace.command()
def slow(job: Job, sources: From = None, run: RunId = None, demo: Demo = False, form: As = OutputFormat.TABLE) -> None:
    """List operators by their time in user code."""
    _show(_ask(sources, demo, "slow-operators", {"job": job, "run": run}), form, _slow)


@trace.command()
def hot(
    job: Job,
    sources: From = None,
    operator: Operator = None,
    run: RunId = None,
    limit: Limit = None,
    demo: Demo = False,
    form: As = OutputFormat.TABLE,
) -> None:
    """List the keys with the most calls."""
    _show(_ask(sources, demo, "hot-keys", {"job": job, "operator": operator, "run": run, "limit": limit}), form, _hot)


def _id(event: str) -> str:
    from kafka_lineage.traces.events import number_of

    return f"{number_of(event):016x}"


def _ask(given: list[str] | None, demo: bool, question: str, parameters: QueryValues) -> Json:
    sources, path = Sources.parse(given or [], demo), f"/api/v1/flink/{question}"
    if sources.clusters or len(sources.servers) + bool(sources.files) > 1:
        raise BadQuestion("traces are read from files, or from one server")
    if sources.files:
        from kafka_lineage.cli.local_traces import ask_files

        return ask_files(read_files(sources.files), path, parameters)
    token = os.environ.get("LINEAGE_RECORDS_TOKEN", "").strip()
    if not (token.isascii() and token.isprintable()):
        raise BadQuestion("LINEAGE_RECORDS_TOKEN may hold only printable ASCII")
    return Server(next(iter(sources.servers), None), {"X-Records-Token": token} if token else None).get(
        path, parameters
    )


def _show(answer: Json, form: OutputFormat, table: Callable[[Json], None]) -> None:
    (print_json if form == OutputFormat.JSON else table)(answer)
    for line in (*answer.get("notes", ()), *answer.get("warnings", ())):
        note(f"warning: {line}")
    if answer.get("more"):
        note("warning: there is more; raise --limit")
    elif answer.get("complete") is False:
        note("warning: a part of the way was not recorded, so this may not be all")


def _jobs(answer: Json) -> None:
    rows = (
        [job["name"], job["state"], job["system"], *(run.get(key) for key in ("run", "started", "events", "lost"))]
        for job in answer["jobs"]
        for run in job["runs"] or [{}]
    )
    print_table(["job", "state", "system", "run", "started", "events", "lost"], rows)


def _operators(answer: Json) -> None:
    known = {operator["id"]: operator for operator in answer["operators"]}
    rows = []
    for edge in answer["edges"]:
        source, target = known.get(edge["source"], {}), known.get(edge["target"], {})
        records = "unknown" if edge["records"] is None else edge["records"]
        shares = [None if target.get(key) is None else f"{target[key]:.0%}" for key in ("busy", "back_pressure")]
        rows.append(
            [source.get("name"), target.get("name"), records, edge["label"], *shares, target.get("skew"), edge["note"]]
        )
    print_table(["from", "to", "records", "by", "busy", "back pressure", "skew", "note"], rows)


def _events(answer: Json) -> None:
    if not answer["events"]:
        note("no event matches")
    rows = ([event["id"], event["time"], *_described(event)] for event in answer["events"])
    print_table(["id", "time", "operator", "kind", "key", "value", "note"], rows)


def _walk(answer: Json) -> None:
    rows = (
        [step["distance"], step["event"]["id"], *_described(step["event"], () if step["likely"] else ("only read",))]
        for step in answer["steps"]
    )
    print_table(["step", "id", "operator", "kind", "key", "value", "note"], rows)


def _described(event: Json, more: Iterable[str] = ()) -> list[object]:
    value = _text(event["value"]) if event["kind"] != "timer" else f"fires at {event['fires']}"
    if event["kind"] == "state":
        place = event["state"] if event["entry"] is None else f"{event['state']}[{event['entry']}]"
        value = f"{place} {event['action']} {value}" + (
            "" if event["before"] is None else f", was {_text(event['before'])}"
        )
    notes = [event["reason"], event["error"], event["side_output"] and f"side output {event['side_output']}", *more]
    notes += [_message(event), event["window"] and _window(event["window"])]
    notes += [flag for flag in ("replay", "superseded", "cut") if event[flag]] + [
        f"gap: {gap}" for gap in event["gaps"]
    ]
    return [event["operator_name"], event["kind"], event["key"], value, [text for text in notes if text]]


def _message(event: Json) -> str:
    """An older server gives none of these keys."""
    parts = [f"{key} {event[key]}" for key in ("topic", "partition", "offset") if event.get(key) is not None]
    return " ".join(parts)


def _window(window: Json) -> str:
    if window["start"]:
        return f"window {window['start']} to {window['end']}"
    return f"window up to {window['end']}" if window["end"] else "window"


def _text(value: Json) -> str:
    match value:
        case {"change": str(change), "columns": list(columns), "names": list(names)} if len(value) == 3:
            value = f"{change} {msgspec.json.encode(dict(zip(map(str, names), columns, strict=False))).decode()}"
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    return text if len(text) <= _VALUE_WIDTH else text[:_VALUE_WIDTH] + "…"


def _slow(answer: Json) -> None:
    rows = (
        [
            row["name"],
            row["calls"],
            row["total_nanos"] / 1e6,
            row["mean_nanos"] / 1e3,
            row["max_nanos"] / 1e3,
            row["slowest"],
        ]
        for row in answer["operators"]
    )
    print_table(["operator", "calls", "total ms", "mean us", "longest us", "slowest"], rows)


def _hot(answer: Json) -> None:
    rows = ([row["key"], row["name"], row["calls"], f"{row['share']:.1%}"] for row in answer["keys"])
    print_table(["key", "operator", "calls", "share"], rows)
