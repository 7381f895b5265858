"""What the `group` of a `HEARTBEAT` or `SWITCHED_OFF` fact holds.

A history coarsens with age, and would hide a short lapse. So each stretch of recording is a fact of its own, whose
ends stay exact:

| `group` | Meaning |
|---|---|
| empty | The plugin of release 0.1.0, which tells neither its role nor its start |
| `broker 1767571200000` | Its role, and since when it has been recording, or switched off |
| `ahead 45000` | These heartbeats were dated so many milliseconds after we read them |
"""

import msgspec

from kafka_lineage.sources.audit.check import HEARTBEAT_METHOD, Check
from kafka_lineage.times import SECOND

BROKER = "broker"
CONTROLLER = "controller"
AHEAD = "ahead"
CLOCK_STEP = 15 * SECOND
"""A clock's lead is rounded down to this, so that few facts hold it."""


def label(kind: str, millis: int) -> str:
    return f"{kind} {millis}"


def parse_label(group: str) -> tuple[str, int]:
    """The kind is empty if the heartbeat told nothing of itself."""
    kind, _, millis = group.partition(" ")
    return (kind, int(millis)) if millis.isdecimal() else ("", 0)


def clock_leads(checks: list[Check], now: int) -> list[Check]:
    """Notes a broker's clock that runs ahead, without which its heartbeats would vouch for time after they stopped."""
    return [
        msgspec.structs.replace(check, group=label(AHEAD, (check.time - now) // CLOCK_STEP * CLOCK_STEP))
        for check in checks
        if check.method == HEARTBEAT_METHOD and check.time - now >= CLOCK_STEP
    ]
