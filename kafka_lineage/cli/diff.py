"""`kafka-lineage diff`."""

from typing import Annotated, Literal

from typer import Option

from kafka_lineage.answers import Diff
from kafka_lineage.cli import options
from kafka_lineage.cli.asking import QueryOptions, with_shared_options
from kafka_lineage.cli.output import note, print_json, print_table, say
from kafka_lineage.render.text import describe_change, plural, short_time


@with_shared_options
def diff(
    asking: QueryOptions,
    start: Annotated[str, Option("--from", metavar="TIME", help="A time, or how long ago (7d).")],
    end: Annotated[str | None, Option("--to", metavar="TIME", help="By default now, or the newest event.")] = None,
    focus: Annotated[str | None, Option(metavar="NODE", help="Only what is connected to this node.")] = None,
    limit: options.Limit = None,
    format: Annotated[Literal["table", "json"], Option(help="How to print it.")] = "table",
) -> None:
    """List what was added, removed and changed between two moments, in time order."""
    answer = asking.ask(
        "/api/v1/diff",
        {"from": start, "to": end, "focus": focus, "limit": limit},
        lambda lineage, scope: lineage.diff(scope, start, end, focus, limit),
    )
    if format == "json":
        print_json(answer)
    else:
        _print_changes(answer)


def _print_changes(answer: Diff) -> None:
    added, removed, changed = answer["added"], answer["removed"], answer["changed"]
    say(f"From {short_time(answer['from'])} to {short_time(answer['to'])} UTC.")
    names = answer["names"]
    rows = []
    for what, part in (("added", added), ("removed", removed)):
        rows += [[what, node["type"], node["name"]] for node in part["nodes"]]
        rows += sorted([what, "flow", f"{names[edge['source']]} -> {names[edge['target']]}"] for edge in part["edges"])
    if rows:
        say()
        print_table(["what", "type", "name"], rows)
    if changed:
        say()
        print_table(
            ["when", "what", "name", "change", "by"],
            (
                [short_time(each["at"]), each["what"], each["name"], describe_change(each), each["by"]]
                for each in changed
            ),
        )
    if not rows and not changed:
        say("Nothing changed.")
    if answer["omitted"]:
        note(f"{plural(answer['omitted'], 'older change')} left out by --limit")
