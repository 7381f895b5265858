"""`kafka-lineage labels`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from kafka_lineage.cli.given_file import read_text
from kafka_lineage.cli.output import note, say
from kafka_lineage.errors import BadInput, BadQuestion
from kafka_lineage.render.text import plural

labels = Typer(no_args_is_help=True, rich_markup_mode=None, help="Set the owners, tags and descriptions of nodes.")


@labels.command("import")
def import_(
    file: Annotated[Path, Argument(metavar="FILE", help="A CSV with node, and any of owner, tags and description.")],
    url: Annotated[
        str | None, Argument(metavar="[URL]", help="The server (by default LINEAGE_URL, or localhost:8080).")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Check every row, and change nothing.")] = False,
) -> None:
    """Set the labels of many nodes on a server. If any row is bad, each is named and nothing changes."""
    from kafka_lineage.files.label_sheet import read_label_sheet
    from kafka_lineage.loading.remote import Refused, Server

    if url is not None and not url.lower().startswith(("http://", "https://")):
        raise BadQuestion("labels are stored by a server, so give its URL; serve files with --data-dir first")
    text = read_text(file, megabytes=16)
    try:
        sheet = read_label_sheet(text)
    except BadInput as error:
        raise BadInput(f"{file}: {error}") from None
    if sheet.ignored:
        note(f"Columns that are not imported: {', '.join(sheet.ignored)}")
    server, rows, errors = Server(url), list(sheet.edits), dict(sheet.errors)
    try:
        # Even with bad rows, so that one run names all that are.
        body = {"nodes": list(sheet.edits.values())}
        answer = server.patch("/api/v1/labels", {"dry_run": dry_run or bool(errors)}, body)
    except Refused as refusal:
        if "errors" not in refusal.problem:
            raise
        errors |= {rows[error["index"]]: error["detail"] for error in refusal.problem["errors"]}
    for row in sorted(errors):
        note(f"{file}, row {row}: {errors[row]}")
    if errors:
        raise BadInput(f"nothing was changed, because of {plural(len(errors), 'bad row')}")
    verb = "Would change" if dry_run else "Changed"
    say(f"{verb} {plural(answer['changed'], 'node')}; {answer['unchanged']:,} had those labels already.")
    if sheet.blank:
        say(f"Skipped {plural(sheet.blank, 'row')} with no owner, tags or description.")
    if answer["changed"] and not dry_run and not answer["durable"]:
        note("This server keeps its facts in memory, so that lasts until it stops. See --data-dir.")
