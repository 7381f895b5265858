"""Folds audit events into sightings. This is the hot path: a repeat costs one decode, one look-up and two appends."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

import msgspec

from lineage_core.errors import BadInput
from lineage_core.facts import Action, ActivityKey, History, Sighting
from lineage_core.facts.activity import Instance, Mark, newest_instances, outer_marks
from lineage_core.formats.audit import confluent
from lineage_core.formats.audit.check import Check, key_of
from lineage_core.formats.audit.dialects import read_checks
from lineage_core.formats.audit.name_limit import NameLimit
from lineage_core.naming.stems import LENGTH_LIMIT, proves_nothing
from lineage_core.times import FUTURE_LIMIT, MINUTE, format_time, to_datetime, to_millis

_OFFSET_BITS = 48
_OFFSET_MASK = (1 << _OFFSET_BITS) - 1
_COUNTED = (Action.READ, Action.WRITE, Action.DROPPED)
_PAIRED = (Action.COMMIT, Action.TXN_COMMIT, Action.LOOKUP, Action.POSITION)
_UNHURRIED = (Action.DESCRIBE, Action.LOOKUP, Action.OTHER, Action.FEED)
_AT_ONCE = (Action.LEAVE, Action.CREATE, Action.DELETE, Action.DROPPED)
_FEED_SHOWS = {Action.READ: "reads", Action.WRITE: "writes"}

# As a dictionary key, one string of bytes is found sooner than nested structs, and takes a fifth of the memory.
_fingerprint = msgspec.msgpack.Encoder().encode


class Rejected(NamedTuple):
    offset: int
    value: bytes
    reason: str


class _Slot:
    """The held events of one key and instance. A place is an offset with its origin's number above it."""

    __slots__ = ("bucket", "marked", "places", "times")

    def __init__(self, bucket: "_Bucket", marked: bool) -> None:
        self.bucket = bucket
        self.marked = marked
        self.times: list[datetime] = []
        self.places: list[int] = []


class _Bucket:
    __slots__ = ("dialect", "key", "marks", "method", "operation", "slots", "weights")

    def __init__(self, key: ActivityKey, check: Check) -> None:
        self.key = key
        self.dialect, self.method, self.operation = check.dialect, check.method, check.operation
        self.slots: dict[Instance, _Slot] = {}
        self.weights: dict[int, int] = {}
        self.marks: set[Mark] = set()


class Folder:
    """Holds nothing back: once the output of `take_all` is safe, so is every event that was added."""

    def __init__(self) -> None:
        self.held = 0
        """Events added since the last `take_all`."""
        self._origins: dict[str, int] = {}
        self._buckets: dict[ActivityKey, _Bucket] = {}
        self._repeats: dict[bytes, _Slot] = {}
        self._new: dict[ActivityKey, _Bucket] = {}
        self._leavers: set[tuple[str, str, str]] = set()
        self._limit = NameLimit()

    def add(
        self, origin: str, offsets: Iterable[int], values: Iterable[bytes], now: int, cluster: str = ""
    ) -> list[Rejected]:
        """Never raises for bad input. Offsets ascend. `cluster` is for the dialects that name none."""
        base = self._origins.setdefault(origin, len(self._origins)) << _OFFSET_BITS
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
                    slot.times.append(time)
                    slot.places.append(base + offset)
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

    def take_new(self) -> list[Sighting]:
        """What should not wait: first sightings, leaves, creations and deletions."""
        buckets, self._new = self._new, {}
        if self._leavers:
            # A client's last requests go with its leave, and whatever it does next is news again.
            buckets |= {key: bucket for key, bucket in self._buckets.items() if key[:3] in self._leavers}
        sightings = self._drain(buckets.values())
        if self._leavers:
            self._forget([key for key in buckets if key[:3] in self._leavers])
            self._leavers.clear()
        return sightings

    def take_all(self) -> list[Sighting]:
        quiet = []
        for key, bucket in self._buckets.items():
            for instance, slot in list(bucket.slots.items()):
                if not slot.times:
                    del bucket.slots[instance]
            if not bucket.slots or key[:3] in self._leavers:
                quiet.append(key)
        self._repeats = {data: slot for data, slot in self._repeats.items() if slot.times}
        sightings = self._drain(self._buckets.values())
        self._forget(quiet)
        self._new.clear()
        self._leavers.clear()
        self._origins.clear()
        self.held = 0
        return sightings

    def _add_unknown(
        self, event: confluent.Event | None, value: bytes, place: int, now: int, cluster: str
    ) -> _Slot | None:
        """Gives the slot that the event's repeats may go straight to, if there is one."""
        try:
            checks = confluent.checks_of(event, value) if event else read_checks(value)
        except (BadInput, ValueError, OverflowError):
            event, checks = None, read_checks(value)
        keyed, shortcut = {}, None
        for check in checks:
            check.cluster = check.cluster or cluster
            if check.time > now + FUTURE_LIMIT:
                raise BadInput(f"its time is in the future; it is now {format_time(now)}, so check the broker's clock")
            if not MINUTE < (check.since or check.time) <= check.time:
                raise BadInput("its time is before 1970, or before its own start")
            keyed[self._limit.admit(key_of(check))] = check
        for key, check in keyed.items():
            slot = self._slot(key, check)
            slot.places.append(place)
            slot.times.append(event.time if event and event.time.tzinfo else to_datetime(check.time))
            if check.since is not None:
                slot.times.append(to_datetime(check.since))
            if check.count != 1:
                slot.bucket.weights[place] = check.count
            if slot.marked and event and (correlation := confluent.correlation_id(value)):
                slot.bucket.marks.add((check.time, f"{check.address} {correlation}"))
            if key.action in _AT_ONCE:
                self._new[key] = slot.bucket
                if key.action is Action.LEAVE:
                    self._leavers.add(key[:3])
            elif event and not slot.marked and _stands_alone(event.data):
                shortcut = slot
        return shortcut

    def _slot(self, key: ActivityKey, check: Check) -> _Slot:
        bucket = self._buckets.get(key)
        if bucket is None:
            bucket = self._buckets[key] = _Bucket(key, check)
            if key.action not in _UNHURRIED or not key.granted:
                self._new[key] = bucket
        instance = (check.client_id[:LENGTH_LIMIT], check.address[:LENGTH_LIMIT])
        slot = bucket.slots.get(instance)
        if slot is None:
            # Only a crowd needs its commits paired later: anyone else's stem already tells whose they are.
            marked = key.action in _PAIRED and not key.group and proves_nothing(key.stem)
            slot = bucket.slots[instance] = _Slot(bucket, marked)
        return slot

    def _forget(self, keys: list[ActivityKey]) -> None:
        forgotten = {self._buckets.pop(key) for key in keys}
        for bucket in forgotten:
            bucket.slots.clear()  # Slots point back to their bucket, and would wait for the cycle collector.
        for data in [data for data, slot in self._repeats.items() if slot.bucket in forgotten]:
            del self._repeats[data]

    def _drain(self, buckets: Iterable[_Bucket]) -> list[Sighting]:
        origins = list(self._origins)
        sightings = []
        feeds: dict[tuple[str, str, str], History] = {}
        # Most histories lie within a minute, and then their ends say all, at far less cost than a merge.
        moments: dict[tuple[str, str, str], list[int]] = defaultdict(list)
        for bucket in buckets:
            if (sighting := _sighting_of(bucket, origins)) is None:
                continue
            key, history = sighting.key, sighting.history
            if key.action is not Action.FEED:
                sightings.append(sighting)
            feed = (key.cluster, bucket.dialect, _FEED_SHOWS.get(key.action, "") if key.granted else "")
            if history.last - history.first < MINUTE:
                moments[feed] += (history.first, history.last)
            else:
                feeds[feed] = feeds[feed].merge(history) if feed in feeds else history
        for feed, times in moments.items():
            feeds[feed] = feeds[feed].merge(History.of(times)) if feed in feeds else History.of(times)
        for (cluster, dialect, shows), history in feeds.items():
            sightings.append(Sighting(ActivityKey(cluster, "", "", Action.FEED, dialect, shows), history))
        return sightings


