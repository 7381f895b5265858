import pytest
from rocksdict import Options, Rdict

from kafka_lineage.errors import NewerFormat
from kafka_lineage.facts import Action, ActivityDelta, ActivityKey, History, Statement
from kafka_lineage.facts.codec import decode_fact, encode_key
from kafka_lineage.facts.factset import RETENTION
from kafka_lineage.kafka.state.shard import Shard

NOW = 1_800_000_000_000
KEY = ActivityKey("c", "User:a", "a", Action.READ, "orders")


@pytest.fixture
def db(tmp_path):
    opened = Rdict(str(tmp_path / "db"), Options(raw_mode=True))
    yield opened
    opened.close()


def seen(*offsets, key=KEY, time=NOW):
    return ActivityDelta(key, History.of([time]), offsets={"audit/0": list(offsets)})


def counts(rows):
    return [decode_fact(row).count for row in rows.values()]


def test_a_row_that_never_reached_the_changelog_is_proposed_again(db):
    assert counts(Shard(db).merged([seen(1, 2)])) == [2]
    assert counts(Shard(db).merged([seen(1, 2)])) == [2]


def test_a_replay_proposes_only_what_is_new(db):
    shard = Shard(db)
    shard.store(shard.merged([seen(1, 2)]), end=1)
    shard = Shard(db)
    assert shard.position == 1
    assert shard.merged([seen(1), seen(2)]) == shard.take_held() == {}
    assert counts(shard.merged([seen(1, 2, 3)])) == [3]


def test_a_busy_activity_is_written_once_for_each_flush_and_a_quiet_one_at_once(db):
    shard = Shard(db)
    shard.store(shard.merged([seen(1)]), end=1)
    assert shard.merged([seen(2)]) == shard.merged([seen(3)]) == {}
    rows = shard.take_held()
    assert counts(rows) == [3]
    shard.store(rows, end=2)
    assert shard.take_held() == {}
    assert counts(shard.merged([seen(4)])) == [4]


def test_a_held_row_does_not_undo_what_a_new_owner_wrote(db):
    newer, shard = Shard(db).merged([seen(1, 2, 3)]), Shard(db)
    shard.store(shard.merged([seen(1)]), end=1)
    shard.merged([seen(2)])
    shard.restore(newer.items(), end=2)
    assert counts(shard.take_held()) == [3]


def test_a_late_write_sets_nothing_back_and_is_found_again_after_a_crash(db):
    shard = Shard(db)
    old, new = Shard(db).merged([seen(1)]), Shard(db).merged([seen(1, 2)])
    shard.store(new, end=1)
    shard.restore(old.items(), end=2)
    assert shard.stale() == new
    assert Shard(db).position == 1
    shard.store(shard.stale(), end=3)
    assert (shard.stale(), Shard(db).position) == ({}, 3)


def test_a_damaged_changelog_record_is_written_over_but_a_newer_one_is_refused(db):
    shard = Shard(db)
    rows = shard.merged([seen(1)])
    shard.restore([*rows.items(), (encode_key(KEY), b"junk"), (None, b"{}")], end=3)
    assert shard.stale() == rows
    with pytest.raises(NewerFormat):
        shard.restore([(encode_key(KEY), b'{"v": 2}')], end=4)


def test_expiry_goes_through_the_table_in_steps(db):
    shard = Shard(db)
    keys = [KEY._replace(resource=f"t{number}") for number in range(7)]
    shard.store(shard.merged([seen(1, key=key, time=NOW - RETENTION - n % 2) for n, key in enumerate(keys)]), end=7)
    expired, after = shard.expired(NOW, b"", 3)
    while after:
        more, after = shard.expired(NOW, after, 3)
        expired = {**expired, **more}
    assert expired == {encode_key(key): None for key in keys[1::2]}


def test_a_statement_too_large_for_a_record_keeps_its_newest_versions(db):
    versions = [Statement.of("s", "x", "schema", time, str(time) * 1_500_000) for time in (1, 2, 3)]
    [row] = Shard(db).merged(versions).values()
    assert [version.time for version in decode_fact(row).versions] == [2, 3]
