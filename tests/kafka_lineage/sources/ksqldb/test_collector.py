"""Against a stand-in that answers in the documented shapes."""

import asyncio
import contextlib
import json

import pytest

from kafka_lineage.facts import FactSet
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.sources.collector import PollFailed
from kafka_lineage.sources.ksqldb.collector import KsqldbCollector
from testbed.traffic import flows
from tests.support.rest import Polling, RestServer
from tests.support.saved import Saved

INFO = {"KsqlServerInfo": {"version": "7.9.0", "kafkaClusterId": "prod", "ksqlServiceId": "default_"}}
SQL = """CREATE STREAM BIG WITH (KAFKA_TOPIC='big') AS SELECT ORDERS.ID ID, ORDERS.A->CITY CITY
FROM ORDERS ORDERS
EMIT CHANGES;"""
QUERY = {
    "id": "CSAS_BIG_3",
    "statementText": SQL,
    "sources": ["ORDERS"],
    "sinks": ["BIG"],
    "topology": "Source: S (topics: [orders])\n Source: R (topics: [J-repartition])\n Sink: K (topic: J-repartition)",
    "overriddenProperties": {"sasl.jaas.config": "CANARY"},
    "queryType": "PERSISTENT",
    "state": "ERROR",
    "queryErrors": [{"timestamp": 1, "errorMessage": "Refused: password=CANARY\n\tat x"}],
}
PUSH = {"id": "transient_1", "statementText": "SELECT * FROM BIG EMIT CHANGES;", "sinks": [], "queryType": "PUSH"}
FLOWS = {("orders", "CSAS_BIG_3"), ("CSAS_BIG_3", "big")}


def field(name, kind="STRING", fields=None, **more):
    return {"name": name, "schema": {"type": kind, "fields": fields, "memberSchema": None}, **more}


STREAMS = [
    {
        "name": "ORDERS",
        "type": "STREAM",
        "topic": "orders",
        "fields": [field("ID", type="KEY"), field("A", "STRUCT", [field("CITY"), field("ZIP")])],
    },
    {"name": "BIG", "type": "STREAM", "topic": "big", "fields": [field("ID", type="KEY"), field("CITY")]},
]


def replies(queries=(QUERY, PUSH), streams=STREAMS):
    return {
        "SHOW QUERIES EXTENDED;": [{"@type": "query_descriptions", "queryDescriptions": list(queries)}],
        "DESCRIBE STREAMS;": [{"@type": "source_descriptions", "sourceDescriptions": list(streams)}],
        "DESCRIBE TABLES;": [{"@type": "source_descriptions", "sourceDescriptions": []}],
    }


@contextlib.contextmanager
def watching(answers, **options):
    def answer(path, body):
        found = INFO if path == "/info" else answers.get(body["ksql"], (400, {"@type": "statement_error"}))
        return found() if callable(found) else found

    with RestServer(answer) as server, Polling(KsqldbCollector(server.url, "", 1, **options)) as polling:
        yield server, polling


def graph(polling):
    return Lineage(polling.facts).graph(QueryScope(now=polling.now, live=True))


def test_a_query_comes_with_its_sql_state_and_columns_and_goes():
    answers = replies()
    with watching(answers) as (server, polling):
        polling.poll()
        assert (flows(graph(polling)), len(server.requests)) == (FLOWS, 4)
        lineage, scope = Lineage(polling.facts), QueryScope(now=polling.now, live=True)
        details = lineage.details(scope, "CSAS_BIG_3")
        assert (details["sql"], details["status"], details["details"]["error"]) == (
            SQL,
            "ERROR",
            "Refused: password=[hidden]",
        )
        assert [hit["node"]["name"] for hit in lineage.impact(scope, "orders", column="a.city")["affected"]] == [
            "CSAS_BIG_3",
            "big",
        ]
        assert lineage.impact(scope, "orders", column="a.zip")["affected"] == []
        assert "CANARY" not in repr(list(polling.facts))
        assert polling.poll() == []
        answers |= replies((), ())
        polling.poll()
        assert flows(graph(polling)) == set()


