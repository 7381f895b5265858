"""`kafka-lineage check-schema`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from kafka_lineage.answers import Hit
from kafka_lineage.cli.given_file import read_text
from kafka_lineage.cli.output import note, print_json, print_table, say, warn, write
from kafka_lineage.cli.shared_options import SourceOptions, with_shared_options
from kafka_lineage.questions.requests import SchemasRequest
from kafka_lineage.render.markdown import by_owner
from kafka_lineage.render.schema_check import LOSING, WHOLE, check_markdown, describe_effect, describe_schema_verdict
from kafka_lineage.render.text import ago, display_names
from kafka_lineage.schema_answers import SchemaCheck

STATUSES = {"safe": 0, "breaks": 1, "unknown": 2}
_MEGABYTES = 2


@with_shared_options
def check_schema(
    request: SchemasRequest,
    file: Annotated[Path, Argument(metavar="FILE", help="The new schema: Avro, Protobuf or JSON Schema.")],
    sources: SourceOptions,
    subject: Annotated[
        str | None, Option(metavar="NAME", help="Which of the topic's subjects. By default, that of its values.")
    ] = None,
    reference: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A schema that it refers to, if new or changed.")
    ] = None,
    full: Annotated[
        bool, Option("--full", help="Also fail if a reader of the new schema could not read the old records.")
    ] = False,
    format: Annotated[Literal["table", "json", "markdown"], Option(help="How to print it.")] = "table",
) -> None:
    """Show what a new schema changes, and whom that reaches. Exit with 1 if it can break a reader, 2 if not known."""
    from kafka_lineage.loading import schema_check

    new = str(file), read_text(file, _MEGABYTES)
    references = {path.as_posix(): read_text(path, _MEGABYTES) for path in reference or ()}
    check = schema_check.check_schema(sources.client(), request, new, references, subject, full)
    warn(check["warnings"])
    if format == "json":
        print_json(check)
    elif format == "markdown":
        write(check_markdown(check))
    else:
        _print_check(check)
    (say if format == "table" else note)(": ".join(describe_schema_verdict(check)))
    raise Exit(STATUSES[check["verdict"]])


def _print_check(check: SchemaCheck) -> None:
    say(f"Compared with version {check['version']} of {check['subject']}.")
    say()
    if check["changes"]:
        print_table(
            ["field", "change", "breaks", "detail"],
            ([c["field"] or WHOLE, c["change"], describe_effect(c), c["detail"]] for c in check["changes"]),
        )
        say()
    if check["affected"]:
        _print_hits(check, check["affected"])
    if check["losing"]:
        say(f"{LOSING}:")
        _print_hits(check, check["losing"])


def _print_hits(check: SchemaCheck, hits: list[Hit]) -> None:
    names = display_names([check["node"], *(hit["node"] for hit in hits)])
    print_table(
        ["owner", "name", "type", "steps", "last use", "columns", "doubt"],
        (
            [
                owner or "no owner",
                names[hit["node"]["id"]] + (" (tool)" if hit["node"]["tool"] else ""),
                hit["node"]["type"],
                hit["distance"],
                ago(hit["last_use"], check["at"]),
                hit.get("columns"),
                None if hit["certain"] else "uncertain",
            ]
            for owner, own in by_owner(hits).items()
            for hit in own
        ),
    )
    say()
    if reasons := dict.fromkeys(hit["doubt"] for hit in hits if hit["doubt"]):
        for reason in reasons:
            say(f"Uncertain: {reason}")
        say()
