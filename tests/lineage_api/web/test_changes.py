import asyncio
import itertools
from types import SimpleNamespace

from demo.local.process import wait_for
from kafka_lineage.config import Config, GraphSettings
from kafka_lineage.facts import Action, Activity, ActivityKey, History
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.stores.memory import MemoryStore
from kafka_lineage.times import MINUTE
from lineage_api.web import graph_cache as graph_cache
from lineage_api.web.routes import changes
from testbed.traffic import START, deltas, facts_of, flows, read, shop


def events(response):
    return (line for line in response.iter_lines() if line == "event: change")


def test_a_change_comes_at_once_then_for_a_new_client_then_for_a_repeat(served, monkeypatch):
    monkeypatch.setattr(graph_cache, "REPEAT_SIGNAL", 0.1)
    monkeypatch.setattr(graph_cache, "LONGEST_QUIET", 3600)
    store = MemoryStore(facts_of(shop()))
    client = served(store=store, window="1d")
    with client.stream("GET", "/api/v1/changes") as response:
        signals = events(response)
        next(signals)
        store.facts.add_all(deltas([read("newcomer", "orders")]))
        next(signals)
        assert ("orders", "newcomer") in flows(client.get("/api/v1/graph").json())
    with client.stream("GET", "/api/v1/changes") as response:
        signals = events(response)
        next(signals)
        count = len(store.facts)
        store.facts.add_all(deltas([read("newcomer", "orders", START + MINUTE)], "later"))
        next(signals)
        assert len(store.facts) == count


def test_time_alone_brings_changes_and_keep_alives(served, monkeypatch):
    monkeypatch.setattr(changes, "KEEP_ALIVE_SECONDS", 0.05)
    with served(window="1s").stream("GET", "/api/v1/changes") as response:
        lines = response.iter_lines()
        assert next(line for line in lines if line.startswith(":")).startswith(": ping")
        assert next(line for line in lines if line.startswith("event")) == "event: change"


def test_streams_are_limited_and_a_closed_one_frees_its_place(served, monkeypatch):
    monkeypatch.setattr(changes, "STREAM_LIMIT", 1)
    client = served()
    with client.stream("GET", "/api/v1/changes") as response:
        signals = events(response)
        assert list(itertools.islice(signals, 1))
        assert client.get("/api/v1/changes").status_code == 503
    wait_for(lambda: "lineage_event_streams 0.0" in client.get("/metrics").text, "the stream's end")


def test_nothing_piles_up_behind_a_stalled_reader():
    async def stall():
        store = MemoryStore()
        watched = graph_cache.GraphCache(store, Config(), GraphSettings(), live=False)
        stream = watched.changes()
        await anext(stream)
        for number in range(20):
            store.facts.add_all(deltas([read(f"app{number}", "orders")]))
            await watched.lineage(fresh=True)
        return await anext(stream)

    assert asyncio.run(stall()) == 20


def test_news_is_patched_in_and_a_new_cluster_makes_a_new_graph():
    async def follow():
        store = MemoryStore(facts_of(shop()))
        watched = graph_cache.GraphCache(store, Config(), GraphSettings(), live=False)
        first, patches = await watched.lineage(), []
        watched.patch_listeners.append(lambda _, patch: patches.append(patch))
        store.facts.add_all(deltas([read("newcomer", "orders")]))
        assert await watched.lineage(fresh=True) is first
        store.facts.add(Activity(ActivityKey("another", "", "", Action.FEED, "confluent"), History(START, START)))
        assert await watched.lineage(fresh=True) is not first
        return patches

    patch, rebuilt = asyncio.run(follow())
    assert [node.name for node, was_there in patch.nodes.items() if not was_there] == ["newcomer"]
    assert {(source.name, target.name): edge for (source, target), edge in patch.edges.items()} == {
        ("orders", "newcomer"): None
    }
    assert rebuilt is None


def test_an_update_rests_by_how_long_it_worked_and_not_by_how_long_it_gave_way(monkeypatch):
    clock = SimpleNamespace(wall=0.0, worked=0.0)
    monkeypatch.setattr(
        graph_cache, "time", SimpleNamespace(monotonic=lambda: clock.wall, thread_time=lambda: clock.worked)
    )

    def build_while_giving_way(*arguments):
        clock.wall += 10
        clock.worked += 0.1
        return Lineage(*arguments)

    monkeypatch.setattr(graph_cache, "Lineage", build_while_giving_way)
    store = MemoryStore()
    watched = graph_cache.GraphCache(store, Config(), GraphSettings(), live=False)
    asyncio.run(watched.lineage())
    store.facts.add_all(deltas([read("newcomer", "orders")]))
    clock.wall += 0.15
    assert not watched._update_is_due()
    clock.wall += 0.1
    assert watched._update_is_due()


def test_repeats_do_not_wait_long_after_a_slow_build(monkeypatch):
    async def follow():
        store = MemoryStore(facts_of(shop()))
        cache = graph_cache.GraphCache(store, Config(), GraphSettings(), live=True)
        journal = (await cache.lineage()).journal
        store.facts.add_all(deltas(shop(), "again"))
        assert not journal.news
        return cache._update_is_due()

    slow_clock = SimpleNamespace(monotonic=itertools.count().__next__, thread_time=itertools.count(step=5).__next__)
    monkeypatch.setattr(graph_cache, "time", slow_clock)
    monkeypatch.setattr(graph_cache, "REPEAT_SIGNAL", 0)
    assert asyncio.run(follow())
