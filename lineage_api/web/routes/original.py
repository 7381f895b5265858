"""The two routes of kafka-data-lineage, in its shapes. They show active flows only."""

from typing import Literal

from fastapi import APIRouter, Response
from typing_extensions import TypedDict

from kafka_lineage.answers import Graph, Node, TopicClients
from kafka_lineage.render.layout import arrange
from lineage_api.web.routes.query import HttpQueryDep

COLUMN_WIDTH, ROW_HEIGHT = 300, 100

router = APIRouter(prefix="/lineage", tags=["Original"])


class PlacedNode(TypedDict):
    """A node with a position, as kafka-data-lineage gave it."""

    id: str
    type: Literal["topic", "producer", "consumer", "connector", "ksql-query"]
    name: str
    x: int
    y: int


class PlainEdge(TypedDict):
    """An edge, as kafka-data-lineage gave it."""

    id: str
    source: str
    target: str


class PlacedGraph(TypedDict):
    """The graph of active flows, as kafka-data-lineage gave it."""

    nodes: list[PlacedNode]
    edges: list[PlainEdge]


@router.get("/topics", response_model=list[TopicClients])
async def topics(query: HttpQueryDep) -> Response:
    """The client ids that read and write each topic."""
    return await query.answer(lambda lineage, scope: lineage.active_clients(scope))


@router.get("/graph", response_model=PlacedGraph)
async def graph(query: HttpQueryDep) -> Response:
    """An application that both reads and writes is a consumer and a producer here, as it was there."""
    return await query.answer(lambda lineage, scope: placed_graph(lineage.graph(scope)))


def placed_graph(graph: Graph) -> PlacedGraph:
    known = {node["id"]: node for node in graph["nodes"]}
    nodes: dict[str, PlacedNode] = {}
    edges: list[PlainEdge] = []
    for edge in graph["edges"]:
        ends = known[edge["source"]], known[edge["target"]]
        if edge["state"] == "active" and "seen" in edge["evidence"] and any(end["type"] == "topic" for end in ends):
            source, target = _as_original(ends[0], "producer"), _as_original(ends[1], "consumer")
            nodes |= {source["id"]: source, target["id"]: target}
            edges.append(PlainEdge(id=edge["id"], source=source["id"], target=target["id"]))
    for id, (column, row) in arrange(list(nodes), [(edge["source"], edge["target"]) for edge in edges]).items():
        nodes[id]["x"], nodes[id]["y"] = column * COLUMN_WIDTH, row * ROW_HEIGHT
    return PlacedGraph(nodes=[nodes[id] for id in sorted(nodes)], edges=edges)


def _as_original(node: Node, role: Literal["producer", "consumer"]) -> PlacedNode:
    match node["type"]:
        case "topic" | "connector" | "ksql-query" as kind:
            return PlacedNode(id=node["id"], type=kind, name=node["name"], x=0, y=0)
    return PlacedNode(id=f"{node['id']}-{role}", type=role, name=node["name"], x=0, y=0)
