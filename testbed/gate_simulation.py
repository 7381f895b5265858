"""Plays a history to the product, as audit events, admin listings and committed offsets, and asks the gate.

While nothing changes, only the first heartbeat, request or poll is played. Its facts are then stretched over the
calm time, as its repeats would have done. That makes 35 days as cheap as an hour.
"""

import random
from collections import Counter
from dataclasses import dataclass, field
from unittest.mock import patch

import msgspec

from kafka_lineage.config import ApplicationRule, Config
from kafka_lineage.facts import Activity, FactSet, History
from kafka_lineage.facts.history import DAYS_KEPT, HOURS_KEPT, MINUTES_KEPT
from kafka_lineage.facts.polls import differences, health
from kafka_lineage.kafka.backlog import Backlog, progress_of
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import GateOptions, QueryScope
from kafka_lineage.sources.admin.facts import to_poll
from kafka_lineage.sources.admin.listing import Group, Listing, Topic
from kafka_lineage.sources.admin.statements import GroupMember
from kafka_lineage.sources.audit import AuditDeduplicator, name_limit
from kafka_lineage.times import DAY, HOUR, MINUTE, SECOND, format_time
from testbed.gate_histories import NOW, history_of

CLUSTER = "c1"
STEP = 10 * SECOND
"""Between heartbeats, and between polls."""
NAMES_KEPT = 4
CONFIG = Config(applications=(ApplicationRule(name="browser", principal="User:ui", tool=True),))
_STEADY = ("", "admin", "busy", "held", "__consumer_offsets")
_TOPICS = {name: Topic(id=name, partitions=1, internal=name[0] == "_") for name in ("target", "side", *_STEADY[2:])}


