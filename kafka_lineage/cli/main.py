"""The `kafka-lineage` command. A subcommand's module is imported only to run it, so that help comes at once."""

import sys
import traceback
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from kafka_lineage.errors import LineageError
from kafka_lineage.garbage import collect_seldom

NO_ANSWER = 2

# Each is `cli/<name>.py`, which holds a function or a `typer.Typer` called `<name>` (`import_` for `import`).
COMMANDS = {
    "graph": "Print who writes and reads each topic.",
    "impact": "List what depends on a node, or what it depends on.",
    "coverage": "Show when each broker was watched.",
    "retire": "Show who uses a topic, and how to retire it reversibly.",
    "check-schema": "Show what a new schema changes, and whom that reaches.",
    "diff": "List what changed between two moments.",
    "report": "List what is stale, denied, over-granted, unread, unowned or sensitive.",
    "labels": "Set owners, tags and descriptions from a CSV.",
    "trace": "Follow records through a Flink job.",
    "forget": "Remove a node or flow that is wrong, or came from a test.",
    "export": "Print all facts, as a backup that is itself a source.",
    "import": "Load an export into a cluster or a data folder.",
    "serve": "Run the API and the page; with a broker, every service.",
    "doctor": "Check each connection, right and audit route.",
    "forwarder": "Run the forwarder alone.",
    "aggregator": "Run the aggregator alone.",
    "api": "Run the API alone, following the aggregator.",
    "dead-letters": "List or replay the input that could not be understood.",
    "spline": "Turn OpenLineage events into Spline's.",
}


class _LazyGroup(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for name, summary in COMMANDS.items():
            self.add_command(TyperCommand(name, short_help=summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, stand_in, rest = super().resolve_command(ctx, args)
        return name, stand_in and _load(str(name)), rest


def _load(name: str) -> Any:
    identifier = "import_" if name == "import" else name.replace("-", "_")
    found = getattr(import_module(f"kafka_lineage.cli.{identifier}"), identifier)
    holder = typer.Typer(add_completion=False, rich_markup_mode=None)
    if isinstance(found, typer.Typer):
        holder.add_typer(found, name=name)
    else:
        holder.command(name)(found)
    return typer.main.get_group(holder).commands[name]


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"kafka-lineage {version('kafka-lineage')}")
        raise typer.Exit


app = typer.Typer(
    cls=_LazyGroup,
    no_args_is_help=True,
    rich_markup_mode=None,
    # Their tracebacks could show the values of variables, such as passwords.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Who writes each Kafka topic, who reads it, and what breaks if it changes.

    To try it with no cluster: kafka-lineage serve --demo
    """


def main(arguments: list[str] | None = None) -> None:
    """Always ends in `SystemExit`. Status 1 means that a check failed, so no other failure may give it."""
    collect_seldom()
    try:
        app(arguments, prog_name="kafka-lineage")
    except LineageError as error:
        # It may quote a name, which must not steer the terminal.
        shown = "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in str(error))
        print(f"error: {shown}", file=sys.stderr)
        sys.exit(NO_ANSWER)
    except Exception:
        traceback.print_exc()
        sys.exit(NO_ANSWER)
