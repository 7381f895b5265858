"""`kafka-lineage retire`."""

from typing import Annotated, Literal

from typer import Option

from kafka_lineage.cli.impact import print_gate
from kafka_lineage.cli.output import print_json, print_table, say
from kafka_lineage.cli.shared_options import SourceOptions, with_shared_options
from kafka_lineage.gate_answers import Retirement
from kafka_lineage.questions.requests import RetireRequest
from kafka_lineage.render.text import ago, describe_verdict, short_time


@with_shared_options
def retire(
    request: RetireRequest,
    sources: SourceOptions,
    format: Annotated[Literal["table", "json"], Option(help="How to print it.")] = "table",
) -> None:
    """Show what is known of a topic's use, and the commands that retire it reversibly. It runs none of them."""
    answer = sources.answer(request)
    if format == "json":
        print_json(answer)
        return
    _print_writes(answer)
    _print_holders(answer)
    print_gate(describe_verdict(answer, answer["gate"], None), answer["gate"], answer["at"])
    say()
    say("The plan. Nothing has been run. Set BOOTSTRAP, and add --command-config where you sign in.")
    for step in answer["plan"]:
        say()
        say(f"# {step['name']}: {step['text']}")
        for command in step["commands"]:
            say(command)


def _print_writes(answer: Retirement) -> None:
    say(f"Topic {answer['node']['name']}")
    if answer["never_written"]:
        say("  Nothing has ever been written to it.")
    elif not (answer["newest_record"] or answer["last_write"]):
        say("  When it was last written is not known.")
    for title, time in (
        ("Newest record when it was first polled", answer["newest_record"]),
        ("Last seen to be written", answer["last_write"]),
        ("Denied to everyone since", answer["denied_since"]),
    ):
        if time:
            say(f"  {title}: {short_time(time)} UTC, {ago(time, answer['at'])}.")


def _print_holders(answer: Retirement) -> None:
    at = answer["at"]
    say()
    print_table(
        ["group", "last commit", "lag", "members"],
        ([each["group"], ago(each["last_commit"], at), each["lag"], each["members"]] for each in answer["groups"]),
    )
    if not answer["groups"]:
        say("No group is known to hold offsets for it.")
    say()
    print_table(
        ["principal", "permission", "operation", "on", "from"],
        (
            [
                acl["principal"],
                acl["permission"],
                acl["operation"],
                acl["resource"] + (" (prefix)" if acl["pattern_type"] == "prefixed" else ""),
                None if acl["host"] == "*" else acl["host"],
            ]
            for acl in answer["acls"]
        ),
    )
    if not answer["acls"]:
        unknown = "Its ACLs are not known. Add kafka://HOST:PORT as a source, with Describe on the cluster."
        say({True: "No ACL covers it.", False: "The cluster has no authorizer.", None: unknown}[answer["authorizer"]])
    if answer["refusals"]:
        say()
        print_table(
            ["refused", "owner", "last"],
            ([each["node"]["name"], each["node"]["owner"], ago(each["last_seen"], at)] for each in answer["refusals"]),
        )
