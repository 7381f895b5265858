"""Whose SQL a file is, and what ksqlDB's files may hold."""

import pytest

from kafka_lineage.errors import BadInput
from testbed.traffic import write
from tests.support.saved import Saved

STREAM = "CREATE STREAM sales (id INT KEY, net INT) WITH (KAFKA_TOPIC='sales', VALUE_FORMAT='JSON');\n"
KSQL = STREAM + "CREATE TABLE sums AS SELECT id, SUM(net) n FROM sales GROUP BY id EMIT CHANGES;"
FLOWS = {("sales", "CTAS_SUMS_0"), ("CTAS_SUMS_0", "SUMS")}
FLINK = "".join(f"CREATE TABLE {name} (id INT) WITH ('connector'='kafka', 'topic'='{name}');" for name in "ab")


@pytest.mark.parametrize("name", ["a.sql", "z.sql"])
@pytest.mark.parametrize(
    "foreign",
    [
        "DROP TABLE IF EXISTS sums; CREATE TABLE sums (id integer PRIMARY KEY);",
        "DROP TABLE sums;",
        "CREATE TABLE backup AS SELECT * FROM sales;",
        "CREATE TABLE backup AS SELECT id FROM staff GROUP BY id;",
        "INSERT INTO sums SELECT * FROM sales;",
        "-- CREATE STREAM x (a INT) comes later\nCREATE TABLE t (kafka_topic text); DROP TABLE sums;",
        "CREATE STREAM changes ON TABLE sales; CREATE TABLE t AS SELECT * FROM changes;",
        "CREATE TABLE q (a Int32) ENGINE = Kafka SETTINGS kafka_topic_list = 'x'; DROP TABLE sums;",
        "INSERT INTO notes VALUES ('EMIT CHANGES'); DROP TABLE sums;",
    ],
)
def test_another_systems_sql_changes_nothing_and_is_reported(tmp_path, foreign, name):
    found = Saved(tmp_path, dict(sorted({"k.sql": KSQL, name: foreign}.items())))
    assert found.flows() == FLOWS
    assert [name in line for line in found.loaded.skipped] == [True]


def test_sql_that_any_system_would_take_goes_with_its_tables_in_any_order(tmp_path):
    files = {
        "0.sql": "CREATE TABLE big AS SELECT * FROM large;",
        "1.sql": "CREATE TABLE large AS SELECT * FROM sums;",
        "copy.sql": "INSERT INTO b SELECT * FROM a;",
        "k.sql": KSQL,
        "tables.sql": FLINK,
    }
    found = Saved(tmp_path, files)
    assert ({"LARGE", "BIG"} <= found.affected("sales"), found.affected("a")) == (True, {"copy", "b"})
    assert found.loaded.warnings == []


def test_a_name_that_a_database_has_too_settles_nothing(tmp_path):
    files = {"k.sql": KSQL, "p.sql": "CREATE TABLE sums (id int);", "q.sql": "CREATE TABLE c AS SELECT * FROM sums;"}
    assert Saved(tmp_path, files).flows() == FLOWS


@pytest.mark.parametrize("name", ["V2__drop.sql", "drop.ksql"])
def test_a_drop_counts_in_a_migration(tmp_path, name):
    assert Saved(tmp_path, {"V1__make.sql": KSQL, name: "DROP TABLE sums;"}).flows() == set()


@pytest.mark.parametrize(("sql", "cause"), [("CREATE TABLE t (a int);", "neither ksqlDB's"), (KSQL + FLINK, "both")])
def test_alone_it_is_refused(tmp_path, sql, cause):
    with pytest.raises(BadInput, match=cause):
        Saved(tmp_path, {"a.sql": sql})


def test_backslashes_at_the_ends_of_lines(tmp_path):
    found = Saved(tmp_path, {"a.sql": STREAM + "CREATE STREAM big \\\n AS SELECT id, net \\ \r\n FROM sales;"})
    assert ("sales:NET", "BIG:NET") in found.columns()


def test_a_variable_with_no_value_is_named_and_its_topics_are_uncertain(tmp_path):
    sql = STREAM.replace("'sales'", "'${env}.sales'") + "CREATE STREAM big AS SELECT * FROM sales;"
    found = Saved(tmp_path, {"a.sql": sql}, [write("till", "prod.sales")])
    assert "${env} is not defined" in found.notes("CSAS_BIG_0")
    assert "BIG" in found.affected("prod.sales", certain=False)


def test_the_prefix_of_output_topics_holds_until_it_is_unset_or_the_file_ends(tmp_path):
    setting = "SET 'ksql.output.topic.name.prefix'"
    make = "CREATE STREAM {} AS SELECT * FROM sales;".format
    sql = (
        f"{STREAM}{setting} = 'eu-';{make('a')}{make('b WITH (KAFKA_TOPIC=' + repr('b') + ')')}UN{setting};{make('c')}"
    )
    request = {"ksql": make("e"), "streamsProperties": {"ksql.output.topic.name.prefix": "us-", "x": "CANARY"}}
    found = Saved(tmp_path, {"1.sql": f"{sql}{setting}='x';", "2.sql": make("d"), "3.json": request})
    assert {target for source, target in found.flows() if source.startswith("CSAS")} == {"eu-A", "b", "C", "D", "us-E"}
    assert "CANARY" not in repr(list(found.loaded.facts))