def test_the_same_replies_as_files_give_the_same_flows(tmp_path):
    running = {"id": QUERY["id"], "queryString": SQL, "sinks": ["BIG"], "sinkKafkaTopics": ["big"]}
    files = {str(n): reply for n, reply in enumerate(replies().values())}
    found = Saved(tmp_path, files | {"plain": [{"@type": "queries", "queries": [running]}], "script.sql": SQL})
    assert found.flows() == FLOWS
    assert Saved(tmp_path, {"0": files["0"]}).flows() == FLOWS


def test_a_query_whose_sql_cannot_be_read_keeps_the_topics_that_the_server_lists():
    with watching(replies([QUERY | {"statementText": "MAKE SOMETHING NEW;"}])) as (_, polling):
        polling.poll()
        assert flows(graph(polling)) == FLOWS


@pytest.mark.parametrize(
    "reply",
    [
        (503, {}),
        (401, {}),
        b"<html>",
        [],
        [{"@type": "generic_error", "message": "no"}],
        [{"@type": "tables", "tables": [1]}],
    ],
)
def test_a_failing_statement_fails_the_whole_poll(reply):
    with (
        watching(replies() | {"DESCRIBE TABLES;": reply}) as (_, polling),
        pytest.raises(PollFailed, match="ksqlDB"),
    ):
        polling.poll()


def test_a_slow_server():
    answers = replies()
    with watching(answers, timeout=0.05) as (server, polling):
        answers["SHOW QUERIES EXTENDED;"] = server.released.wait
        with pytest.raises(PollFailed, match="did not answer"):
            polling.poll()


def test_recorded_replies_of_a_server_without_extended_lists(samples):
    names = {"QUERIES": "2020-queries-1", "STREAMS": "2021-streams-1", "TABLES": "legacy-tables-1"}
    answers = {
        f"SHOW {what};": json.loads((samples / f"ksqldb/rest/captured-{name}.json").read_text())
        for what, name in names.items()
    }
    with watching(answers) as (_, polling):
        polling.poll()
        assert ("CTAS_SUM_PER_SOURCE_5", "SUM_PER_SOURCE") in flows(graph(polling))
        assert polling.current("ksql-source")["MYMOVIESSTREAMTESTS"]["topic"] == "MyMoviesStreamTest"


@pytest.mark.parametrize("state", ["PAUSED", "UNRESPONSIVE"])
@pytest.mark.parametrize("field_name", ["ksqlHostQueryStatus", "statusCount"])
def test_the_state_on_each_server_outranks_the_summary(state, field_name):
    by_server = {"ksqlHostQueryStatus": {"a:8088": "RUNNING", "b:8088": state}, "statusCount": {state: 1, "ERROR": 0}}
    query = QUERY | {"state": "RUNNING", "queryErrors": [], field_name: by_server[field_name]}
    with watching(replies([query])) as (_, polling):
        polling.poll()
        assert polling.current("ksql-state")["CSAS_BIG_3"]["state"] == state


def test_an_older_server_is_asked_in_its_own_words_and_a_listing_without_columns_is_a_warning():
    answers = replies()
    answers["SHOW STREAMS EXTENDED;"] = answers.pop("DESCRIBE STREAMS;")
    with RestServer(lambda path, body: INFO if path == "/info" else answers.get(body["ksql"], (400, {}))) as server:

        async def poll():
            async with contextlib.AsyncExitStack() as stack:
                stack.push_async_callback((collector := KsqldbCollector(server.url, "", 1)).close)
                return await collector.poll(FactSet(), 1)

        first = asyncio.run(poll())
        assert (len(first.listing["ORDERS", "ksql-source"]["columns"]), first.warnings) == (2, {})
        del answers["SHOW STREAMS EXTENDED;"]
        answers["SHOW STREAMS;"] = [{"@type": "streams", "streams": [{"name": "ORDERS", "topic": "orders"}]}]
        assert "refused SHOW STREAMS EXTENDED" in asyncio.run(poll()).warnings["ksqldb-listing"]
