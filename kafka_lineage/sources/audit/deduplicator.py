"""Folds audit events into deltas. This is the hot path: a repeat costs one decode, one look-up and two appends."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Action, ActivityDelta, ActivityKey, History
from kafka_lineage.facts.client_ids import LENGTH_LIMIT, proves_nothing
from kafka_lineage.sources.audit import confluent
from kafka_lineage.sources.audit.bucket import OFFSET_BITS, Bucket, Slot
from kafka_lineage.sources.audit.check import key_of
from kafka_lineage.sources.audit.dialects import read_checks
from kafka_lineage.sources.audit.heartbeats import clock_leads
from kafka_lineage.sources.audit.name_limit import NameLimit
from kafka_lineage.times import FUTURE_LIMIT, MINUTE, format_time, to_datetime

_PAIRED = {Action.COMMIT, Action.TXN_COMMIT, Action.LOOKUP, Action.POSITION}
_UNHURRIED = {Action.DESCRIBE, Action.LOOKUP, Action.OTHER, Action.FEED}
_AT_ONCE = {Action.LEAVE, Action.CREATE, Action.DELETE, Action.DROPPED}
_FEED = Action.FEED  # Looking up a member of an enum is slow.
_SWITCHED_OFF = Action.SWITCHED_OFF
_FEED_SHOWS = {Action.READ: "reads", Action.WRITE: "writes"}

# As a dictionary key, one string of bytes is found sooner than nested structs, and takes a fifth of the memory.
_fingerprint = msgspec.msgpack.Encoder().encode


class Rejected(NamedTuple):
    """An audit record that could not be understood, and why."""

    offset: int
    value: bytes
    reason: str


class AuditDeduplicator:
    """Turns a stream of audit events into one delta for each activity key.

    Holds nothing back: once the output of `take_all` is safe, so is every event that was added.
    """

    def __init__(self) -> None:
        self.held = 0
        """Events added since the last `take_all`."""
        self._origins: dict[str, int] = {}
        self._buckets: dict[ActivityKey, Bucket] = {}
        self._repeats: dict[bytes, Slot] = {}
        self._new: dict[ActivityKey, Bucket] = {}
        self._leavers: set[tuple[str, str, str]] = set()
        self._limit = NameLimit()

    def add(
        self, origin: str, offsets: Iterable[int], values: Iterable[bytes], now: int, cluster: str = ""
    ) -> list[Rejected]:
        """Never raises for bad input. Offsets ascend. `cluster` is for the dialects that name none."""
        base = self._origins.setdefault(origin, len(self._origins)) << OFFSET_BITS
        decode, fingerprint, find = confluent.decode_event, _fingerprint, self._repeats.get
        horizon = to_datetime(now + FUTURE_LIMIT)
        dawn = to_datetime(MINUTE)
        rejected = []
        count = 0
        for offset, value in zip(offsets, values, strict=False):
            count += 1
            try:
                event = decode(value)
                time, slot = event.time, find(data := fingerprint(event.data))
                if slot is not None and dawn < time <= horizon:
                    slot.append(time)
                    slot.append(base + offset)
                    continue
            except (ValueError, TypeError, RecursionError):
                event, data = None, b""
            try:
                if slot := self._add_unknown(event, value, base + offset, now, cluster):
                    self._repeats[data] = slot
            except BadInput as error:
                rejected.append(Rejected(offset, value, str(error)[:500]))
        self.held += count
        return rejected

    def take_new(self) -> list[ActivityDelta]:
        """What should not wait: first events of a key, leaves, creations and deletions."""
        buckets, self._new = self._new, {}
        if self._leavers:
            # A client's last requests go with its leave, and whatever it does next is news again.
            buckets |= {key: bucket for key, bucket in self._buckets.items() if key[:3] in self._leavers}
        deltas = self._drain(buckets.values())
        if self._leavers:
            self._forget([key for key in buckets if key[:3] in self._leavers])
            self._leavers.clear()
        return deltas

    def take_all(self) -> list[ActivityDelta]:
        """Whatever was not repeated since it was last taken is forgotten."""
        self._repeats = {data: slot for data, slot in self._repeats.items() if slot}
        self._buckets = {key: bucket for key, bucket in self._buckets.items() if bucket.drop_quiet_slots()}
        deltas = self._drain(self._buckets.values())
        if self._leavers:
            self._forget([key for key in self._buckets if key[:3] in self._leavers])
        self._new.clear()
        self._leavers.clear()
        self._origins.clear()
        self.held = 0
        return deltas

    def _add_unknown(
        self, event: confluent.AuditEvent | None, value: bytes, place: int, now: int, cluster: str
    ) -> Slot | None:
        """Gives the slot that further repeats may go straight to. An event that comes only once gets no such entry."""
        try:
            checks = confluent.checks_of(event, value) if event else read_checks(value)
        except (BadInput, ValueError, OverflowError):
            event, checks = None, read_checks(value)
        if event and event.data.heartbeat:
            checks += clock_leads(checks, now)
        keyed, shortcut = {}, None
        for check in checks:
            check.cluster = check.cluster or cluster
            if check.time > now + FUTURE_LIMIT:
                raise BadInput(f"its time is in the future; it is now {format_time(now)}, so check the broker's clock")
            if not MINUTE < (check.since or check.time) <= check.time:
                raise BadInput("its time is before 1970, or before the start of its repeats")
            keyed[self._limit.admit(key_of(check))] = check
        for key, check in keyed.items():
            bucket = self._buckets.get(key)
            if bucket is None:
                bucket = self._buckets[key] = Bucket(key, check.dialect, check.method, check.operation, {})
                if key.action not in _UNHURRIED or not key.granted:
                    self._new[key] = bucket
            own = [event.time if event and event.time.tzinfo else to_datetime(check.time), place]
            if check.since is not None:
                own += to_datetime(check.since), place
            slot = bucket.slots.setdefault((check.client_id[:LENGTH_LIMIT], check.address[:LENGTH_LIMIT]), own)
            if slot is not own:
                slot += own
            if check.count != 1:
                bucket.weigh(place, check.count)
            # Only unattributed clients need their commits paired later: any other's client id tells whose they are.
            sampled = key.action in _PAIRED and not key.group and proves_nothing(key.normalised_id)
            if sampled and event and (correlation := confluent.correlation_id(value)):
                bucket.add_commit_sample((check.time, f"{check.address} {correlation}"))
            if key.action in _AT_ONCE:
                self._new[key] = bucket
                if key.action is Action.LEAVE:
                    self._leavers.add(key[:3])
            elif slot is not own and event and not sampled and _stands_alone(event.data):
                shortcut = slot
        return shortcut

    def _forget(self, keys: list[ActivityKey]) -> None:
        forgotten = {id(slot) for key in keys for slot in self._buckets.pop(key).slots.values()}
        for data in [data for data, slot in self._repeats.items() if id(slot) in forgotten]:
            del self._repeats[data]

    def _drain(self, buckets: Iterable[Bucket]) -> list[ActivityDelta]:
        origins = list(self._origins)
        deltas = []
        feeds: dict[tuple[str, str, str], History] = {}
        # Most histories lie within a minute, and then their ends say all, at far less cost than a merge.
        moments: dict[tuple[str, str, str], list[int]] = defaultdict(list)
        for bucket in buckets:
            if (delta := bucket.take(origins)) is None:
                continue
            key, history = delta.key, delta.history
            if key.action is not _FEED:
                deltas.append(delta)
            if key.action is _SWITCHED_OFF:
                continue  # It must not keep the feed alive.
            feed = (key.cluster, bucket.dialect, _FEED_SHOWS.get(key.action, "") if key.granted else "")
            if history.last - history.first < MINUTE:
                moments[feed] += (history.first, history.last)
            else:
                feeds[feed] = feeds[feed].merge(history) if feed in feeds else history
        for feed, times in moments.items():
            feeds[feed] = feeds[feed].merge(History.of(times)) if feed in feeds else History.of(times)
        for (cluster, dialect, shows), history in feeds.items():
            deltas.append(ActivityDelta(ActivityKey(cluster, "", "", Action.FEED, dialect, shows), history))
        return deltas


def _stands_alone(data: confluent.Data) -> bool:
    """Whether another event with equal `data` must mean the same."""
    return not (data.folded or data.heartbeat or data.switched_off) and bool(confluent.cluster_in(data.service_name))
