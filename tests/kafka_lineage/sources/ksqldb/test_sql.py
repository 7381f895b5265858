import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kafka_lineage.errors import BadInput
from kafka_lineage.sources.ksqldb.catalog import Catalog
from testbed.traffic import read, write
from tests.support.saved import Saved

STREAMS = """
-- Both are kept; neither is 'dropped.
CREATE TYPE address AS STRUCT<city STRING, zip STRING>;
CREATE STREAM o (id INT KEY, who INT, total DECIMAL(9, 2), at_ BIGINT, addr address, items ARRAY<STRUCT<sku STRING>>)
  WITH (kafka_topic='o', format='json', timestamp='at_');
CREATE TABLE u (id INT PRIMARY KEY, `name` STRING, key STRING) WITH (kafka_topic='u', format='json');
"""


@pytest.fixture
def run(tmp_path):
    return lambda sql, events=(), **files: Saved(tmp_path, {"a.sql": STREAMS + sql, **files}, events)


def pairs(text):
    return {(source, f"X:{target}") for source, _, target in (pair.partition(">") for pair in text.split())}


# fmt: off
QUERIES = [
    ("SELECT id, total * 2 AS t, 1 FROM o WHERE who IN (1, 2) AND NOT addr->zip LIKE 'a%' ESCAPE '!'",
     "ID T KSQL_COL_0", "o:ID>ID o:TOTAL>T", "o:WHO o:ADDR.ZIP"),
    ("SELECT id, addr->city, addr->city, STRUCT(z := addr->zip, n := 1) s FROM o",
     "ID CITY CITY_1 S S.Z S.N", "o:ID>ID o:ADDR.CITY>CITY o:ADDR.CITY>CITY_1 o:ADDR.ZIP>S.Z", ""),
    ("SELECT id, addr->*, EXPLODE(items)->sku FROM o",
     "ID CITY ZIP SKU", "o:ID>ID o:ADDR.CITY>CITY o:ADDR.ZIP>ZIP o:ITEMS.SKU>SKU", ""),
    ("SELECT id, addr a FROM o", "ID A A.CITY A.ZIP", "o:ID>ID o:ADDR>A o:ADDR.CITY>A.CITY o:ADDR.ZIP>A.ZIP", ""),
    ("SELECT id, TRANSFORM(items, who => who->sku) t, DATEADD(DAYS, 1, at_) d FROM o",
     "ID T D", "o:ID>ID o:ITEMS>T o:AT_>D", ""),
    ("SELECT id, CASE who WHEN 1 THEN total END c FROM o", "ID C", "o:ID>ID o:TOTAL>C", "o:WHO"),
    ("SELECT u.id, `name`, key, o.id FROM o LEFT OUTER JOIN u ON o.who = u.id",
     "U_ID name KEY O_ID", "u:ID>U_ID u:name>name u:KEY>KEY o:ID>O_ID", "o:WHO u:ID"),
    ("SELECT ROWKEY, a.total FROM o a FULL JOIN o b WITHIN (1 HOUR, 2 HOURS) GRACE PERIOD 1 DAY ON a.id = b.who",
     "ROWKEY A_TOTAL", "o:ID>ROWKEY o:WHO>ROWKEY o:TOTAL>A_TOTAL", "o:ID o:WHO o:AT_"),
    ("SELECT COUNT(*) n, who, SUM(total) FROM o WINDOW HOPPING (SIZE 1 HOUR, ADVANCE BY 5 MINUTES)"
     " GROUP BY (who) HAVING MAX(id) BETWEEN -1 AND 1e3 EMIT FINAL",
     "WHO N KSQL_COL_0", "o:WHO>WHO o:TOTAL>KSQL_COL_0", "o:WHO o:ID o:AT_"),
    ("SELECT total FROM o WHERE id IS DISTINCT FROM who PARTITION BY NULL", "TOTAL", "o:TOTAL>TOTAL", "o:ID o:WHO"),
]
# fmt: on


