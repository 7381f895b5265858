import pytest

from kafka_lineage.files.export import export_chunks
from testbed.traffic import write
from tests.support.saved import Saved


def table(name, columns, topic=None, more=""):
    return f"CREATE TABLE {name} ({columns}) WITH ('connector' = 'kafka', 'topic' = '{topic or name}'{more});\n"


TABLES = (
    table(
        "sales",
        """id INT, `value` DECIMAL(9, 2) COMMENT 'net, in cents', shop INT, buyer ROW<mail STRING, zip STRING>,
           tags ARRAY<STRING>, sent BIGINT, ts AS TO_TIMESTAMP_LTZ(sent, 3), part INT METADATA FROM 'partition' VIRTUAL,
           WATERMARK FOR ts AS ts - INTERVAL '5' SECOND""",
        more=", 'properties.sasl.jaas.config' = 'x password=\"CANARY\";', 'properties.bootstrap.servers' = 'k:9092'",
    )
    + table("shops", "id INT, city STRING, PRIMARY KEY (id) NOT ENFORCED")
    + table("report", "a STRING, b STRING")
)


def run(folder, sql, events=()):
    return Saved(folder, {"job.sql": TABLES + sql}, events)


def short(links):
    return {f"{source} {target.removeprefix('report:')}" for source, target in links}


@pytest.mark.parametrize(
    ("query", "direct", "indirect"),
    [
        (
            "SELECT id, buyer.mail FROM sales WHERE `value` > 5",
            "sales:id a,sales:buyer.mail b",
            "sales:value a,sales:value b",
        ),
        ("(b) SELECT CAST(ts AS STRING) FROM sales", "sales:sent b", ""),
        ("SELECT * FROM shops", "shops:id a,shops:city b", ""),
        ("SELECT CASE WHEN id > 1 THEN city END, 'x' FROM shops", "shops:city a", "shops:id a"),
        (
            "WITH s AS (SELECT city c FROM shops) SELECT c, 1 FROM s UNION ALL SELECT 'x', id FROM sales",
            "shops:city a,sales:id b",
            "",
        ),
        (
            "(a) SELECT h.city FROM sales s LEFT JOIN shops FOR SYSTEM_TIME AS OF s.ts AS h ON s.shop = h.id",
            "shops:city a",
            "sales:shop a,shops:id a",
        ),
        (
            """(a) SELECT SUM(`value`) FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '1' HOUR))
               GROUP BY window_start, window_end""",
            "sales:value a",
            "sales:sent a",
        ),
        ("(a) SELECT COUNT(id) FROM sales GROUP BY TUMBLE(ts, INTERVAL '1' MINUTE)", "sales:id a", "sales:sent a"),
        ("(a) SELECT COUNT(id) FROM sales GROUP BY SESSION(ts, INTERVAL '9' SECOND)", "sales:id a", "sales:sent a"),
        ("(a) SELECT t.tag FROM sales CROSS JOIN UNNEST(tags) AS t (tag)", "sales:tags a", ""),
        ("(a) SELECT word FROM shops, LATERAL TABLE(words(city)) AS t(word)", "shops:city a", ""),
        ("(a) SELECT MAP['k', city] FROM shops", "shops:city a", ""),
        (
            "(a) SELECT id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY shop ORDER BY ts) n FROM sales) WHERE n = 1",
            "sales:id a",
            "sales:shop a,sales:sent a",
        ),
        ("(a) SELECT city FROM shops WHERE id IN (SELECT shop FROM sales)", "shops:city a", "shops:id a,sales:shop a"),
    ],
)
def test_columns(tmp_path, query, direct, indirect):
    found = run(tmp_path, f"INSERT INTO report {query};")
    assert (found.notes("job"), found.loaded.warnings) == ("", [])
    assert short(found.columns()) == set(direct.split(","))
    assert short(found.columns("indirect")) == set(filter(None, indirect.split(",")))


def test_a_tables_fields_are_those_of_its_records(tmp_path):
    assert run(tmp_path, "").fields("sales") == [
        "id",
        "value",
        "shop",
        "buyer",
        "buyer.mail",
        "buyer.zip",
        "tags",
        "sent",
    ]


def test_a_statement_set_is_one_job_whose_inserts_stay_apart(tmp_path):
    found = run(
        tmp_path,
        """SET 'pipeline.name' = 'nightly';
        CREATE TEMPORARY VIEW cities (n, c) AS SELECT id, city FROM shops;
        CREATE TABLE copy WITH ('topic' = 'sales.copy') LIKE report (OVERWRITING OPTIONS);
        EXECUTE STATEMENT SET BEGIN
          INSERT INTO report SELECT c, n FROM cities;
          INSERT INTO copy SELECT id, shop FROM sales;
        END;""",
    )
    assert (found.affected("shops"), found.affected("sales")) == ({"nightly", "report"}, {"nightly", "sales.copy"})
    assert ("shops:city", "report:a") in found.columns()


