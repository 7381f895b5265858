"""`kafka-lineage report`."""

import re
from typing import Annotated, Literal

from typer import Argument, Option

from lineage_cli.asking import Asking, with_shared_options
from lineage_cli.output import print_json, print_table, say, write
from lineage_core.answers import Report, ReportName
from lineage_core.render.sheets import report_csv
from lineage_core.render.text import ago

_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z")
_TIME_HEADINGS = re.compile(r"since|until|at|(first|last)(_\w+)?")


@with_shared_options
def report(
    asking: Asking,
    name: Annotated[ReportName, Argument(metavar="NAME", help="stale, denied, grants, unread or sensitive.")],
    column: Annotated[str | None, Option(metavar="PATTERN", help="For sensitive: columns, as '*email*'.")] = None,
    tag: Annotated[str | None, Option(metavar="NAME", help="For sensitive: a tag.")] = None,
    format: Annotated[Literal["table", "json", "csv"], Option(help="How to print it.")] = "table",
) -> None:
    """Print a report.

    \b
    stale      readers and writers that stopped
    denied     who is refused what, and since when
    grants     ACLs that nobody uses, and the least ACLs for what each principal does
    unread     topics that are written and never read, or read and never written
    sensitive  every place that a tag or a column reaches, or has reached
    """
    answer = asking.ask(
        f"/api/v1/reports/{name}",
        {"column": column, "tag": tag},
        lambda lineage, scope: lineage.report(scope, name, column, tag),
    )
    if format == "json":
        print_json(answer)
    elif format == "csv":
        write(report_csv(answer))
    else:
        _print_rows(answer)


def _print_rows(answer: Report) -> None:
    # Commands are too long for a column, and must not be wrapped if they are to be copied.
    headings = [heading for heading in answer["headings"] if heading != "command"]
    rows = [[_for_people(heading, row.get(heading), answer["at"]) for heading in headings] for row in answer["rows"]]
    print_table([heading.replace("_", " ") for heading in headings], rows)
    if not rows:
        say("Nothing to report.")
    if commands := [row["command"] for row in answer["rows"] if row.get("command")]:
        say()
        for command in dict.fromkeys(commands):
            say(command)
    if answer["unexamined"]:
        say()
        say("Not examined:")
        for caveat in answer["unexamined"]:
            say(f"  {caveat['message']}")


def _for_people(heading: str, value: object, at: str) -> object:
    if _TIME_HEADINGS.fullmatch(heading) and isinstance(value, str) and _TIME.fullmatch(value):
        return ago(value, at)
    return " -> ".join(map(str, value)) if heading == "path" and isinstance(value, list) else value
