"""`kafka-lineage impact`, and the gate."""

from typing import Annotated, Literal

from typer import Exit, Option

from kafka_lineage.answers import Caveat, Gate, GateCheck, Impact
from kafka_lineage.cli.output import note, print_json, print_table, say, write
from kafka_lineage.cli.shared_options import SourceOptions, with_shared_options
from kafka_lineage.questions.requests import ImpactRequest
from kafka_lineage.render.markdown import impact_markdown
from kafka_lineage.render.sheets import impact_csv
from kafka_lineage.render.text import ago, describe_check, describe_period, describe_verdict, display_names, plural

STATUSES = {"unused": 0, "used": 1, "unknown": 2}


@with_shared_options
def impact(
    request: ImpactRequest,
    sources: SourceOptions,
    format: Annotated[Literal["table", "json", "markdown", "csv"], Option(help="How to print it.")] = "table",
) -> None:
    """List what depends on a node: what may break if it changes."""
    answer = sources.answer(request)
    gate, upstream, column = answer.get("gate"), request.upstream, request.column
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
            print_gate(describe_verdict(answer, gate, column), gate, answer["at"])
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


def print_gate(verdict: str, gate: Gate, at: str) -> None:
    say()
    say(verdict)
    for user in gate["users"]:
        owner = f", owned by {user['owner']}" if user["owner"] else ""
        seen = f"; last seen {ago(user['last_seen'], at)}" if user["last_seen"] else ""
        say(f"  {user['name']} ({user['type']}{owner}{seen})")
    for blocker in gate["blockers"] if gate["verdict"] == "unknown" else ():
        say(f"  {blocker['message']} [{blocker['code']}]")
    if checks := gate.get("checks"):  # A server of release 0.1.0 sends none.
        say()
        say(f"Checked {describe_period(gate['period'])}:")
        print_checks(checks, gate["blockers"] if gate["verdict"] == "unknown" else [])


def print_checks(checks: list[GateCheck], printed: list[Caveat]) -> None:
    """Blockers that were just printed are named by their codes alone."""
    codes = {blocker["code"] for blocker in printed}
    for check in checks:
        repeats = check["codes"] and codes.issuperset(check["codes"])
        tags = "".join(f" [{code}]" for code in check["codes"])
        say(f"  {check['name']:<9}  {describe_check(check):<8}  {'See' if repeats else check['detail']}{tags}")