@pytest.mark.parametrize(("query", "fields", "direct", "indirect"), QUERIES)
def test_columns(run, query, fields, direct, indirect):
    found = run(f"CREATE STREAM x AS {query};")
    assert found.fields("topic:X") == fields.split()
    assert found.columns() == pairs(direct)
    assert {source for source, _ in found.columns("indirect")} == set(indirect.split())
    assert found.notes("CSAS_X_0") == ""


def test_a_nested_field_leads_only_where_it_is_used(run):
    found = run("""
        CREATE STREAM a AS SELECT * FROM o;
        CREATE STREAM b AS SELECT id, addr->city FROM a;
        CREATE STREAM c (id INT KEY, code STRING) WITH (kafka_topic='c', format='json');
        INSERT INTO c WITH (QUERY_ID='codes') SELECT id, addr->zip AS code FROM a;
    """)
    assert found.affected("topic:o", column="addr.zip") == {"CSAS_A_0", "A", "CODES", "c"}


def test_a_column_from_a_table_through_debezium_and_ksqldb_to_an_index(run):
    cdc = {"connector.class": "MySqlConnector", "name": "cdc", "database.hostname": "db", "topic.prefix": "p"}
    sink = {"connector.class": "ElasticsearchSinkConnector", "name": "es", "connection.url": "http://es:9200"}
    found = run(
        """CREATE STREAM raw (after STRUCT<mail STRING, pin STRING>) WITH (kafka_topic='p.s.t', format='json');
           CREATE STREAM mails AS SELECT after->mail FROM raw;""",
        cdc=cdc | {"table.include.list": "s.t"},
        es=sink | {"topics": "MAILS"},
    )
    assert found.affected("s.t", column="mail") == {"cdc", "p.s.t", "CSAS_MAILS_0", "MAILS", "es", "mails"}
    assert "mails" not in found.affected("s.t", column="pin")


def test_a_star_over_columns_that_only_schema_registry_has(run):
    sql = """CREATE STREAM r WITH (kafka_topic='r', value_format='avro');
             CREATE STREAM x AS SELECT * FROM r JOIN u ON r.who = u.id;
             CREATE STREAM y AS SELECT * FROM r;"""
    alone = run(sql)
    assert "Schema Registry" in alone.notes("CSAS_X_0")
    assert {"X"} <= alone.affected("topic:r", column="note", certain=False)
    assert {"Y"} <= alone.affected("topic:r", column="note")
    record = {"type": "record", "name": "R", "fields": [{"name": name, "type": "int"} for name in ("who", "note")]}
    found = run(sql, schema={"subject": "r-value", "version": 1, "schema": json.dumps(record)})
    assert found.fields("topic:X") == ["R_WHO", "R_NOTE", "U_ID", "U_name", "U_KEY"]


@pytest.mark.parametrize(
    "select", ["SELECT id ~~ 'from x' FROM o JOIN `U` ON ?", f"SELECT {'f(' * 500}id{')' * 500} FROM o JOIN u ON 1"]
)
def test_a_statement_that_cannot_be_read_still_gives_its_topics(run, select):
    found = run(f"CREATE STREAM x WITH (KAFKA_TOPIC = 'out') AS {select};")
    assert found.flows() == {("o", "CSAS_X_0"), ("u", "CSAS_X_0"), ("CSAS_X_0", "out")}
    assert "could not be read" in found.notes("CSAS_X_0")
    assert "out" in found.affected("topic:o", column="total", certain=False)


def test_a_script_is_followed_to_its_end(run):
    found = run("""
        SET 'ksql.streams.sasl.jaas.config' = 'CANARY';
        DEFINE env = 'prod';
        INSERT INTO u (id, key) VALUES (1, 'CANARY');
        CREATE STREAM a AS SELECT * FROM o; DROP STREAM IF EXISTS a DELETE TOPIC;
        CREATE STREAM b AS SELECT * FROM o; TERMINATE CSAS_B_17;
        CREATE STREAM c WITH (kafka_topic='${env}-c') AS SELECT id FROM o;
        CREATE STREAM IF NOT EXISTS c AS SELECT * FROM u;
        ALTER STREAM o ADD COLUMN extra INT;
        CREATE OR REPLACE STREAM c WITH (kafka_topic='${env}-c') AS SELECT id, extra /* ; */ FROM o
    """)
    assert found.flows() == {("o", "CSAS_C_3"), ("CSAS_C_3", "prod-c")}
    assert found.fields("prod-c") == ["ID", "EXTRA"]
    assert found.loaded.warnings == []
    assert "CANARY" not in repr(list(found.loaded.facts))


