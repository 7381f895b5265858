"""When each flow on a topic was last seen, and its lag, for Prometheus."""

from heapq import nsmallest
from typing import NamedTuple

from kafka_lineage.graph.model import Edge
from kafka_lineage.questions.context import QueryContext
from kafka_lineage.questions.events import flow_ends


class FlowSample(NamedTuple):
    """One flow's values. Applications with the same name and owner count as one."""

    last_seen: int
    lag: int | None


FLOW_LABELS = ("cluster", "topic", "application", "owner", "direction")


def flow_samples(context: QueryContext, limit: int) -> tuple[dict[tuple[str, ...], FlowSample], int]:
    """By the values of `FLOW_LABELS`, and how many flows were left out. Those with an owner come first."""
    snapshot, labels = context.snapshot, context.node_index.labels

    def rank(edge: Edge) -> tuple[bool, int, str, str]:
        # By age and not by activity: a series must not vanish just when its flow stops.
        first = min(fact.history.first for fact in edge.seen)
        return not (labels[edge.source].owner or labels[edge.target].owner), first, edge.source.id, edge.target.id

    topics = (node for node in context.graph.nodes if node.type == "topic" and snapshot.shows(node))
    edges = [edge for topic in topics for edge in topic.edges if edge.seen and snapshot.shows(edge.other(topic))]
    samples: dict[tuple[str, ...], FlowSample] = {}
    for edge in nsmallest(limit, edges, key=rank):
        process, topic, reads = flow_ends(edge)
        cluster = context.graph.clusters.names(topic.namespace)[-1]
        key = (cluster, topic.name, process.name, labels[process].owner or "", "read" if reads else "write")
        known = samples.get(key, FlowSample(0, None))
        lags = [lag for lag in (known.lag, context.lag(edge) if reads else None) if lag is not None]
        last_seen = max(known.last_seen, *(fact.history.last for fact in edge.seen))
        samples[key] = FlowSample(last_seen, max(lags, default=None))
    return samples, max(0, len(edges) - limit)
