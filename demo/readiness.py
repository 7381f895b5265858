"""Whether the demo's flows have reached the graph, and if not, the stage where their events stop."""

import time
from collections.abc import Mapping
from datetime import datetime

import httpx
from confluent_kafka import ConsumerGroupTopicPartitions, KafkaException, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec

from demo import scenario
from kafka_lineage.answers import Graph

# The longest that the plugin, the forwarder and the aggregator together hold the repeats of a flow.
RECENT_SECONDS = 20.0

_FORWARDER_GROUP = "data-lineage-forwarder"
_FORWARDED = ("data-lineage-fetch-requests", "data-lineage-produce-requests")
_CHANGELOG = "data-lineage-aggregator-facts-changelog"
# In the order that events pass them, each with what it means if the stage stands still.
_STAGES = {
    "the source connector": f"nothing is written to {scenario.TRADES}",
    "the broker's audit log": f"clients are at work, but nothing is written to {scenario.AUDIT_TOPIC}",
    "the forwarder": "the audit topic grows, but the forwarder does not read it",
    "the audit log's routes": "the forwarder reads the audit topic, but finds no read or write in it",
    "the aggregator": f"the forwarder sends flows, but nothing is written to {_CHANGELOG}",
}

Flow = tuple[str, str]


def served_graph(url: str) -> Graph:
    graph: Graph = httpx.get(f"{url}/api/v1/graph", timeout=60, trust_env=False).raise_for_status().json()
    return graph


def seen_flows(url: str, since: float = 0) -> set[Flow]:
    """The active flows that a server has seen traffic on since a time, as pairs of names."""
    graph = served_graph(url)
    names = {node["id"]: node["name"] for node in graph["nodes"]}
    return {
        (names[edge["source"]], names[edge["target"]])
        for edge in graph["edges"]
        if edge["state"] == "active" and "seen" in edge["evidence"]
        if edge["last_seen"] and datetime.fromisoformat(edge["last_seen"]).timestamp() >= since
    }


class FlowCheck:
    """Looks for flows in a server's graph. Only recent traffic counts, as the graph also holds earlier runs."""

    def __init__(self, url: str, admin: AdminClient, expected: set[Flow], recent: float = RECENT_SECONDS) -> None:
        self._url = url
        self._admin = admin
        self._expected = expected
        self._since = time.time() - recent

    def passes(self) -> bool:
        try:
            return not self._missing()
        except httpx.HTTPError:
            return False

    def diagnose(self) -> str:
        """Watches each stage for some seconds, and names the first that stands still."""
        try:
            before = self._positions()
            time.sleep(RECENT_SECONDS)
            after = self._positions()
            return explain(before, after, self._missing(), self._expected)
        except KafkaException as error:
            return f"Events stop at the broker: {error.args[0].str()}."
        except httpx.HTTPError as error:
            return f"Events stop at the API: {self._url} gives no graph ({str(error).splitlines()[0]})."

    def _missing(self) -> set[Flow]:
        return self._expected - seen_flows(self._url, self._since)

    def _positions(self) -> dict[str, int]:
        positions = (
            self._written(scenario.TRADES),
            self._written(scenario.AUDIT_TOPIC),
            self._committed(_FORWARDER_GROUP),
            self._written(*_FORWARDED),
            self._written(_CHANGELOG),
        )
        return dict(zip(_STAGES, positions, strict=True))

    def _written(self, *names: str) -> int:
        topics = self._admin.list_topics(timeout=15).topics
        ends = {
            TopicPartition(name, number): OffsetSpec.latest()  # type: ignore[no-untyped-call]
            for name in names
            if name in topics
            for number in topics[name].partitions
        }
        replies = self._admin.list_offsets(ends, request_timeout=15).values() if ends else ()
        return sum(reply.result().offset for reply in replies)

    def _committed(self, group: str) -> int:
        replies = self._admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(group)], request_timeout=15)
        return sum(max(0, partition.offset) for partition in replies[group].result().topic_partitions)


def explain(before: Mapping[str, int], after: Mapping[str, int], missing: set[Flow], expected: set[Flow]) -> str:
    """Names the first stage whose position did not move, or else the flows that are missing."""
    for stage, meaning in _STAGES.items():
        if after[stage] == before[stage]:
            return f"Events stop at {stage}: {meaning}."
    if not missing:
        return "The demo's flows reached the graph, but too late. The machine may be short of CPU time."
    if missing == expected:
        return "Events stop at the API: the aggregator stores flows, but the graph has none of the demo's."
    flows = ", ".join(f"{source} -> {target}" for source, target in sorted(missing))
    return f"Events reach the graph, but none for {flows}. Check those clients."
