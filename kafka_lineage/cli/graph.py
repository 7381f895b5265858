"""`kafka-lineage graph`."""

from collections import defaultdict
from dataclasses import replace
from typing import Annotated, Any, Literal

from typer import Option

from kafka_lineage.answers import Graph
from kafka_lineage.cli.output import note, print_json, print_table, say, warn, write
from kafka_lineage.cli.shared_options import SourceOptions, with_shared_options
from kafka_lineage.errors import BadQuestion
from kafka_lineage.questions.parameters import one_of
from kafka_lineage.questions.requests import GraphRequest, ImpactRequest, SchemasRequest
from kafka_lineage.render.text import ago, describe_coverage, display_names, plural

GraphFormat = Literal["table", "json", "csv", "mermaid", "dot", "html", "openlineage", "asyncapi", "backstage"]
_OF_OWNERS = ("table", "json", "csv", "mermaid", "dot", "html")


@with_shared_options
def graph(
    request: GraphRequest,
    sources: SourceOptions,
    format: Annotated[GraphFormat, Option(help="How to print it.")] = "table",
) -> None:
    """Print who writes and reads each topic. Edges point the way data moves."""
    if request.group_by and format not in _OF_OWNERS:
        raise BadQuestion(f"with --group-by, --format is {one_of(_OF_OWNERS)}")
    if format == "asyncapi":
        write(_asyncapi(request, sources))
        return
    if format == "openlineage":
        request = replace(request, include=(*request.include, "columns"))
    answer = sources.answer(request)
    if answer["omitted"]:
        note(f"{plural(answer['omitted'], 'more node')} left out by --limit")
    if format == "json":
        print_json(answer)
    elif format == "table":
        (_print_owners if request.group_by else _print_flows)(answer)
    else:
        write(_render(answer, format, request))


def _render(answer: Graph, format: GraphFormat, request: GraphRequest) -> str:
    from kafka_lineage.render import backstage, diagrams, page, sheets
    from kafka_lineage.render import openlineage as outgoing

    renderers = {
        "csv": sheets.owners_csv if request.group_by else sheets.graph_csv,
        "mermaid": diagrams.mermaid,
        "dot": diagrams.dot,
        "html": page.html_page,
        "openlineage": outgoing.render,
        "backstage": backstage.backstage,
    }
    return renderers[format](answer)


def _asyncapi(request: GraphRequest, sources: SourceOptions) -> str:
    from kafka_lineage.render.asyncapi import asyncapi, topic_flows

    if len(request.focus) != 1:
        raise BadQuestion("an AsyncAPI document describes one application; name it with --focus")
    client = sources.client()
    options: dict[str, Any] = {name: getattr(request, name) for name in ("at", "since", "include", "window")}
    application = client.answer(ImpactRequest(request.focus[0], depth=1, limit=1, **options))["node"]
    if (kind := application["type"]) in ("topic", "dataset"):
        raise BadQuestion(f"an AsyncAPI document describes an application, and {application['name']} is a {kind}")
    answer = client.answer(replace(request, focus=[application["id"]], depth=1))
    warn(answer["warnings"])
    if answer["omitted"]:
        note(f"{plural(answer['omitted'], 'more node')} left out by --limit")
    topics = {topic["id"] for _, topic, _ in topic_flows(answer, application)}
    return asyncapi(answer, application, {id: client.answer(SchemasRequest(id, **options))["schemas"] for id in topics})


def _print_owners(answer: Graph) -> None:
    names = {node["id"]: node["name"] for node in answer["nodes"]}
    print_table(
        ["owner", "feeds", "state", "through"],
        (
            [names[edge["source"]], names[edge["target"]], edge["state"], [topic["name"] for topic in edge["topics"]]]
            for edge in answer["edges"]
        ),
    )
    if answer["edges"]:
        say()
    owners = sum(node["owner"] is not None for node in answer["nodes"])
    say(f"{plural(owners, 'owner')} and {plural(len(answer['edges']), 'edge')} at {answer['at']}.")
    for coverage in answer["coverage"]:
        say(describe_coverage(coverage))


def _print_flows(answer: Graph) -> None:
    """A row for each edge, under its topic or dataset: writers first, then readers."""
    nodes = {node["id"]: node for node in answer["nodes"]}
    names = display_names(answer["nodes"])
    rows: defaultdict[str, list[list[object]]] = defaultdict(list)
    for edge in answer["edges"]:
        is_read = nodes[edge["source"]]["type"] in ("topic", "dataset")
        data, other = (edge["source"], edge["target"]) if is_read else (edge["target"], edge["source"])
        if not {"seen", "declared"} & {*edge["evidence"]}:
            verb = f"{'refused' if 'denied' in edge['evidence'] else 'open'} {'to read' if is_read else 'to write'}"
        else:
            verb = "read by" if is_read else "written by"
        seen = ago(edge["last_seen"], answer["at"])
        facts = [nodes[other]["type"], edge["state"], seen, edge["evidence"], edge["rate"], edge["lag"]]
        rows[data].append([names[data], verb, names[other], *facts])
    linked = {end for edge in answer["edges"] for end in (edge["source"], edge["target"])}
    for id in nodes.keys() - linked:
        node = nodes[id]
        facts = [node["type"], node["state"], ago(node["last_seen"], answer["at"]), None, node["rate"], None]
        is_data = node["type"] in ("topic", "dataset")
        rows[id].append([names[id], "no flow", "", *facts] if is_data else ["", "no flow", names[id], *facts])
    rank = {"topic": 0, "dataset": 1}
    ordered = sorted(rows, key=lambda id: (rank.get(nodes[id]["type"], 2), names[id], id))
    print_table(
        ["topic or dataset", "flow", "who", "type", "state", "last seen", "evidence", "msg/s", "lag"],
        (row for id in ordered for row in sorted(rows[id], key=lambda row: (row[1] != "written by", row[1:3]))),
    )
    if nodes:
        say()
    say(f"{plural(len(nodes), 'node')} and {plural(len(answer['edges']), 'edge')} at {answer['at']}.")
    for coverage in answer["coverage"]:
        say(describe_coverage(coverage))
