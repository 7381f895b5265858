"""Random histories of a cluster, in which the truth is known: what each broker did, and who used one topic.

Nothing here asks the product. docs/benchmarks.md lists what these histories leave out.
"""

import random
from dataclasses import dataclass, field

from kafka_lineage.times import DAY, HOUR, MINUTE, SECOND

NOW = 1_800_000_000_000
PERIODS = (6 * HOUR, 2 * DAY, 20 * DAY, 35 * DAY)
LEAD_IN = 8 * HOUR
"""How long before the period the product is started."""


@dataclass
class Life:
    """One run of a broker's process."""

    start: int
    end: int
    plugin: bool
    listed: tuple[int, int]
    """It registers some time after it starts, and after a crash it stays listed until it is fenced."""
    pauses: list[tuple[int, int]] = field(default_factory=list)
    """When the plugin was switched off."""

    def recording(self):
        edges = [self.start, *(time for pause in self.pauses for time in pause), self.end]
        return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b and self.plugin]

    def blind(self):
        """When it served clients and recorded nothing."""
        return self.pauses if self.plugin else [(self.listed[0], self.end)]


@dataclass
class Broker:
    node: int
    skew: int
    lives: list[Life]

    def records(self, time):
        return any(start <= time < end for life in self.lives for start, end in life.recording())


@dataclass
class Use:
    """A client's use of the topic: `write`, `group` (it reads and commits) or `read` (it commits nothing)."""

    time: int
    kind: str
    broker: Broker
    principal: str = "User:app"


@dataclass
class ClusterHistory:
    seed: int
    since: int
    log: str
    """`plugin`, `released` for the plugin of release 0.1.0, or `confluent`."""
    brokers: list[Broker] = field(default_factory=list)
    dedicated_controller: bool = False
    outages: list[tuple[int, int]] = field(default_factory=list)
    """Of our collector."""
    left_out: str = ""
    """The topic or principal that the audit routes leave out."""
    backlog: tuple[str, int, bool] | None = None
    """The stage that has stalled on one partition, since when, and whether the API has only just started."""
    overflow: bool = False
    uses: list[Use] = field(default_factory=list)
    faults: set[str] = field(default_factory=set)
    """Why it was not fully watched."""
    events: set[str] = field(default_factory=set)
    """What happened that must not block."""

    @property
    def start(self):
        return self.since - LEAD_IN

    @property
    def used(self):
        return any(use.time >= self.since for use in self.uses)


