from datetime import UTC, datetime, timedelta

import pytest

from demo import readiness
from demo.readiness import FlowCheck, explain

STAGES = list(readiness._STAGES)
FLOWS = {("shop", "orders"), ("orders", "billing")}


def positions(moved):
    return {stage: int(number < moved) for number, stage in enumerate(STAGES)}


@pytest.mark.parametrize(
    ("moved", "missing", "message"),
    [
        (0, FLOWS, "Events stop at the source connector"),
        (1, FLOWS, "Events stop at the broker's audit log"),
        (2, FLOWS, "Events stop at the forwarder"),
        (3, FLOWS, "Events stop at the audit log's routes"),
        (4, FLOWS, "Events stop at the aggregator"),
        (5, FLOWS, "Events stop at the API"),
        (5, {("orders", "billing")}, "Events reach the graph, but none for orders -> billing."),
        (5, set(), "The demo's flows reached the graph, but too late."),
    ],
)
def test_the_first_stage_that_stands_still_is_named(moved, missing, message):
    assert explain(positions(0), positions(moved), missing, FLOWS).startswith(message)


@pytest.mark.parametrize(
    ("age", "evidence", "passes"), [(5, "seen", True), (90, "seen", False), (5, "declared", False)]
)
def test_only_recent_traffic_makes_the_demo_ready(monkeypatch, age, evidence, passes):
    last_seen = (datetime.now(UTC) - timedelta(seconds=age)).isoformat()
    edge = {"source": "a", "target": "b", "state": "active", "evidence": [evidence], "last_seen": last_seen}
    graph = {"nodes": [{"id": "a", "name": "shop"}, {"id": "b", "name": "orders"}], "edges": [edge]}
    monkeypatch.setattr(readiness, "served_graph", lambda _: graph)
    assert FlowCheck("", None, {("shop", "orders")}).passes() == passes