def test_hints_change_topics_and_no_secret_is_stored(tmp_path):
    found = run(
        tmp_path,
        """SET 's3.secret-key' = 'CANARY';
        INSERT INTO report /*+ OPTIONS('topic' = 'out', 'properties.ssl.key.password' = 'CANARY') */
        SELECT DECRYPT(city, 'CANARY'), id FROM shops /*+ OPTIONS('topic' = 'eu;us', 'password' = 'CANARY') */;""",
    )
    assert found.flows() == {("eu", "job"), ("us", "job"), ("job", "out")}
    assert "CANARY" not in repr(list(found.loaded.facts))


@pytest.mark.parametrize(
    ("options", "dataset"),
    [
        ("'connector'='jdbc', 'url'='jdbc:postgresql://db/dw?password=CANARY', 'table-name'='t'", "dw.public.t"),
        ("'connector'='mysql-cdc', 'hostname'='db', 'database-name'='shop', 'table-name'='t'", "shop.t"),
        ("'connector'='filesystem', 'path'='s3a://key:CANARY@lake/raw/t'", "raw/t"),
        ("'connector'='elasticsearch-7', 'hosts'='http://u:CANARY@es:9200', 'index'='t'", "t"),
        ("'connector'='mongodb', 'uri'='mongodb://u:CANARY@m:27017', 'database'='d', 'collection'='c'", "d.c"),
        ("'connector'='unheard-of', 'token'='CANARY'", "made"),
    ],
)
def test_other_connectors_give_datasets(tmp_path, options, dataset):
    found = run(tmp_path, f"CREATE TABLE made WITH ({options}) AS SELECT city FROM shops;")
    assert found.flows() == {("shops", "job"), ("job", dataset)}
    assert "CANARY" not in repr(list(found.loaded.facts))


def test_a_query_that_cannot_be_followed_keeps_its_topics(tmp_path):
    found = run(tmp_path, "INSERT INTO report SELECT * FROM sales MATCH_RECOGNIZE (PATTERN (A) DEFINE A AS A.id > 1);")
    assert found.flows() == {("sales", "job"), ("job", "report")}
    assert "MATCH_RECOGNIZE" in found.notes("job")
    assert "report" in found.affected("sales", column="id", certain=False)


def test_patterns_variables_and_missing_tables(tmp_path):
    sql = "CREATE TABLE logs (a INT) WITH ('connector'='kafka', 'topic-pattern'='log-.*');" + table(
        "v", "a INT", "${env}.v"
    )
    sql += "INSERT INTO report SELECT logs.a, v.a FROM logs, v, absent;"
    found = run(tmp_path, sql, [write("app", topic) for topic in ("log-1", "prod.v", "absent")])
    assert {source for source, target in found.flows() if target == "job"} == {"log-1"}
    assert "report" in found.affected("prod.v", certain=False) & found.affected("absent", certain=False)
    assert "${env} has no value" in found.notes("job")


def test_a_sinks_pattern_sees_a_jobs_topic(tmp_path):
    sink = {"name": "keep", "config": {"connector.class": "FileStreamSink", "topics.regex": "rep.*", "file": "/f"}}
    found = Saved(tmp_path, {"a": sink, "job.sql": TABLES + "INSERT INTO report SELECT id, shop FROM sales;"})
    assert "keep" in found.affected("sales")


def test_two_clusters_keep_their_topics_apart(tmp_path):
    sql = "".join(table(side, "a INT", "t", f", 'properties.bootstrap.servers'='{side}:9092'") for side in ("e", "w"))
    found = Saved(tmp_path, {"job.sql": sql + "INSERT INTO w SELECT * FROM e;"})
    assert sorted(n["namespace"] for n in found.graph()["nodes"] if n["name"] == "t") == [
        "kafka://e:9092",
        "kafka://w:9092",
    ]


def test_a_broken_statement_is_reported_by_line(tmp_path):
    found = Saved(
        tmp_path, {"job.sql": table("a", "x INT") + table("b", "x INT").replace(";", "") + table("c", "x INT")}
    )
    assert found.loaded.skipped[0].endswith("job.sql:2: a statement of Flink SQL was skipped: a semicolon is missing")


def test_an_export_gives_the_same_job(tmp_path):
    found = run(tmp_path, "INSERT INTO report SELECT id, buyer.zip FROM sales;")
    again = Saved(tmp_path, {"export": b"".join(export_chunks(found.loaded.facts, [])).decode()})
    assert again.columns() == found.columns() == {("sales:id", "report:a"), ("sales:buyer.zip", "report:b")}
