"""Marks what is left out unless `include` names it. Nothing that a user's application depends on may be hidden."""

import re

from kafka_lineage.facts import Action
from kafka_lineage.graph.model import Edge, Estate, Node
from kafka_lineage.identity.application import Party
from kafka_lineage.identity.clients import Kind
from kafka_lineage.pacing import paced

_PLUMBING = re.compile(
    r"__(consumer_offsets|transaction_state|share_group_state|cluster_metadata|remote_log_metadata)"
    r"|__(confluent|debezium|amazon_msk|strimzi|redpanda|(Kafka)?CruiseControl).*"
    r"|_confluent(?!-ksql-.*(query|transient)_).*|_schemas|_redpanda\..*|confluent-audit-log-events.*"
    r"|data-lineage-((fetch|produce|dlq)-requests|facts|.*-changelog)|.*-__assignor-__leader"
    r"|(open|spline)-lineage-topic|spline-open-lineage-aggregator-runs(-facts-changelog)?|data-lineage-flink-traces"
    r"|(_|(docker|kafka)[-_.])?connect[-_](configs?|offsets?|status(es)?)"
    r"|mm2-.*\.internal|.*\.checkpoints\.internal"
)
_PREFIXED_STORE = re.compile(r"(.*[-_.]connect[-_])(?:configs?|offsets?|status(?:es)?)")
_WORKER_STORES = ("-configs", "-offsets", "-statuses")
_STREAMS_OWN = re.compile(
    r".+-(changelog|repartition|subscription-(registration|response)(-\d+)?-topic)", re.IGNORECASE
)


def mark_internals(estate: Estate, processes: list[tuple[Node, Party]]) -> None:
    tuning = estate.tuning
    extra = re.compile(tuning.internal_topics) if tuning.internal_topics else None
    worker_topics = _worker_topics(estate)
    for node in estate.graph:
        if node.type == "topic":
            node.plumbing = node.name in tuning.own_topics or _PLUMBING.fullmatch(node.name) is not None
            node.plumbing |= node in worker_topics
            node.internal |= node.plumbing or bool(extra and extra.fullmatch(node.name))
            node.internal |= node.name.startswith(("__", "_confluent-ksql-")) or node.name.endswith(
                "ksql_processing_log"
            )
    for node, party in paced(processes):
        if Kind.STREAMS in party.kinds:
            _fold_streams_topics(estate, node, party)
        elif Kind.INFRASTRUCTURE in party.kinds and any(stem.endswith(_WORKER_STORES) for stem in party.stems):
            _mark_worker_topics(estate, node)
    for node, party in paced(processes):
        if node.definitions or node.pools:
            continue
        stores = [e.other(node) for e in node.edges]
        serves = Kind.INFRASTRUCTURE in party.kinds or all(_is_ksqldb_server(edge, node) for edge in node.edges)
        if serves and all(store.internal for store in stores):
            node.internal = True
            if not stores and not party.groups:
                node.notes.append("It only describes or administers, so it is in no flow.")


def _worker_topics(estate: Estate) -> set[Node]:
    """Connect's come in threes. Alone, `device-connect-status` is more likely a user's."""
    families: dict[tuple[str, str], list[Node]] = {}
    for node in estate.graph:
        if node.type == "topic" and (found := _PREFIXED_STORE.fullmatch(node.name)):
            families.setdefault((node.namespace, found[1]), []).append(node)
    return {node for family in families.values() if len(family) > 1 for node in family}


def _is_ksqldb_server(edge: Edge, client: Node) -> bool:
    topic = edge.other(client)
    logs = edge.source is client and topic.name.endswith("ksql_processing_log")
    return logs or (topic.plumbing and topic.name.startswith("_confluent-ksql-"))


def _mark_worker_topics(estate: Estate, worker: Node) -> None:
    """They can have any name, and each store's client reads its topic back."""
    for edge in worker.inputs:
        if any(fact.key.stem.endswith(_WORKER_STORES) for fact in edge.traffic):
            edge.source.internal = edge.source.plumbing = True


def _fold_streams_topics(estate: Estate, node: Node, party: Party) -> None:
    prefixes = tuple(f"{group}-" for group in party.groups)
    both_ways = party.topics(Action.READ) & party.topics(Action.WRITE)
    for edge in node.edges:
        topic = edge.other(node)
        if _STREAMS_OWN.fullmatch(topic.name) and (topic.name.startswith(prefixes) or topic.name in both_ways):
            users = {e.other(topic) for e in topic.edges if e.seen or e.declared}
            topic.internal |= users <= {node}
