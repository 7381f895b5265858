"""The topics that Kubernetes resources declare, as descriptions."""

from collections.abc import Iterator

from kafka_lineage.definitions import Description, Finding, GraphContext, Notice, Ref
from kafka_lineage.facts import FactSet
from kafka_lineage.sources.kubernetes.statements import TOPICS


def interpret(facts: FactSet, graph: GraphContext) -> Iterator[Finding]:
    aliases = {cluster.alias for cluster in graph.config.clusters}
    unplaced = set()
    for statement in TOPICS.sorted(facts):
        if topic := statement.value:
            cluster = topic.cluster if topic.cluster in aliases else ""
            unplaced |= {topic.cluster} - {cluster, ""}
            details = {"partitions": topic.partitions} if topic.partitions else {}
            yield Description(ref=Ref("topic", cluster, statement.key.subject), exists=True, details=details)
    if len(unplaced) > 1:
        yield Notice(
            "clusters-merged",
            f"KafkaTopics of several clusters ({', '.join(sorted(unplaced))}) are shown as those of one. "
            "Give each cluster's files apart, or list the clusters in lineage.toml with those names as aliases.",
        )
