"""Does every broker run the audit plugin, and can any one of them be lost?"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress

from confluent_kafka import KafkaException

from kafka_lineage.cli.checks import Finding
from kafka_lineage.errors import BadInput
from kafka_lineage.kafka.inspector import Inspector
from kafka_lineage.kafka.security import Connection
from kafka_lineage.sources.audit.check import HEARTBEAT_METHOD, PLATFORM, SWITCHED_OFF_METHOD, Check
from kafka_lineage.sources.audit.dialects import read_checks
from kafka_lineage.times import MINUTE, format_time

HEARD_WITHIN = MINUTE
"""Twice the longest that the plugin's `heartbeat.ms` may be."""
_RECORDS_AT_ONCE = 20_000

Brokers = Mapping[str, Mapping[int, str]]
"""The address of each broker that is up, by cluster id and node id."""


def check_plugin(
    inspector: Inspector, topics: Collection[str], sample: list[bytes], brokers: Brokers, now: int
) -> Iterator[Finding]:
    findings = list(judge_plugin(sample, brokers, now))
    if any(finding.status != "ok" for finding in findings):
        # On a busy cluster, the sample spans less than the time between two heartbeats.
        findings = list(judge_plugin([*sample, *_heartbeats(inspector, topics, now - HEARD_WITHIN)], brokers, now))
    yield from findings


def judge_plugin(values: Iterable[bytes], brokers: Brokers, now: int) -> Iterator[Finding]:
    """Says nothing of a cluster whose events are not the plugin's."""
    heard: dict[str, dict[str, int]] = {}
    switched_off: dict[str, dict[str, int]] = {}
    for check in _checks(values):
        if check.method in (HEARTBEAT_METHOD, SWITCHED_OFF_METHOD):
            nodes = (heard if check.method == HEARTBEAT_METHOD else switched_off).setdefault(check.cluster, {})
            nodes[check.resource] = max(check.time, nodes.get(check.resource, 0))
        elif check.since is not None and check.dialect == PLATFORM:  # Only the plugin folds these.
            heard.setdefault(check.cluster, {})
    for cluster in sorted((heard.keys() | switched_off.keys()) & brokers.keys()):
        beats, notices, ids = heard.get(cluster, {}), switched_off.get(cluster, {}), sorted(brokers[cluster])
        failures = [
            Finding("failed", "audit plugin", f"Broker {node} ({brokers[cluster][node]}) {fault}")
            for node in ids
            if (fault := _fault(beats.get(str(node), 0), notices.get(str(node), 0), now))
        ]
        yield from failures
        if not failures:
            yield Finding("ok", "audit plugin", f"Every broker of {cluster} runs it: {', '.join(map(str, ids))}.")


def _fault(last_heartbeat: int, last_switched_off: int, now: int) -> str | None:
    if last_switched_off > last_heartbeat and now - last_switched_off <= HEARD_WITHIN:
        return "has its plugin switched off, so its clients are unseen. Set lineage.audit.enabled=true on it."
    if now - last_heartbeat <= HEARD_WITHIN:
        return None
    since = f"since {format_time(last_heartbeat)}" if last_heartbeat else "among the newest events"
    return (
        f"has sent no heartbeat {since}, so its clients are unseen. "
        "Install the plugin on it, or check its lineage.audit.enabled, its log and its clock."
    )


def check_replicas(connection: Connection, topics: Collection[str]) -> Iterator[Finding]:
    """For a cluster of several brokers. Other checks tell of a topic that cannot be described."""
    inspector = Inspector(connection, "data-lineage")
    single = []
    for name in topics:
        with suppress(KafkaException, TimeoutError):
            partitions = inspector.describe([name])[name].partitions
            single += [name] if any(len(partition.replicas) < 2 for partition in partitions) else []
    if single:
        yield Finding(
            "warning",
            "replicas",
            f"These have one replica, so they stop whenever a broker does: {', '.join(single)}. "
            "Add replicas with kafka-reassign-partitions.",
        )


def _checks(values: Iterable[bytes]) -> Iterator[Check]:
    for value in values:
        with suppress(BadInput):
            yield from read_checks(value)


def _heartbeats(inspector: Inspector, topics: Collection[str], since: int) -> Iterator[bytes]:
    """With the notices of plugins that are switched off. Reads each partition backwards, a stretch at a time."""
    methods = (HEARTBEAT_METHOD.encode(), SWITCHED_OFF_METHOD.encode())
    partitions = inspector.partitions(topics)
    starts, ends = inspector.starts(partitions), inspector.ends(partitions)
    for partition, first in starts.items():
        for end in range(ends[partition], first, -_RECORDS_AT_ONCE):
            messages = list(inspector.read(*partition, max(first, end - _RECORDS_AT_ONCE), end))
            values = (message.value() or b"" for message in messages)
            yield from (value for value in values if any(method in value for method in methods))
            if messages and messages[0].timestamp()[1] < since:
                break
