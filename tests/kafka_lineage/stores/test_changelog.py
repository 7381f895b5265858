"""What the changelog store tells the gate of the stages before it."""

import pytest

from kafka_lineage.kafka.backlog import Backlog, progress_of
from kafka_lineage.settings import Settings
from kafka_lineage.stores.changelog import ChangelogStore
from tests.support.cluster import whole


class Offsets:
    def __init__(self, end=0, done=(0, 0)):
        self.end, self.done = end, done

    def partitions(self, _topics):
        return [("audit", 0), ("audit", 1)]

    def starts(self, partitions):
        return dict.fromkeys(partitions, 0)

    def ends(self, partitions):
        return dict.fromkeys(partitions, self.end)

    def committed(self, _group, _topics):
        return {"audit": dict(enumerate(self.done))}


@pytest.mark.parametrize(
    ("forwarder", "measured", "codes"),
    [
        (Offsets(1000, (1000, 1000)), True, []),
        (Offsets(1000, (1000, 10)), True, ["forwarder-behind"]),
        (Offsets(1000, (1000, 1000)), False, ["forwarder-behind"]),
        (None, False, ["backlog-unknown"]),
    ],
)
def test_an_api_that_has_just_started_passes_only_what_it_has_seen_caught_up(forwarder, measured, codes):
    store = ChangelogStore(Settings.load())
    store._openlineage = Backlog(Offsets(), "group", [])
    store._backlogs = [("aggregator", Backlog(Offsets(), "group", []))]
    store._backlogs += [("forwarder", Backlog(forwarder, "group", []))] if forwarder else []
    for _, backlog in store._backlogs[: 1 + measured]:
        backlog.measure()
    gate = whole().gate(warnings=store.status().warnings, progress=store.status().progress)
    assert (gate["verdict"], gate["checks"][2]["codes"]) == ("unknown" if codes else "unused", codes)


@pytest.mark.parametrize(("lag", "behind"), [(10, False), (60, True)])
def test_a_stage_that_keeps_up_with_a_busy_topic_is_caught_up_and_one_that_trails_is_not(lag, behind):
    offsets = Offsets()
    backlog = Backlog(offsets, "group", [], lambda: offsets.end)
    for second in range(100, 300, 5):
        offsets.end, offsets.done = second, (second - 10, second - lag)
        backlog.measure()
    assert backlog.reached == offsets.end - lag
    assert bool(progress_of([("forwarder", backlog.reached)], offsets.end, allowed=30).blockers) == behind
