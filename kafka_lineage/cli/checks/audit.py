"""Do the brokers route to the audit topics all that lineage needs? Judged by the newest events."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from confluent_kafka import KafkaException

from kafka_lineage.cli.checks import Finding
from kafka_lineage.cli.checks.brokers import Brokers, check_plugin
from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Action
from kafka_lineage.kafka.audit_sources import AuditSource
from kafka_lineage.kafka.inspector import Inspector
from kafka_lineage.kafka.security.preflight import DiagnosticClient
from kafka_lineage.kafka.security.remedies import explain
from kafka_lineage.sources.audit import unwrap_binary
from kafka_lineage.sources.audit.check import AUTHORIZER_LOG, CLOUD, REDPANDA, key_of
from kafka_lineage.sources.audit.dialects import read_checks
from kafka_lineage.times import MINUTE

SAMPLE = 20_000
STALE_AFTER = 10 * MINUTE

_NO_EVENTS = (
    "Check LINEAGE_AUDIT_TOPICS. With our plugin, a broker's log says why it cannot write; "
    "with another audit log, check its routes."
)
_CONFLUENT_ROUTE = "If clients do, route `{}` for crn:///kafka=*/{}=* in confluent.security.event.router.config."
_REDPANDA_ROUTE = "If clients do, add `{}` to audit_enabled_event_types."
# What is looked for, the actions that show it, and the category and resource that a broker routes it by.
_ROUTES = (
    ("reads a topic", {Action.READ}, "consume", "topic"),
    ("writes a topic", {Action.WRITE}, "produce", "topic"),
    ("uses a group", {Action.MEMBER, Action.LEAVE, Action.COMMIT, Action.LOOKUP}, "consume", "group"),
)


def check_audit(source: AuditSource, group: str, brokers: Brokers, now: int) -> Iterator[Finding]:
    with DiagnosticClient(source.connection) as probe:
        problems = list(probe.problems(audit_topics=source.topics, groups=[group]))
    yield from (Finding("failed", "audit", str(problem)) for problem in problems)
    if problems:
        return
    inspector = Inspector(source.connection, group)
    try:
        values = _newest_events(inspector, source.topics)
        yield from judge(", ".join(source.topics), values, now)
        yield from check_plugin(inspector, source.topics, values, brokers, now)
    except (KafkaException, TimeoutError) as error:
        yield Finding("failed", "audit", str(explain(error, source.connection)))


def judge(topics: str, values: list[bytes], now: int) -> Iterator[Finding]:
    actions: set[Action] = set()
    dialects: set[str] = set()
    newest, reasons = 0, []
    for value in values:
        try:
            for check in read_checks(value):
                actions.update([key_of(check).action] if check.granted else [])
                dialects.add(check.dialect)
                newest = max(newest, check.time)
        except BadInput as error:
            reasons.append(str(error))
    if len(reasons) == len(values):
        found = f"no audit events ({reasons[-1]})" if values else "nothing"
        yield Finding("failed", "audit", f"{topics} holds {found}. {_NO_EVENTS}")
        return
    yield Finding("ok", "audit", f"Understood {len(values) - len(reasons):,} of the newest events in {topics}.")
    if reasons:
        yield Finding("warning", "audit", f"{len(reasons):,} would be dead-lettered, such as: {reasons[-1]}.")
    if now - newest > STALE_AFTER:
        age = f"The newest event is {(now - newest) // MINUTE:,} minutes old."
        yield Finding("warning", "audit", f"{age} Check that the brokers still write to {topics}, and their clocks.")
    for what, showing, category, resource in _ROUTES:
        if actions & showing:
            yield Finding("ok", "audit route", f"A client that {what} is logged.")
        else:
            remedy = _route_remedy(dialects, actions).format(category, resource)
            yield Finding("warning", "audit route", f"None of those events shows a client that {what}. {remedy}")


def _route_remedy(dialects: set[str], actions: set[Action]) -> str:
    if Action.HEARTBEAT in actions:
        return "If clients do, check that every broker runs the audit plugin."
    if REDPANDA in dialects:
        return _REDPANDA_ROUTE
    if CLOUD in dialects:
        return "Confluent Cloud logs only a connection's first request, and only where that is turned on."
    if AUTHORIZER_LOG in dialects:
        return "If clients do, set the logger kafka.authorizer.logger to DEBUG."
    return _CONFLUENT_ROUTE


def _newest_events(inspector: Inspector, topics: Iterable[str]) -> list[bytes]:
    partitions = inspector.partitions(list(topics))
    starts, ends = inspector.starts(partitions), inspector.ends(partitions)
    share = max(1, SAMPLE // max(1, len(partitions)))

    def tail(partition: tuple[str, int]) -> list[bytes]:
        start = max(starts[partition], ends[partition] - share)
        return [_event(message) for message in inspector.read(*partition, start, ends[partition])]

    with ThreadPoolExecutor(8) as pool:
        return [value for values in pool.map(tail, partitions) for value in values]


def _event(message: Any) -> bytes:
    return unwrap_binary(dict(message.headers() or ()), message.value() or b"")
