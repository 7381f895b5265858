import random

import pytest
from rocksdict import Options, Rdict

from kafka_lineage.facts import Action, Activity, ActivityDelta, ActivityKey, History
from kafka_lineage.facts.client_ids import OVERFLOW
from kafka_lineage.kafka.state.shard import Shard
from kafka_lineage.sources.audit import name_limit
from kafka_lineage.sources.audit.name_limit import NameLimit
from lineage_api.aggregator.stored_names import StoredNames
from testbed.churn import POD_LETTERS, START

LIMIT = 500


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.setattr(name_limit, "NAMES_PER_PRINCIPAL", LIMIT)
    opened = Rdict(str(tmp_path / "db"), Options(raw_mode=True))
    yield opened
    opened.close()


def writes(client, principal="User:etl"):
    return ActivityDelta(ActivityKey("c1", principal, client, Action.WRITE, "t"), History.of([START]))


def one_life(db, updates):
    """A forwarder and an aggregator that have just started."""
    shard, names, forwarder = Shard(db), StoredNames(), NameLimit()
    waiting = [ActivityDelta(forwarder.admit(u.key), u.history) if isinstance(u, ActivityDelta) else u for u in updates]
    while waiting:
        kept, past = names.sort_out(shard, waiting[:100])
        shard.store(shard.merged(kept), 0)
        waiting = waiting[100:] + past
    return {key.normalised_id for key in shard.activities_of("c1", "User:etl")}


def pods(seed):
    dice = random.Random(seed)
    return [writes("shipper-" + "".join(dice.choices(POD_LETTERS, k=5))) for _ in range(LIMIT + 100)]


def test_restarts_admit_no_more_names_and_a_real_new_client_keeps_its_own(db):
    first = one_life(db, pods(1))
    assert OVERFLOW in first
    assert LIMIT < len(first) <= LIMIT + 3
    assert one_life(db, pods(2)) == one_life(db, pods(3)) == first
    assert one_life(db, [*pods(4), writes("billing"), writes("shipper-admin-ui")]) - first == {
        "billing",
        "shipper-admin-ui",
    }


def test_names_of_ever_new_forms_are_bounded_too(db):
    for life in range(3):
        names = one_life(
            db,
            [writes(f"a{life}x{number}-job") for number in range(LIMIT)]
            + [writes(f"t{life}-{n}-job-one") for n in range(LIMIT)],
        )
    assert len(names) <= LIMIT * 6 // 5 + 1


def test_another_principal_and_an_import_are_not_held_to_it(db):
    first = one_life(db, pods(1))
    assert len(one_life(db, [Activity.of(delta) for delta in pods(2)])) > len(first) + LIMIT
    one_life(db, [writes("shipper-bcdfg", "User:etl2")])
    assert [key.normalised_id for key in Shard(db).activities_of("c1", "User:etl2")] == ["shipper-bcdfg"]