@pytest.mark.parametrize(
    "broken",
    [
        "CREATE STREAM x AS SELECT * FROM o\nCREATE SINK CONNECTOR c WITH ('password'='CANARY');",
        "CREATE SINK CONNECTOR c WITH ('password'='CANARY' 'a'='b');",
        "CRATE SINK CONNECTOR c WITH ('password'='CANARY');",
    ],
)
def test_a_skipped_statement_is_reported_by_line_and_not_quoted(run, broken):
    found = run(broken)
    assert "a.sql:7: a statement was skipped" in found.loaded.warnings[0]["message"]
    assert "CANARY" not in repr([list(found.loaded.facts), found.loaded.warnings])


def test_files_use_each_others_streams_in_any_order(tmp_path):
    files = {
        "V1.sql": "CREATE STREAM y AS SELECT * FROM x;",
        "V2.sql": "CREATE STREAM x AS SELECT id FROM o;",
        "V10.sql": STREAMS,
    }
    found = Saved(tmp_path, files)
    assert found.affected("topic:o") == {"CSAS_X_0", "X", "CSAS_Y_0", "Y"}
    assert found.fields("Y") == ["ID"]


def test_another_dialects_sql_makes_no_topic(tmp_path):
    with pytest.raises(BadInput, match="nothing shows whose SQL it is"):
        Saved(tmp_path, {"a.sql": "CREATE TABLE a AS SELECT * FROM b;"})


def test_a_query_from_a_file_takes_the_id_and_traffic_of_the_one_that_runs(run):
    def traffic(query_id, source):
        client = f"_confluent-ksql-default_query_{query_id}-0b0e9c1e-7c55-4f0e-9d0a-3f1f1c6f2a11-StreamThread-1"
        joined = read("ksql", "", client=f"{client}-consumer")
        joined["data"]["methodName"] = "kafka.JoinGroup"
        joined["data"]["authorizationInfo"] |= {
            "resourceType": "Group",
            "resourceName": f"_confluent-ksql-default_query_{query_id}",
        }
        return [
            joined,
            read("ksql", source, client=f"{client}-consumer"),
            write("ksql", "X", client=f"{client}-producer"),
        ]

    events = traffic("CSAS_X_17", "o") + traffic("INSERTQUERY_23", "u") + traffic("INSERTQUERY_29", "other")
    for logged in (events, [event for event in events if "Group" not in str(event)]):
        found = run("CREATE STREAM x AS SELECT id FROM o; INSERT INTO x SELECT id FROM u;", logged)
        queries = [node["name"] for node in found.graph()["nodes"] if node["type"] == "ksql-query"]
        assert sorted(queries) == ["CSAS_X_17", "INSERTQUERY_23", "INSERTQUERY_29"]
        assert found.details("INSERTQUERY_23")["sql"] == "INSERT INTO x SELECT id FROM u;"
        assert found.details("CSAS_X_17")["principals"] == ["User:ksql"]


WORDS = sorted({word for query, *_ in QUERIES for word in query.replace("(", " ( ").replace(")", " ) ").split()})


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.sampled_from(QUERIES),
    st.integers(0, 40),
    st.integers(0, 2),
    st.lists(st.sampled_from([*WORDS, "``"]), max_size=2),
)
def test_a_mangled_query_still_makes_its_stream(query, at, dropped, added):
    words = query[0].replace("(", " ( ").replace(")", " ) ").split()
    words[at : at + dropped] = added
    assert Catalog(lambda _: ()).run(f"CREATE STREAM x AS {' '.join(words)}").created.name == "X"
