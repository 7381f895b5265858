"""Against ksqlDB's own plans and recorded replies."""

import json
import re

import pytest

from kafka_lineage.errors import BadInput
from tests.support.saved import Saved


def column_names(schema):
    depth = 0
    for token in re.findall(r"`[^`]*`|[<>]", schema):
        depth += (token == "<") - (token == ">")
        if not depth and token != ">":
            yield token[1:-1]


def faults(case, sql, folder):
    found = Saved(folder, {"case.sql": sql})
    made = {step["creates"]["name"]: step["creates"] for step in case["statements"] if step.get("creates")}
    queries = [step["query"] for step in case["statements"] if step.get("query")]
    expected = {(made[name]["topic"], query["id"]) for query in queries for name in query["sources"]}
    expected |= {(query["id"], made[query["sink"]]["topic"]) for query in queries if query["sink"]}
    if found.flows() != expected:
        yield "topics"
    for query in filter(lambda query: query["sink"], queries):
        sink = made[query["sink"]]
        wanted, fields = list(column_names(sink["schema"])), found.fields(f"topic:{sink['topic']}")
        if [name for name in fields if name in wanted or name.rpartition(".")[0] not in fields] != wanted:
            yield "columns, with a note" if found.notes(query["id"]) else "columns"


def all_faults(samples, folder, script):
    cases = [json.loads(path.read_text()) for path in sorted((samples / "ksqldb/cases").glob("*.json"))]
    assert len(cases) >= 79
    return [(script(case), fault) for case in cases for fault in faults(case, script(case), folder)]


def test_every_plan_as_the_server_formats_it(samples, tmp_path):
    assert all_faults(samples, tmp_path, lambda case: ";\n".join(s["statementText"] for s in case["statements"])) == []


def test_every_plan_as_typed_unless_only_schema_registry_has_its_columns(samples, tmp_path):
    found = all_faults(samples, tmp_path, lambda case: "\n".join(case["statementsAsTyped"]))
    assert [(sql, fault) for sql, fault in found if "VALUE_SCHEMA_ID" not in sql] == []
    assert {fault for _, fault in found} <= {"columns, with a note"}


def test_every_recorded_reply_is_read_or_named_as_an_error(samples, tmp_path):
    for path in sorted((samples / "ksqldb/rest").glob("*.json")):
        if "error" in path.name:
            with pytest.raises(BadInput, match="ksqlDB answered with an error"):
                Saved(tmp_path, {path.name: path.read_text()})
        else:
            assert Saved(tmp_path, {path.name: path.read_text()}).loaded.skipped == []


def test_a_recorded_list_of_queries_says_what_it_lacks(samples, tmp_path):
    found = Saved(tmp_path, {"queries": (samples / "ksqldb/rest/captured-2020-queries-1.json").read_text()})
    assert found.flows() == {
        ("CTAS_COUNT_PER_SOURCE_0", "COUNT_PER_SOURCE"),
        ("CTAS_SUM_PER_SOURCE_5", "SUM_PER_SOURCE"),
    }
    assert "topic of EVENTLOGS is not known" in found.notes("CTAS_SUM_PER_SOURCE_5")