def history_of(seed):
    rng = random.Random(seed)
    log = rng.choice(["plugin"] * 4 + ["released", "confluent"])
    history = ClusterHistory(seed, NOW - rng.choice(PERIODS), log, dedicated_controller=rng.random() < 0.5)
    for node in range(1, rng.choice([1, 2, 3, 3, 4]) + 1):
        skew = rng.choice([0, 0, 0, rng.randint(-45, 45) * SECOND, rng.randint(MINUTE, 50 * MINUTE)])
        history.events |= {"skewed clock"} if skew else set()
        first = Life(history.start, NOW, True, (history.start, NOW + 1))
        history.brokers.append(Broker(node, skew, [first]))
    # Each incident has a part of the period to itself. Our own outages fall anywhere, and often on one.
    count = rng.randint(0, 3)
    width = (NOW - history.since) // (count + 1)
    faulty = rng.randrange(count + 1) if rng.random() < 0.55 else None
    for slot in range(count + 1):
        begins = history.since + slot * width
        time = rng.randint(begins, begins + width // 4)
        (_fault if slot == faulty else _incident)(history, rng, time, width // 2)
        if rng.random() < 0.3:
            start = rng.choice([time - rng.randint(0, 5 * MINUTE), rng.randint(begins, begins + width // 4)])
            history.outages.append((start, start + _duration(rng, 20 * SECOND, width // 2)))
            history.events.add("collector outage")
    _note_what_cannot_be_proved(history)
    _add_uses(history, rng)
    return history


def _duration(rng, shortest, longest):
    """Minutes are as likely as days."""
    return int(shortest * (max(longest, shortest) / shortest) ** rng.random())


def _stop(broker, rng, time, crash=False):
    life = broker.lives[-1]
    life.end, life.listed = time, (life.listed[0], time + (rng.randint(6, 18) * SECOND if crash else 0))


def _start(broker, rng, time, plugin=True):
    broker.lives.append(Life(time, NOW, plugin, (time + rng.randint(2, 30) * SECOND, NOW + 1)))


def _restart(broker, rng, time, plugin=True, crash=False, down=None):
    _stop(broker, rng, time, crash)
    _start(broker, rng, back := time + (down or rng.randint(20, 150) * SECOND), plugin)
    return back


def _running(history):
    return [broker for broker in history.brokers if broker.lives[-1].end == NOW]


def _incident(history, rng, time, room):
    running = _running(history)
    broker = rng.choice(running)
    kinds = ["calm", "rolling restart", "crash", "new broker"]
    kind = rng.choice(kinds + ["long outage of a broker", "decommissioning"] * (len(running) > 1))
    history.events.add(kind)
    if kind == "rolling restart":
        for each in running:
            time = _restart(each, rng, time, each.lives[-1].plugin) + MINUTE
    elif kind in ("crash", "long outage of a broker"):
        down = None if kind == "crash" else _duration(rng, 5 * MINUTE, room)
        _restart(broker, rng, time, broker.lives[-1].plugin, crash=True, down=down)
    elif kind == "decommissioning":
        _stop(broker, rng, time)
    elif kind == "new broker":
        history.brokers.append(Broker(len(history.brokers) + 1, 0, []))
        _start(history.brokers[-1], rng, time)


def _fault(history, rng, time, room):
    broker = rng.choice(_running(history))
    life = broker.lives[-1]
    kinds = ["backlog", "name overflow"]
    if history.log == "confluent":
        kinds += ["topic left out", "principal left out"] * 2
    else:
        kinds += ["late rollout", "plugin absent", "plugin removed", "switched off", "controller only", "slow clock"]
    kind = rng.choice(kinds)
    history.faults.add(kind)
    # The released plugin's heartbeats cannot show less, as the gate's answer says.
    shortest = 130 * MINUTE if history.log == "released" and NOW - time > 6 * DAY else 6 * MINUTE
    if kind in ("late rollout", "controller only"):
        for each in broker.lives:
            each.plugin = False
        history.dedicated_controller |= kind == "controller only"
        if kind == "late rollout":
            _restart(broker, rng, time + shortest)
    elif kind == "plugin absent":
        back = _restart(broker, rng, time, plugin=False)
        _restart(broker, rng, back + _duration(rng, shortest, room))
    elif kind == "plugin removed":
        _restart(broker, rng, time, plugin=False)
    elif kind == "switched off":
        life.pauses.append((time, time + _duration(rng, shortest if history.log == "released" else SECOND, room)))
    elif kind == "slow clock":
        broker.skew = -rng.randint(MINUTE, 9 * MINUTE)
    elif kind == "backlog":
        stalled = NOW - _duration(rng, 2 * MINUTE, 3 * HOUR)
        history.backlog = rng.choice(["forwarder", "aggregator"]), stalled, rng.random() < 0.5
    elif kind == "name overflow":
        history.overflow = True
    else:
        history.left_out = "target" if kind == "topic left out" else "User:app"


def _note_what_cannot_be_proved(history):
    """A broker that stops or starts while nothing polls, and is silent for long, may have run without the plugin.

    So may one that starts soon after, as the polls may have met its restart.
    """
    for broker in history.brokers if history.log != "confluent" else ():
        edges = [0, *(time for life in broker.lives for time in (life.start, life.end)), 2 * NOW]
        for stopped, started in zip(edges[::2], edges[1::2], strict=True):
            if started - stopped > 4 * MINUTE and any(
                start - MINUTE <= time <= end + margin
                for time, margin in ((stopped, MINUTE), (started, 6 * MINUTE))
                for start, end in history.outages
            ):
                history.faults.add("stopped or started unpolled")


def _add_uses(history, rng):
    """A use goes where it is hardest to see."""
    history.uses.append(Use(history.since - rng.randint(2 * HOUR, 7 * HOUR), "write", history.brokers[0]))
    if rng.random() < 0.5:
        return
    blind = [(broker, span) for broker in history.brokers for life in broker.lives for span in life.blind()]
    places = [(broker, (max(start, history.since), end)) for broker, (start, end) in blind if end > history.since]
    if not places:
        # Clear of the period's first minutes, into which a clock that is a little slow cannot reach.
        earliest = max(history.since + 10 * MINUTE, history.backlog[1] if history.backlog else 0)
        earliest = max(earliest, rng.choice([0, NOW - 10 * MINUTE]))
        lives = [(broker, life) for broker in history.brokers for life in broker.lives]
        # Clear of the seconds that a crash, or our fold interval, may hold back.
        places = [(broker, (max(earliest, life.listed[0]), life.end - 30 * SECOND)) for broker, life in lives]
    if places := [(broker, span) for broker, span in places if span[0] < span[1]]:
        broker, (start, end) = rng.choice(places)
        # Of a topic that the routes leave out, a reader that commits nothing leaves no trace anywhere.
        kind = rng.choice(["write", "group"] + ["read", "read"] * (history.left_out != "target"))
        history.uses.append(Use(rng.randrange(start, end), kind, broker, "User:ui" if history.overflow else "User:app"))
