import asyncio
import itertools

import pytest
from starlette.testclient import TestClient

from demo.local.process import wait_for
from kafka_lineage.facts.polls import HEALTH, Poll
from kafka_lineage.polling import runner
from kafka_lineage.settings import Settings
from kafka_lineage.sources.collector import PollFailed
from kafka_lineage.stores.memory import MemoryStore
from lineage_api.web.app import create_app
from lineage_api.web.service import Service


class Scripted:
    """Each poll takes the next step: the subjects to list, or an error to raise. With none left, it hangs."""

    interval = 0.01

    def __init__(self, *steps, source="scripted"):
        self.source, self.steps, self.closed = source, list(steps), False

    async def poll(self, known, now):
        if not self.steps:
            await asyncio.Event().wait()
        step = self.steps.pop(0)
        if isinstance(step, Exception):
            raise step
        return Poll({(subject, "thing"): {} for subject in step}, {"thing"})

    async def close(self):
        self.closed = True


def after(*steps, polls=None):
    store, times = MemoryStore(), itertools.count(1000)
    one = runner.Runner(Scripted(*steps), store, lambda: next(times))

    async def poll():
        for _ in range(polls or len(steps)):
            await one.step()

    asyncio.run(poll())
    health = store.facts.gauge("scripted", "", HEALTH)
    return {each.key.subject for each in store.facts.statements() if each.value is not None}, health and health.value


def test_what_leaves_a_listing_is_gone():
    assert after("ab", "bc") == ({"b", "c"}, {"error": None, "warnings": []})


@pytest.mark.parametrize(
    ("error", "shown"), [(PollFailed("it is down"), "it is down"), (KeyError("CANARY"), "KeyError")]
)
def test_a_failure_is_a_warning_and_never_a_deletion(error, shown, caplog):
    caplog.set_level("DEBUG")
    standing, health = after("ab", error)
    assert standing == {"a", "b"}
    assert shown in health["error"]
    assert "CANARY" not in health["error"] + caplog.text
    assert after("ab", error, "a") == ({"a"}, {"error": None, "warnings": []})


def test_a_poll_that_hangs_is_given_up(monkeypatch):
    monkeypatch.setattr(runner, "POLL_TIMEOUT", 0.01)
    assert "took more than" in after("a", polls=2)[1]["error"]


def test_one_collector_holds_up_no_other_and_a_mistyped_one_leaves_no_trace():
    store = MemoryStore()
    hanging, mistyped = Scripted(source="hanging"), Scripted(PollFailed("no such host"), source="mistyped")
    service = Service(store, Settings.load(), collectors=[hanging, mistyped, Scripted("a", "ab")])
    with TestClient(create_app(service), "http://localhost") as client:
        wait_for(lambda: store.facts.statement("scripted", "b", "thing"), "the second poll")
        status = client.get("/api/v1/status").json()
    assert {(source["name"], source["state"]) for source in status["sources"]} == {
        ("mistyped", "failing"),
        ("scripted", "ok"),
    }
    assert [warning["code"] for warning in status["warnings"]] == ["not-ready", "collector-down"]
    assert store.facts.gauge("mistyped", "", HEALTH) is None
    assert hanging.closed
