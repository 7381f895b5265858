"""`kafka-lineage impact`, and the gate."""

from typing import Annotated, Literal

from typer import Argument, Exit, Option

from kafka_lineage.answers import Gate, Impact
from kafka_lineage.cli import options
from kafka_lineage.cli.asking import QueryOptions, with_shared_options
from kafka_lineage.cli.output import note, print_json, print_table, say, write
from kafka_lineage.errors import BadQuestion, LineageError
from kafka_lineage.questions.scope import GateOptions
from kafka_lineage.render.markdown import impact_markdown
from kafka_lineage.render.sheets import impact_csv
from kafka_lineage.render.text import ago, describe_verdict, display_names, plural

STATUSES = {"unused": 0, "used": 1, "unknown": 2}

Names = list[str] | None


@with_shared_options
def impact(
    asking: QueryOptions,
    node: Annotated[str, Argument(metavar="NODE", help="An id, type:name, type:name@cluster, or a bare name.")],
    upstream: Annotated[bool, Option("--upstream", help="List what it depends on instead.")] = False,
    column: Annotated[str | None, Option(metavar="NAME", help="Follow one column only.")] = None,
    depth: options.Depth = None,
    limit: options.Limit = None,
    fail_if_used: Annotated[
        bool, Option("--fail-if-used", help="Exit with 1 if it is used, 2 if that cannot be ruled out, else 0.")
    ] = False,
    ignore: Annotated[Names, Option(metavar="PATTERN", help="Users that do not fail the gate.")] = None,
    ignore_owner: Annotated[Names, Option(metavar="NAME", help="An owner whose users do not fail the gate.")] = None,
    accept: Annotated[Names, Option(metavar="CODE", help="A warning that does not stop the gate.")] = None,
    format: Annotated[Literal["table", "json", "markdown", "csv"], Option(help="How to print it.")] = "table",
) -> None:
    """List what depends on a node: what may break if it changes."""
    if not fail_if_used and (ignore or ignore_owner or accept):
        raise BadQuestion("--ignore, --ignore-owner and --accept belong to the gate; add --fail-if-used")
    waivers = GateOptions(
        ignore=tuple(ignore or ()), ignore_owners=tuple(ignore_owner or ()), accept=(*(accept or ()),)
    )
    answer = asking.ask(
        "/api/v1/impact",
        {
            "node": node,
            "upstream": upstream,
            "column": column,
            "depth": depth,
            "limit": limit,
            "fail_if_used": fail_if_used,
            "ignore": ignore,
            "ignore_owner": ignore_owner,
            "accept": accept,
        },
        lambda lineage, scope: lineage.impact(
            scope, node, upstream, column, depth, limit, waivers if fail_if_used else None
        ),
    )
    gate = answer.get("gate")
    if fail_if_used and gate is None:
        raise LineageError("the server gave no verdict")
    if format == "json":
        print_json(answer)
    elif format == "markdown":
        write(impact_markdown(answer, upstream, column))
    elif format == "csv":
        write(impact_csv(answer))
    else:
        _print_hits(answer, upstream, column)
    if gate:
        if format == "table":
            _print_gate(answer, gate, column)
        else:
            note(describe_verdict(answer, gate, column))
        raise Exit(STATUSES[gate["verdict"]])


def _print_hits(answer: Impact, upstream: bool, column: str | None) -> None:
    hits, start = answer["affected"], answer["node"]
    names = display_names([start, *(hit["node"] for hit in hits)])
    subject = f"{start['type']} {start['name']}" + (f", column {column}" if column else "")
    doubtful = sum(not hit["certain"] for hit in hits)
    count = plural(len(hits) + answer["omitted"], "node") if hits else "Nothing"
    doubts = f" ({doubtful} uncertain)" if doubtful else ""
    say(f"{count} {'upstream' if upstream else 'downstream'} of {subject}{doubts}.")
    if hits:
        say()
    print_table(
        ["steps", "name", "type", "owner", "state", "last use", "through", "columns", "doubt"],
        (
            [
                hit["distance"],
                names[hit["node"]["id"]] + (" (tool)" if hit["node"]["tool"] else ""),
                hit["node"]["type"],
                hit["node"]["owner"],
                hit["node"]["state"],
                ago(hit["last_use"], answer["at"]),
                names.get(hit["through"], "") if hit["distance"] > 1 else "",
                hit.get("columns"),
                None if hit["certain"] else "uncertain",
            ]
            for hit in sorted(hits, key=lambda hit: (hit["distance"], not hit["certain"], names[hit["node"]["id"]]))
        ),
    )
    if answer["omitted"]:
        note(f"{plural(answer['omitted'], 'more node')} left out by --limit")
    if reasons := dict.fromkeys(hit["doubt"] for hit in hits if hit["doubt"]):
        say()
        for reason in reasons:
            say(f"Uncertain: {reason}")


def _print_gate(answer: Impact, gate: Gate, column: str | None) -> None:
    say()
    say(describe_verdict(answer, gate, column))
    for user in gate["users"]:
        owner = f", owned by {user['owner']}" if user["owner"] else ""
        seen = f"; last seen {ago(user['last_seen'], answer['at'])}" if user["last_seen"] else ""
        say(f"  {user['name']} ({user['type']}{owner}{seen})")
    for blocker in gate["blockers"] if gate["verdict"] == "unknown" else ():
        say(f"  {blocker['message']} [{blocker['code']}]")
