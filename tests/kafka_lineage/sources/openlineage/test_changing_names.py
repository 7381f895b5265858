"""A path survives a rename, a staging table's drop, and an event that gives only some names."""

import itertools

import pytest

from kafka_lineage.times import DAY, SECOND
from testbed.openlineage import POSTGRES, ask, dataset, event, made_from, schema, topic

DAYS = DAY // SECOND
HIVE, GLUE, LAKE = "hive://m:9083", "arn:aws:glue:eu-west-1:1", "s3://lake"


def renamed(old, new, namespace=POSTGRES):
    previous = {"namespace": namespace, "name": old}
    return dataset(new, lifecycleStateChange={"lifecycleStateChange": "RENAME", "previousIdentifier": previous})


def dropped(name, namespace=POSTGRES):
    return dataset(name, namespace, lifecycleStateChange={"lifecycleStateChange": "DROP"})


def folder(*tables):
    return dataset(
        "w/t", LAKE, symlinks={"identifiers": [{"namespace": s, "name": n, "type": "TABLE"} for s, n in tables]}
    )


@pytest.mark.parametrize("run", [2, None])
def test_a_path_and_its_columns_survive_a_rename(run):
    asked = ask(
        event(job="load", outputs=[dataset("next", schema=schema("x"))]),
        event(job="swap", run=run, outputs=[renamed("next", "live")], second=10),
        event(job="report", run=3, inputs=["live"], second=20),
    )
    assert asked.affected("load") == dict.fromkeys(["next", "swap", "live", "report"], True)
    assert asked.affected("next", column="x")["live"] is True


def test_two_renames_in_one_run_do_not_cross():
    asked = ask(event(outputs=[renamed("a_next", "a"), renamed("b_next", "b", "")]))
    assert asked.affected("a_next") == {"etl": True, "a": True}
    assert asked.affected("b_next") == {"etl": True, "b": True}


def test_a_rename_in_a_dataset_event_leads_from_the_old_name_only():
    rename = {"eventTime": event()["eventTime"], "dataset": renamed("next", "live")}
    asked = ask(event(job="load", outputs=["next"]), rename, event(job="report", run=2, inputs=["live"]))
    assert asked.affected("load") == {"next": True, "live": False, "report": False}
    assert asked.affected("live") == {"report": True}


def nightly(day, drop=True):
    start = day * DAYS
    yield event(job="load", run=day * 3, inputs=[topic("sales")], outputs=["work"], second=start)
    yield event(job="merge", run=day * 3 + 1, inputs=["work"], outputs=["facts"], second=start + 60)
    if drop:
        yield event(job="tidy", run=day * 3 + 2, outputs=[dropped("work")], second=start + 120)


@pytest.mark.parametrize("events", [[*nightly(0)], [*nightly(0, drop=False), *nightly(7), *nightly(14)]])
def test_a_path_survives_a_dropped_staging_table(events):
    asked = ask(*events)
    assert asked.affected("sales") == dict.fromkeys(["load", "work", "merge", "facts"], True)
    assert asked.affected("facts", upstream=True)["sales"] is True
    assert "staging" in asked.details("work")["notes"][0]


def test_a_table_dropped_after_a_long_life_is_removed_and_what_was_made_of_it_is_uncertain():
    asked = ask(*nightly(0, drop=False), *nightly(7))
    assert asked.details("work")["state"] == "removed"
    assert asked.affected("sales") == {"load": True, "work": False, "merge": False, "facts": False}


def test_a_dropped_partition_leaves_its_dataset():
    asked = ask(
        event(outputs=[dataset("t/dt=2026-01-05", LAKE)]),
        event(job="expire", run=2, outputs=[dropped("t/dt=2025-01-05", LAKE)], second=60),
    )
    assert asked.details("t")["state"] != "removed"


@pytest.mark.parametrize(
    ("later", "certain"),
    [
        (folder((HIVE, "db.t")), True),
        (folder(), True),
        (folder((GLUE, "table/db/moved")), False),
        (dataset("w/t", LAKE, symlinks={"_deleted": True}), None),
    ],
)
def test_a_name_that_a_later_event_leaves_out(later, certain):
    events = [
        event(job="load", outputs=[folder((HIVE, "db.t"), (GLUE, "table/db/t"))]),
        event(job="load", run=2, outputs=[later], second=60),
        event(job="report", run=3, inputs=[dataset("table/db/t", GLUE)]),
    ]
    for order in itertools.permutations(events):
        assert ask(*order).affected("load").get("report") is certain


def test_flink_sqls_list_of_topics_is_each_of_them():
    both = topic("sales;refunds", schema=schema("x", "y"))
    asked = ask(event(inputs=[both], outputs=[dataset("out", columnLineage=made_from(x=[(both, "x")]))]))
    assert asked.edges() == {("sales", "etl"), ("refunds", "etl"), ("etl", "out")}
    assert asked.affected("refunds", column="x") == {"etl": True, "out": True}
    assert asked.affected("sales", column="y") == {}


def test_column_lineage_may_spell_an_input_in_another_case():
    a, b = (dataset(name, "snowflake://o-a") for name in ("D.S.A", "D.S.B"))
    outputs = [
        dataset(name, columnLineage=made_from(x=[(source | {"name": source["name"].lower()}, "x")]))
        for name, source in (("c", a), ("d", b))
    ]
    assert ask(event(inputs=[a, b], outputs=outputs)).affected("D.S.A") == {"etl": True, "c": True}
