"""The bridge's two Faust apps.

Clients key their events by job, so the first app keys them by run, less all that could be a secret. The second merges
them into a table, and tells Spline. It notes what it told only afterwards: a crash repeats a record, and loses none.
"""

import logging
import time
from collections.abc import Mapping

import msgspec

from kafka_lineage.clock import now
from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Fact, Gauge, GaugeKey, has_expired
from kafka_lineage.facts.codec import encode_fact, encode_key
from kafka_lineage.kafka.faust.app import BatchApp
from kafka_lineage.kafka.faust.batch import Batch, Handler
from kafka_lineage.kafka.faust.table import FactTable
from kafka_lineage.kafka.inspector import Inspector
from kafka_lineage.kafka.security.preflight import preflight
from kafka_lineage.kafka.sender import Sender
from kafka_lineage.kafka.service import run_service
from kafka_lineage.kafka.state.directory import StateDirectory, default_directory
from kafka_lineage.kafka.topics import CHANGELOG_CONFIG, PLAIN_CONFIG, TABLE, create_topics
from kafka_lineage.logs import configure_logs
from kafka_lineage.settings import Settings
from kafka_lineage.sources.openlineage import parse_event
from kafka_lineage.spline.plans import unsent_executions
from kafka_lineage.spline.runs import MergedRun
from kafka_lineage.spline.senders import SplineSender, sender_for

SWEEP_INTERVAL = 600.0
_SWEPT_AT_ONCE = 500
_log = logging.getLogger(__name__)


def run(settings: Settings) -> int:
    configure_logs(settings, "spline")
    connection, name = settings.connection(), settings.spline_application_id
    runs, source = f"{name}-runs", settings.openlineage_topic
    changelog, inspector = f"{runs}-{TABLE}-changelog", Inspector(connection, name)
    preflight(connection, reads=[source, runs, changelog], writes=[runs, changelog], groups=[name, runs])
    partitions = inspector.partition_count(runs) or settings.partitions
    configs = {source: PLAIN_CONFIG, runs: PLAIN_CONFIG, changelog: CHANGELOG_CONFIG}
    create_topics(connection, configs, partitions, settings.replication_factor)
    table = FactTable(settings, partitions, runs)
    folder = StateDirectory(
        (settings.data_dir or default_directory()) / "spline", inspector.topic_ids([changelog])[changelog]
    )
    keying = BatchApp(name, connection, [source], RunPartitioner(Sender(connection, name), runs))
    aggregator = RunAggregator(table, sender_for(settings), settings)
    merging = BatchApp(runs, connection, [runs], aggregator, folder=folder.path, declare_tables=table.declare)
    status = run_service("spline", settings, [keying, merging])
    table.close()
    folder.seal()
    return status


def _skip(batch: Batch, offset: int, reason: object) -> None:
    _log.warning("Skipping %s[%d] at offset %d: %s", batch.topic, batch.partition, offset, reason)


class RunPartitioner(Handler):
    """Keys OpenLineage events by run id, so that each run's events reach one partition."""

    def __init__(self, sender: Sender, topic: str) -> None:
        self._sender, self._topic = sender, topic

    def handle(self, batch: Batch) -> None:
        for offset, value in zip(batch.offsets, batch.values, strict=True):
            try:
                part = MergedRun.of(parse_event(value, now()))
            except BadInput as error:
                _skip(batch, offset, error)
                continue
            if part and part.fits():
                self._sender.send(self._topic, part.id.encode(), part.encode())
            elif part:
                _skip(batch, offset, "it has too many datasets for Spline")

    def flush(self) -> None:
        self._sender.flush()


class RunAggregator(Handler):
    """Merges each run's events and tells Spline. A run is stored as a gauge, dated by its last change here."""

    def __init__(self, table: FactTable, sender: SplineSender, settings: Settings) -> None:
        self._table, self._spline, self._settings = table, sender, settings
        self._sweeps: dict[int, tuple[float, bytes]] = {}

    def handle(self, batch: Batch) -> None:
        parts: dict[str, list[tuple[int, MergedRun]]] = {}
        for offset, value in zip(batch.offsets, batch.values, strict=True):
            try:
                part = MergedRun.decode(value)
                parts.setdefault(part.id, []).append((offset, part))
            except BadInput as error:
                _skip(batch, offset, error)
        rows = (self._merge(batch, listed) for listed in parts.values())
        changed = {encode_key(row.key): encode_fact(row) for row in rows if row}
        self._spline.flush()
        self._table.write(batch.partition, changed)

    def _merge(self, batch: Batch, parts: list[tuple[int, MergedRun]]) -> Gauge | None:
        offset, first = parts[0]
        key = GaugeKey("spline", first.id, "run")
        stored = self._table.shard(batch.partition).fact(encode_key(key))
        before = stored if isinstance(stored, Gauge) else Gauge(key, 0, None)
        merged = _run_in(before) if before.value else first
        for _, part in parts:
            merged.merge(part)
        if not merged.fits():
            _skip(batch, offset, "its run has too many datasets for Spline")
            return None
        for execution in unsent_executions(
            merged, self._settings.spline_api_version, failures=self._settings.spline_failures
        ):
            self._spline.send(execution)
        value = msgspec.json.decode(merged.encode())
        return None if value == before.value else Gauge(key, max(now(), before.time + 1), value)

    def release(self) -> None:
        self._table.release()

    def maintain(self, ends: Mapping[tuple[str, int], int]) -> None:
        for (topic, partition), end in ends.items():
            if topic == self._table.changelog:
                self._table.catch_up(partition, end)
                due, after = self._sweeps.get(partition, (0.0, b""))
                if time.monotonic() >= due:
                    after = self._table.expire(partition, after, _SWEPT_AT_ONCE, self.is_forgotten)
                    self._sweeps[partition] = (0.0 if after else time.monotonic() + SWEEP_INTERVAL, after)

    def is_forgotten(self, row: Fact, moment: int) -> bool:
        """A run that has not ended outlasts the gap, as its last event may name no dataset."""
        gap = self._settings.spline_inactivity_gap.total_seconds() * 1000
        is_over = isinstance(row, Gauge) and row.time < moment - gap and _run_in(row).end is not None
        return is_over or has_expired(row, moment)


def _run_in(row: Gauge) -> MergedRun:
    return MergedRun.decode(msgspec.json.encode(row.value))
