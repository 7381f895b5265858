"""`kafka-lineage diff`."""

from typing import Annotated, Literal

from typer import Option

from kafka_lineage.answers import Diff
from kafka_lineage.cli.output import note, print_json, print_table, say
from kafka_lineage.cli.shared_options import SourceOptions, with_shared_options
from kafka_lineage.questions.requests import DiffRequest
from kafka_lineage.render.text import describe_change, plural, short_time


@with_shared_options
def diff(
    request: DiffRequest,
    sources: SourceOptions,
    format: Annotated[Literal["table", "json"], Option(help="How to print it.")] = "table",
) -> None:
    """List what was added, removed and changed between two moments, in time order."""
    answer = sources.answer(request)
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
