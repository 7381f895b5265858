import asyncio
import sqlite3
from contextlib import asynccontextmanager, closing

import pytest

from kafka_lineage.errors import NewerFormat
from kafka_lineage.facts import Statement
from kafka_lineage.facts.codec import encode_fact
from kafka_lineage.stores.base import RawRecord, StoreUnavailable
from kafka_lineage.stores.directory import FILE_NAME, DirectoryStore
from kafka_lineage.times import DAY
from testbed.traffic import START, deltas, facts_of, shop

# A folder as the first release wrote it, which every later one must open.
VERSION_1 = """
    CREATE TABLE facts (key BLOB PRIMARY KEY, fact BLOB NOT NULL);
    INSERT INTO facts VALUES (
        CAST('["statement","s","orders","topic"]' AS BLOB),
        CAST('{"fact":"statement","v":1,"key":["s","orders","topic"],"versions":[[5,{"partitions":3},""]]}' AS BLOB));
    PRAGMA user_version = 1;
"""


@asynccontextmanager
async def opened(folder):
    store = DirectoryStore(folder)
    await store.start()
    try:
        yield store
    finally:
        await store.stop()


def stored(folder):
    async def read():
        async with opened(folder) as store:
            return store.facts

    return asyncio.run(read())


def run_sql(folder, script):
    with closing(sqlite3.connect(folder / FILE_NAME)) as database:
        database.executescript(script)


def test_facts_are_on_disk_once_publish_returns(tmp_path):
    async def publish_then_copy():
        async with opened(tmp_path / "live") as store:
            await asyncio.gather(*(store.publish([each]) for each in deltas(shop()) * 2))
            await store.accept([RawRecord("topic", None, b"CANARY")], [])
            # The files as a crash would leave them.
            (tmp_path / "crashed").mkdir()
            for path in (tmp_path / "live").iterdir():
                assert b"CANARY" not in path.read_bytes()
                (tmp_path / "crashed" / path.name).write_bytes(path.read_bytes())

    asyncio.run(publish_then_copy())
    assert sorted(map(encode_fact, stored(tmp_path / "crashed"))) == sorted(map(encode_fact, facts_of(shop())))


def test_expired_facts_leave_the_disk(tmp_path):
    async def expire():
        async with opened(tmp_path) as store:
            await store.publish([*deltas(shop()), Statement.of("s", "orders", "topic", START, {})])
            await store.expire(START + 401 * DAY)

    asyncio.run(expire())
    assert [fact.key.subject for fact in stored(tmp_path)] == ["orders"]


def test_a_full_disk_is_a_warning_and_loses_nothing_once_there_is_room(tmp_path):
    async def fill():
        async with opened(tmp_path) as store:
            store._database.execute("PRAGMA max_page_count = 4")
            with pytest.raises(StoreUnavailable, match="disk is full"):
                await store.publish([Statement.of("s", "large", "a", 1, "x" * 100_000)])
            assert store.status().warnings[0]["code"] == "store-failing"
            store._database.execute("PRAGMA max_page_count = 4000")
            await store.publish([Statement.of("s", "small", "a", 1, "x")])
            assert store.status().warnings == ()

    asyncio.run(fill())
    assert len(stored(tmp_path)) == 2


def test_a_second_process_is_kept_out(tmp_path):
    async def open_twice():
        async with opened(tmp_path), opened(tmp_path):
            pass

    with pytest.raises(StoreUnavailable, match="in use"):
        asyncio.run(open_twice())


def test_version_1_opens_and_a_newer_one_is_refused(tmp_path):
    run_sql(tmp_path, VERSION_1)
    assert stored(tmp_path).statement("s", "orders", "topic").value == {"partitions": 3}
    run_sql(tmp_path, "PRAGMA user_version = 2")
    with pytest.raises(NewerFormat, match="upgrade"):
        stored(tmp_path)


def test_a_damaged_file_is_refused_and_left_alone(tmp_path):
    (tmp_path / FILE_NAME).write_text("something else " * 100)
    with pytest.raises(StoreUnavailable, match="not a database"):
        stored(tmp_path)
    assert (tmp_path / FILE_NAME).read_text() == "something else " * 100