def _stands_alone(data: confluent.Data) -> bool:
    """Whether another event with equal `data` must mean the same."""
    return not data.folded and not data.heartbeat and bool(confluent.cluster_in(data.service_name))


def _sighting_of(bucket: _Bucket, origins: list[str]) -> Sighting | None:
    """Empties the bucket."""
    times: list[int] = []
    places: list[int] = []
    instances = {}
    for instance, slot in bucket.slots.items():
        if slot.times:
            last = instances[instance] = to_millis(max(slot.times))
            first = to_millis(min(slot.times)) if len(slot.times) > 1 else last
            # The ends tell every minute, unless a whole one lies between them.
            times += (first, last) if last // MINUTE - first // MINUTE < 2 else _one_per_minute(slot.times, last)
            places += slot.places
            slot.times, slot.places = [], []
    if not times:
        return None
    key = bucket.key
    history = History(last, last) if len(places) == 1 and first == last else History.of(times)
    instances = newest_instances(instances) if key.principal else {}
    sighting = Sighting(key, history, instances, method=bucket.method, operation=bucket.operation)
    if key.action in _COUNTED or not key.granted:
        sighting.offsets = _by_origin(places, origins)
        for place, weight in bucket.weights.items():
            sighting.weights.setdefault(origins[place >> _OFFSET_BITS], {})[place & _OFFSET_MASK] = weight
    if bucket.marks:
        sighting.marks = outer_marks(bucket.marks)
    bucket.weights.clear()
    bucket.marks.clear()
    return sighting


def _one_per_minute(times: list[datetime], last: int) -> list[int]:
    minutes = {int(time.timestamp() // 60) for time in times}
    first = to_millis(min(times))
    return [first, last, *(minute * MINUTE for minute in minutes if minute * MINUTE > first)]


def _by_origin(places: list[int], origins: list[str]) -> dict[str, list[int]]:
    if len(places) == 1:
        return {origins[places[0] >> _OFFSET_BITS]: [places[0] & _OFFSET_MASK]}
    # A set, as a consumer that is sent back to its committed offset adds some events twice.
    places = sorted(set(places))
    offsets = {}
    start = 0
    while start < len(places):
        number = places[start] >> _OFFSET_BITS
        end = bisect_left(places, (number + 1) << _OFFSET_BITS, start)
        offsets[origins[number]] = [place & _OFFSET_MASK for place in places[start:end]]
        start = end
    return offsets
