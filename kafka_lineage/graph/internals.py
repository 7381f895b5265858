"""Marks what is left out unless `include` names it. Nothing that a user's application depends on may be hidden."""

import re

from kafka_lineage.facts import Action
from kafka_lineage.facts.client_ids import normalise_group
from kafka_lineage.graph.model import Edge, LineageGraph, Node
from kafka_lineage.identity.application import Application
from kafka_lineage.identity.clients import ClientKind
from kafka_lineage.pacing import paced
from kafka_lineage.setting_patterns import setting_pattern

_INFRASTRUCTURE = re.compile(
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
_QUIX_OWN = re.compile(r"(.+-)?(?:changelog|repartition)__(.+?)--.+")
"""Holds the workspace, on Quix Cloud, and the group."""


def mark_internals(graph: LineageGraph, processes: list[tuple[Node, Application]]) -> None:
    graph_settings = graph.graph_settings
    extra = setting_pattern(graph_settings.internal_topics) if graph_settings.internal_topics else None
    worker_topics = _worker_topics(graph)
    for node in graph.nodes:
        if node.type == "topic":
            node.infrastructure = (
                node.name in graph_settings.own_topics or _INFRASTRUCTURE.fullmatch(node.name) is not None
            )
            node.infrastructure |= node in worker_topics
            node.internal |= _is_quix_own(node)
            node.internal |= node.infrastructure or bool(extra and extra.fullmatch(node.name))
            node.internal |= node.name.startswith(("__", "_confluent-ksql-")) or node.name.endswith(
                "ksql_processing_log"
            )
    for node, application in paced(processes):
        if ClientKind.STREAMS in application.kinds:
            _fold_streams_topics(graph, node, application)
        elif ClientKind.INFRASTRUCTURE in application.kinds and any(
            normalised_id.endswith(_WORKER_STORES) for normalised_id in application.normalised_ids
        ):
            _mark_worker_topics(graph, node)
    for node, application in paced(processes):
        if node.definitions or node.possible_flows:
            continue
        topics = [e.other(node) for e in node.edges]
        serves = ClientKind.INFRASTRUCTURE in application.kinds or all(
            _is_ksqldb_server(edge, node) for edge in node.edges
        )
        if _only_keeps_infrastructure(node, application) or (serves and all(topic.internal for topic in topics)):
            node.internal = True
            if not topics and not application.groups:
                node.notes.append("It only describes or administers, so it is in no flow.")


def _only_keeps_infrastructure(node: Node, application: Application) -> bool:
    """As our services do, whatever they are called. Their tables' changelogs are named after their groups."""
    prefixes = tuple(f"{group}-" for group in application.groups)
    others = [topic for edge in node.edges if not (topic := edge.other(node)).infrastructure]
    return any(edge.traffic and edge.target.infrastructure for edge in node.outputs) and all(
        topic.name.startswith(prefixes) and topic.name.endswith("-changelog") for topic in others
    )


def _is_quix_own(topic: Node) -> bool:
    """Its clients have librdkafka's default id, so under a shared principal they are unattributed."""
    found = _QUIX_OWN.fullmatch(topic.name) if "__" in topic.name else None
    if not found:
        return False
    groups = {normalise_group(found[2]), normalise_group((found[1] or "") + found[2])}
    users = (edge.other(topic).application for edge in topic.edges if edge.seen or edge.declared)
    return all(user and (user.groups & groups or user.is_unattributed) for user in users)


def _worker_topics(graph: LineageGraph) -> set[Node]:
    """Connect's come in threes. Alone, `device-connect-status` is more likely a user's."""
    families: dict[tuple[str, str], list[Node]] = {}
    for node in graph.nodes:
        if node.type == "topic" and (found := _PREFIXED_STORE.fullmatch(node.name)):
            families.setdefault((node.namespace, found[1]), []).append(node)
    return {node for family in families.values() if len(family) > 1 for node in family}


def _is_ksqldb_server(edge: Edge, client: Node) -> bool:
    topic = edge.other(client)
    logs = edge.source is client and topic.name.endswith("ksql_processing_log")
    return logs or (topic.infrastructure and topic.name.startswith("_confluent-ksql-"))


def _mark_worker_topics(graph: LineageGraph, worker: Node) -> None:
    """They can have any name, and each store's client reads its topic back."""
    for edge in worker.inputs:
        if any(fact.key.normalised_id.endswith(_WORKER_STORES) for fact in edge.traffic):
            edge.source.internal = edge.source.infrastructure = True


def _fold_streams_topics(graph: LineageGraph, node: Node, application: Application) -> None:
    prefixes = tuple(f"{group}-" for group in application.groups)
    both_ways = application.topics(Action.READ) & application.topics(Action.WRITE)
    for edge in node.edges:
        topic = edge.other(node)
        if _STREAMS_OWN.fullmatch(topic.name) and (topic.name.startswith(prefixes) or topic.name in both_ways):
            users = {e.other(topic) for e in topic.edges if e.seen or e.declared}
            topic.internal |= users <= {node}
