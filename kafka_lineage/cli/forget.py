"""`kafka-lineage forget`."""

from typing import Annotated

from typer import Argument, Option

from kafka_lineage.cli.options import OutputFormat
from kafka_lineage.cli.output import note, print_json, say
from kafka_lineage.errors import BadQuestion
from kafka_lineage.render.text import plural


def forget(
    node: Annotated[str, Argument(metavar="NODE", help="An id, type:name, type:name@cluster, or a bare name.")],
    url: Annotated[
        str | None, Argument(metavar="[URL]", help="The server (by default LINEAGE_URL, or localhost:8080).")
    ] = None,
    edge_to: Annotated[str | None, Option(metavar="NODE", help="Forget only the flow to this node.")] = None,
    format: Annotated[OutputFormat, Option(help="How to print it.")] = OutputFormat.TABLE,
) -> None:
    """Have a server forget a node or flow that is wrong, or came from a test. New traffic brings it back."""
    from kafka_lineage.graph.model import make_id
    from kafka_lineage.loading.remote import Server
    from kafka_lineage.questions.requests import ImpactRequest

    if url is not None and not url.lower().startswith(("http://", "https://")):
        raise BadQuestion("forget changes what a server stores, so give its URL; serve files with --data-dir first")
    if edge_to == "":
        raise BadQuestion("--edge-to is empty; is a shell variable unset?")
    server = Server(url)
    # By id, as a name may hold a slash.
    ends = [
        server.answer(ImpactRequest(name, depth=1, limit=1))["node"]["id"]
        for name in (node, edge_to)
        if name is not None
    ]
    answer = server.delete(f"/api/v1/edges/{make_id('edge', *ends)}" if edge_to else f"/api/v1/nodes/{ends[0]}")
    if format is OutputFormat.JSON:
        print_json(answer)
        return
    say(f"Forgot {answer['name']}.")
    if answer["topics"]:
        say(f"The gate now has the blocker `forgotten` for {plural(len(answer['topics']), 'topic')}.")
    for line in answer["notes"]:
        note(line)
