"""`kafka-lineage coverage`."""

from typing import Annotated, Literal

from typer import Option

from kafka_lineage.cli.impact import print_checks
from kafka_lineage.cli.output import print_json, print_table, say
from kafka_lineage.cli.shared_options import SourceOptions, with_shared_options
from kafka_lineage.gate_answers import ClusterTimeline
from kafka_lineage.questions.requests import CoverageRequest
from kafka_lineage.render.text import describe_period, plural


@with_shared_options
def coverage(
    request: CoverageRequest,
    sources: SourceOptions,
    format: Annotated[Literal["table", "json"], Option(help="How to print it.")] = "table",
) -> None:
    """Show when each broker was watched, and whether the audit log explains the offsets. By default, for 35 days."""
    answer = sources.answer(request)
    if format == "json":
        print_json(answer)
        return
    say(f"Coverage {describe_period(answer['period'])}.")
    if not answer["clusters"]:
        say("No audit log or admin collector watches any cluster.")
    for cluster in answer["clusters"]:
        _print_cluster(cluster)


def _print_cluster(cluster: ClusterTimeline) -> None:
    offsets = cluster["offsets"]
    say()
    say(f"Cluster {cluster['alias'] or cluster['cluster']}")
    spans = [("audit log", "ran", span["from"], span["to"]) for span in cluster["audit_log"]]
    spans += [("offsets", "polled", span["from"], span["to"]) for span in offsets["polled"]]
    for broker in cluster["brokers"]:
        name = f"broker {broker['id'] or broker['address']}"
        spans += [(name, span["state"], span["from"], span["to"]) for span in broker["spans"]]
    print_table(["what", "state", "from", "to"], ([*span[:2], *map(_to_the_second, span[2:])] for span in spans))
    if cluster["controllers"]:
        say(f"Controllers, which serve no clients: {', '.join(cluster['controllers'])}.")
    if offsets["unaudited"]:
        say()
        say(f"{plural(len(offsets['unaudited']), 'move')} of offsets with no audit event:")
        print_table(
            ["topic", "what", "last"],
            (
                [
                    move["topic"],
                    f"group {move['group']} moved" if move["group"] else "grew",
                    _to_the_second(move["times"][-1]["to"]),
                ]
                for move in offsets["unaudited"]
            ),
        )
    say()
    print_checks(cluster["checks"], [])


def _to_the_second(time: str) -> str:
    return time[:19].replace("T", " ")
