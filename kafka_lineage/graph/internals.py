"""Marks what is left out unless `include` names it. Nothing that a user's application depends on may be hidden."""

import re
from collections.abc import Iterable

from kafka_lineage.facts import Action
from kafka_lineage.facts.client_ids import normalise_group
from kafka_lineage.graph.doubts import offer_for_doubts
from kafka_lineage.graph.labels import matching_labels
from kafka_lineage.graph.model import Edge, Hidden, Node
from kafka_lineage.graph.tables import Cause, Tables
from kafka_lineage.identity.application import Application
from kafka_lineage.identity.clients import ClientKind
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


def settle_data(tables: Tables, node: Node) -> None:
    """Runs once all processes have their edges, so it also drops a topic or dataset that nothing shows any more."""
    if tables.graph.holds(node):
        is_used = any(edge.is_owned for edges in (node.inputs, node.outputs) for edge in edges)
        if is_used or node.ref in tables.data.rows:
            before = node.hidden
            _hide(tables, node, _how_hidden(tables, node))
            for edge in node.own_edges if node.hidden != before else ():
                tables.neighbour_hidden.send(edge.other(node))
        else:
            tables.editor.remove(node)
    tables.data_settled.send(node)


def _how_hidden(tables: Tables, node: Node) -> Hidden:
    name, settings = node.name, tables.graph.graph_settings
    hidden = max(tables.hiding.get(node), default=Hidden.NO)
    if node.type == "topic":
        if _is_worker_topic(tables, node) or name in settings.own_topics or _INFRASTRUCTURE.fullmatch(name):
            return Hidden.INFRASTRUCTURE
        if (
            name.startswith(("__", "_confluent-ksql-"))
            or name.endswith("ksql_processing_log")
            or (settings.internal_topics and setting_pattern(settings.internal_topics).fullmatch(name))
            or _is_quix_own(tables, node)
        ):
            return max(hidden, Hidden.INTERNAL)
    if any(description.internal for description in node.descriptions) or _is_streams_own(tables, node):
        return max(hidden, Hidden.INTERNAL)
    return hidden


def settle_process(tables: Tables, node: Node) -> None:
    if not tables.graph.holds(node):
        return
    application = node.application
    internal = bool(node.definitions) and all(definition.internal for definition in node.definitions)
    (process,) = tables.processes.rows[node.id]
    if application and not (node.definitions or application.may_read_any or process.is_contested):
        edges = node.own_edges
        serves = ClientKind.INFRASTRUCTURE in application.kinds or all(_is_ksqldb_server(edge, node) for edge in edges)
        internal = _only_keeps_infrastructure(node, application, edges) or (
            serves and all(edge.other(node).hidden for edge in edges)
        )
        if internal and not edges and not application.groups:
            tables.notes.add(node.id, (Cause.NO_FLOW, "It only describes or administers, so it is in no flow."))
    _hide(tables, node, Hidden.INTERNAL if internal else Hidden.NO)
    offer_for_doubts(tables, node, process.order)


def _hide(tables: Tables, node: Node, hidden: Hidden) -> None:
    """A label has the last word, but hides or shows nothing else."""
    chosen = [label.internal for label in matching_labels(tables.graph, node)] if tables.labels_hide else []
    internal = next((each for each in chosen if each is not None), hidden != Hidden.NO)
    infrastructure = internal and hidden is Hidden.INFRASTRUCTURE
    if (node.hidden, node.internal, node.infrastructure) != (hidden, internal, infrastructure):
        node.hidden, node.internal, node.infrastructure = hidden, internal, infrastructure
        tables.editor.touch(node)


def _only_keeps_infrastructure(node: Node, application: Application, edges: list[Edge]) -> bool:
    """As our services do, whatever they are called. Their tables' changelogs are named after their groups."""
    if not any(edge.traffic and edge.target.hidden is Hidden.INFRASTRUCTURE for edge in node.outputs):
        return False
    prefixes = tuple(f"{group}-" for group in application.groups)
    others = [topic for edge in edges if (topic := edge.other(node)).hidden is not Hidden.INFRASTRUCTURE]
    return all(topic.name.startswith(prefixes) and topic.name.endswith("-changelog") for topic in others)


def _application_of(tables: Tables, process: Node) -> Application | None:
    tables.process_changed.watch(process)
    return process.application


def _users(topic: Node) -> set[Node]:
    return {edge.other(topic) for edge in topic.own_edges if edge.seen or edge.declared}


def _is_quix_own(tables: Tables, topic: Node) -> bool:
    """Its clients have librdkafka's default id, so under a shared principal they are unattributed."""
    found = _QUIX_OWN.fullmatch(topic.name) if "__" in topic.name else None
    if not found:
        return False
    groups = {normalise_group(found[2]), normalise_group((found[1] or "") + found[2])}
    users = (_application_of(tables, user) for user in _users(topic))
    return all(user and (user.groups & groups or user.is_unattributed) for user in users)


def _is_worker_topic(tables: Tables, topic: Node) -> bool:
    """Connect's come in threes. Alone, `device-connect-status` is more likely a user's."""
    if not (found := "connect" in topic.name and _PREFIXED_STORE.fullmatch(topic.name)):
        return False
    tables.worker_topics.add(family := (topic.namespace, found[1]), topic)
    return any(other is not topic for other in tables.worker_topics.get(family))


def _is_ksqldb_server(edge: Edge, client: Node) -> bool:
    topic = edge.other(client)
    logs = edge.source is client and topic.name.endswith("ksql_processing_log")
    return logs or (topic.hidden is Hidden.INFRASTRUCTURE and topic.name.startswith("_confluent-ksql-"))


def stores_of_worker(application: Application, inputs: Iterable[Edge]) -> list[Node]:
    """A Connect worker's topics can have any name, and each store's client reads its topic back."""
    if ClientKind.INFRASTRUCTURE not in application.kinds or ClientKind.STREAMS in application.kinds:
        return []
    return [edge.source for edge in inputs if any(f.key.normalised_id.endswith(_WORKER_STORES) for f in edge.traffic)]


def _is_streams_own(tables: Tables, topic: Node) -> bool:
    if not _STREAMS_OWN.fullmatch(topic.name) or len(users := _users(topic)) > 1:
        return False
    for process in users or {edge.other(topic) for edge in topic.own_edges}:
        application = _application_of(tables, process)
        if application and ClientKind.STREAMS in application.kinds:
            if topic.name.startswith(tuple(f"{group}-" for group in application.groups)):
                return True
            if topic.name in application.topics(Action.READ) & application.topics(Action.WRITE):
                return True
    return False
