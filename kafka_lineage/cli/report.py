"""`kafka-lineage report`."""

from typing import Annotated, Any, Literal

from typer import Option

from kafka_lineage.answers import Report
from kafka_lineage.cli.output import print_json, print_table, say, write
from kafka_lineage.cli.shared_options import SourceOptions, with_shared_options
from kafka_lineage.questions.requests import ReportRequest
from kafka_lineage.render.sheets import report_csv
from kafka_lineage.render.text import ago, plural
from kafka_lineage.report_list import REPORTS


@with_shared_options
def report(
    request: ReportRequest,
    sources: SourceOptions,
    format: Annotated[Literal["table", "json", "csv"], Option(help="How to print it.")] = "table",
) -> None:
    answer = sources.answer(request)
    if format == "json":
        print_json(answer)
    elif format == "csv":
        write(report_csv(answer))
    else:
        _print_rows(answer)


# Click does not rewrap a paragraph that starts with \b.
report.__doc__ = "Print a report.\n\n\b\n" + "\n".join(f"{name:10} {each.summary}" for name, each in REPORTS.items())


def _print_rows(answer: Report) -> None:
    rows = answer["rows"]
    if answer["name"] == "grants":
        # What calls for action comes first, and what calls for none is only counted.
        rows = sorted((row for row in rows if not row.get("exact")), key=lambda row: row["finding"] == "needed")
    # Commands are too long for a column, and must not be wrapped if they are to be copied.
    keys = [key for key in answer["headings"] if key != "command"]
    headings = ["from" if key == "path" else key.replace("_", " ") for key in keys]
    print_table(headings, ([_for_people(key, row, answer["at"]) for key in keys] for row in rows))
    if not rows:
        say("Nothing to report.")
    if settled := len(answer["rows"]) - len(rows):
        say(f"{plural(settled, 'right')} in use and granted exactly; --format csv lists those too.")
    _print_section("Commands:", [row["command"] for row in rows if row.get("command")])
    _print_section("Not examined:", [caveat["message"] for caveat in answer["unexamined"]])


def _print_section(title: str, lines: list[str]) -> None:
    if lines:
        say()
        say(title)
        for line in dict.fromkeys(lines):
            say(f"  {line}")


def _for_people(key: str, row: dict[str, Any], at: str) -> object:
    value = row.get(key)
    if key in ("first_seen", "last_seen"):
        return ago(value, at)
    if key == "path":
        # The step before has a row of its own, so a path can be followed up the table.
        return row["path"][-2:-1]
    return f"{value} (prefix)" if key == "resource" and row.get("pattern_type") == "prefixed" else value