def throughout(first, last):
    """The history of something that happened at least once in each minute."""
    tiers = ((MINUTE, MINUTES_KEPT), (HOUR, HOURS_KEPT), (DAY, DAYS_KEPT))
    return History(first, last, *((1 << min(kept, last // unit - first // unit + 1)) - 1 for unit, kept in tiers))


def heartbeat(time, node, role=None, since=None, on=True, dropped=0):
    """With no role, as the plugin of release 0.1.0 writes it."""
    told = {"role": role, "since": format_time(since)} if role else {}
    method, key = ("lineage.Heartbeat", "heartbeat") if on else ("lineage.SwitchedOff", "switchedOff")
    return _event(time, method, {key: {"node": str(node), "dropped": dropped, **told}})


def request(time, principal, client_id, method, name, kind="Topic"):
    operation = "Write" if method == "Produce" else "Read"
    right = {"granted": True, "operation": operation, "resourceType": kind, "resourceName": name}
    parts = {"authenticationInfo": {"principal": principal}, "authorizationInfo": right}
    return _event(time, f"kafka.{method}", parts | {"request": {"client_id": client_id}})


def _event(time, method, parts):
    data = {"serviceName": f"crn:///kafka={CLUSTER}", "methodName": method, **parts}
    return msgspec.json.encode({"time": format_time(time), "data": data})


class _Topic:
    """Stands in for the brokers' offsets of a stage's input: two partitions, of which the second may have stalled."""

    def __init__(self, stalled):
        self.time = 0
        self._stalled = stalled

    def partitions(self, topics):
        return [(topic, number) for topic in topics for number in (0, 1)]

    def starts(self, partitions):
        return dict.fromkeys(partitions, 0)

    def ends(self, partitions):
        return dict.fromkeys(partitions, self.time)

    def committed(self, _group, _topics):
        return {"input": {0: self.time // STEP * STEP - 1, 1: min(self._stalled, self.time // STEP * STEP - 1)}}


class Playback:
    """The facts that the product holds at the end of a history."""

    def __init__(self, history):
        self.history = history
        self.facts = FactSet()
        self._rng = random.Random(history.seed)
        self._deduplicator = AuditDeduplicator()
        self._offset = 0
        self._moves = []
        """Each a time, a topic, and the group that commits, or None where the topic grows."""
        if history.log != "confluent":
            self._play_heartbeats()
        self._play_bystanders()
        self._play_uses()
        self._play_polls()

    def gate(self):
        scope = QueryScope(now=NOW, live=True, since=format_time(self.history.since), progress=self._progress())
        return Lineage(self.facts, CONFIG).impact(scope, "topic:target", gate=GateOptions())["gate"]

    def _audit(self, lines, read_at, repeated_for=0):
        # Only clients are to meet the lowered limit of names, so heartbeats each get a forwarder of their own.
        deduplicator = AuditDeduplicator() if lines and b"lineage." in lines[0] else self._deduplicator
        offsets = range(self._offset, self._offset + len(lines))
        self._offset += len(lines)
        assert deduplicator.add("audit", offsets, lines, read_at) == []
        for delta in deduplicator.take_all():
            if repeated_for > 0:
                delta.history = throughout(delta.history.first, delta.history.last + repeated_for)
            self.facts.add(delta)

    def _play_heartbeats(self):
        history = self.history
        if history.dedicated_controller:
            self._beat(100, "controller", 0, history.start, NOW)
        for broker in history.brokers:
            for life in broker.lives:
                for start, end in life.recording():
                    self._beat(broker.node, "broker", broker.skew, start, end)
                for start, end in life.pauses if history.log == "plugin" else ():
                    notice = heartbeat(end + broker.skew, broker.node, "broker", start + broker.skew, on=False)
                    self._audit([notice], end)

    def _beat(self, node, role, skew, start, end):
        first = start + self._rng.randint(0, STEP)
        # The newest are still on their way through our topics.
        last = min(end, NOW - 2 * STEP) - self._rng.randint(0, STEP)
        line = heartbeat(first + skew, node, role if self.history.log == "plugin" else None, start + skew)
        if first <= last:
            self._audit([line], first + self._rng.randint(0, SECOND), last - first)

    def _logged(self, broker, time, principal, client_id, requests):
        if broker.records(time) and principal != self.history.left_out:
            kept = [each for each in requests if each[1] != self.history.left_out]
            self._audit([request(time + broker.skew, principal, client_id, *each) for each in kept], time)

    def _play_bystanders(self):
        """Traffic that must not block: a busy topic, a paused member, a topic browser, a transaction, and a reset."""
        history, rng = self.history, self._rng
        steady = [("Produce", "busy"), ("FetchConsumer", "busy"), ("Heartbeat", "steady", "Group")]
        for broker in history.brokers:
            for start, end in (span for life in broker.lives for span in life.recording()):
                lines = [request(start + broker.skew, "User:steady", "steady", *each) for each in steady]
                self._audit(lines, start, end - start - STEP)
        time = rng.randint(history.since, NOW - HOUR)
        # A request is served by a broker that is up.
        for broker in [each for each in history.brokers if each.records(time)][:1]:
            self._logged(broker, time, "User:txn", "txn", [("Produce", "side")])
            self._moves += [(time, "side", None), (time + rng.randint(0, 15 * MINUTE), "side", None)]
            self._logged(
                broker, time, "User:ops", "ops", [("OffsetCommit", "reset", "Group"), ("OffsetCommit", "side")]
            )
            self._moves += [(history.start, "side", "reset"), (time, "side", "reset")]
            self._logged(broker, time, "User:ui", "browser", [("FetchConsumer", "target")])
        if history.overflow:
            names = [f"browser-{letter}" for letter in "abcdefgh"[:NAMES_KEPT]]
            self._audit([request(history.start, "User:ui", name, "FetchConsumer", "side") for name in names], NOW)
        if history.left_out == "User:app":
            # It has other work too, by which the route's fault can be found.
            self._moves.append((time - 3 * HOUR if time - 3 * HOUR > history.since else time + 2 * HOUR, "held", None))

    def _play_uses(self):
        for use in self.history.uses:
            requests = [("Produce" if use.kind == "write" else "FetchConsumer", "target")]
            requests += [("OffsetCommit", "readers", "Group")] * (use.kind == "group")
            if not (self.history.backlog and use.time >= self.history.backlog[1]):
                self._logged(use.broker, use.time, use.principal, "app", requests)
            if use.kind != "read":
                self._moves.append((use.time, "target", "readers" if use.kind == "group" else None))

    def _play_polls(self):
        history = self.history
        changes = [time for broker in history.brokers for life in broker.lives for time in life.listed]
        changes += [time for outage in history.outages for time in outage] + [move[0] for move in self._moves]
        times = sorted({min(NOW, -(-time // STEP) * STEP) for time in (history.start, *changes, NOW)})
        before = None
        for time, following in zip(times, [*times[1:], NOW], strict=True):
            listing = self._listing(time)
            if not listing.nodes or any(start <= time < end for start, end in history.outages):
                # A collector that was restarted remembers nothing.
                before = before if self._rng.random() < 0.3 else None
                continue
            found = differences(self.facts, f"kafka:{CLUSTER}", to_poll(listing, before, self.facts), time)
            for fact in found:
                if isinstance(fact, Activity) and fact.key.resource in _STEADY and self._is_steady(fact):
                    fact.history = throughout(time, max(time, following - STEP))
            self.facts.add_all(found)
            before = listing
        self.facts.add(health(f"kafka:{CLUSTER}", NOW))

    @staticmethod
    def _is_steady(fact):
        return fact.key.resource != "held" or bool(fact.key.group)

    def _listing(self, time):
        nodes = {
            broker.node: f"broker-{broker.node}:9092"
            for broker in self.history.brokers
            if any(life.listed[0] <= time < life.listed[1] for life in broker.lives)
        }
        moved = Counter((topic, group) for when, topic, group in self._moves if when <= time)
        ends = {name: {0: moved[name, None]} for name in _TOPICS} | {"busy": {0: time}, "__consumer_offsets": {0: time}}
        groups = {group: _group(time, {topic: {0: count}}) for (topic, group), count in moved.items() if group}
        groups["steady"] = _group(time, {"busy": {0: time}}, GroupMember("steady", "", ("busy",)))
        groups["paused"] = _group(time, {}, GroupMember("paused", "", ("held",)))
        brokers = sorted(nodes.values())
        complete = {"topic", "group"}
        return Listing(
            cluster=CLUSTER,
            time=time,
            brokers=brokers,
            nodes=nodes,
            topics=_TOPICS,
            ends=ends,
            groups=groups,
            complete=complete,
        )

    def _progress(self):
        stalled_stage, stalled, just_started = self.history.backlog or ("", NOW, False)
        looks = [NOW - self._rng.randint(0, 5 * SECOND) - ago * 5 * SECOND for ago in (3, 2, 1, 0)]
        looks = looks[self._rng.randint(3, 4) :] if just_started else [min(looks[0], stalled) - 2 * STEP, *looks]
        stages = []
        for stage in ("forwarder", "aggregator"):
            topic = _Topic(stalled if stage == stalled_stage else NOW)
            backlog = Backlog(topic, stage, ["input"], lambda topic=topic: topic.time / SECOND)
            for topic.time in looks:
                backlog.measure()
            stages.append((stage, backlog.reached))
        return progress_of(stages, NOW / SECOND, allowed=30)


def _group(time, offsets, *members):
    return Group(type="classic", state="Stable" if members else "Empty", members=members, offsets=offsets, time=time)


@dataclass
class Outcome:
    """How the gate did. The lists hold seeds."""

    verdicts: Counter = field(default_factory=Counter)
    """By the truth (`used`, `unused and watched` or `unused`) and the verdict."""
    met: Counter = field(default_factory=Counter)
    """How many histories had each fault and event."""
    wrongly_passed: list[int] = field(default_factory=list)
    wrongly_blocked: list[int] = field(default_factory=list)


def simulate(seeds):
    outcome = Outcome()
    # Thousands of names in each history would take most of the time.
    with patch.object(name_limit, "NAMES_PER_PRINCIPAL", NAMES_KEPT):
        for seed in seeds:
            history = history_of(seed)
            verdict = Playback(history).gate()["verdict"]
            truth = "used" if history.used else "unused" if history.faults else "unused and watched"
            outcome.verdicts[truth, verdict] += 1
            outcome.met.update(history.faults | history.events)
            if truth == "used" and verdict == "unused":
                outcome.wrongly_passed.append(seed)
            if truth == "unused and watched" and verdict != "unused":
                outcome.wrongly_blocked.append(seed)
    return outcome
