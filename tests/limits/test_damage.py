"""Damaged input gives a warning or one of our own errors, and never a crash."""

import random

import pytest

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import FactSet, Gauge, GaugeKey, Statement
from kafka_lineage.facts.codec import decode_fact, encode_fact
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import GateOptions, QueryScope
from testbed.scaling_inputs import CASES, NOW, Sample
from testbed.scaling_runs import write
from testbed.shapes import SHAPES, feeds
from tests.support.mutations import mutated, read_and_ask


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.reader}: {case.grows}")
def test_no_reader_crashes(case, tmp_path):
    chance, files = random.Random(1), case.make(3).files
    for _ in range(8):
        name = chance.choice(sorted(files))
        content = files[name] if isinstance(files[name], bytes) else files[name].encode()
        write(Sample({**files, name: mutated(content, chance)}, set()), tmp_path)
        read_and_ask(tmp_path)


def with_connectors(*values):
    facts = FactSet([*feeds(), *SHAPES["one connector"](2)])
    aspect = next(each.key.aspect for each in facts.statements() if "settings" in each.value)
    facts.add_all(Statement.of("connect:bench", f"odd{n}", aspect, NOW - 1, value) for n, value in enumerate(values))
    return facts


@pytest.mark.parametrize("value", [7, {"cluster": ""}, {"settings": {}}, {"cluster": "", "settings": []}])
def test_a_misshapen_statement_is_left_out_and_named_and_stops_the_gate(value):
    facts, scope = with_connectors(value, value), QueryScope(now=NOW, live=True)
    for lineage in (Lineage(facts), Lineage(facts)):
        assert lineage.graph(scope)["edges"] == Lineage(with_connectors()).graph(scope)["edges"]
        gate = lineage.impact(scope, "topic:t0", gate=GateOptions(ignore=("*",)))["gate"]
        assert gate["verdict"] == "unknown"
        assert [each["message"].split()[4] for each in gate["blockers"] if each["code"] == "skipped-input"] == [
            "odd0",
            "odd1",
        ]


@pytest.mark.parametrize("value", [[1], {"warnings": 7}])
def test_so_is_a_misshapen_reading_until_it_is_replaced(value):
    def codes():
        return [each["code"] for each in Lineage(facts).graph(QueryScope(now=NOW, live=True))["warnings"]]

    facts, key = with_connectors(), GaugeKey("connect:bench", "", "health")
    facts.add(Gauge(key, NOW - 1, value))
    assert "skipped-input" in codes()
    facts.add(Gauge(key, NOW, {"error": None, "warnings": []}))
    assert "skipped-input" not in codes()


def test_a_stored_time_that_no_calendar_has_is_refused():
    with pytest.raises(BadInput, match="not a stored fact"):
        decode_fact(encode_fact(Statement.of("source", "subject", "aspect", 2**62, 1)))


def test_many_misshapen_statements_are_an_error():
    with pytest.raises(BadInput, match=r"More than 10 stored facts are damaged\. What connect:bench said of odd0"):
        Lineage(with_connectors(*[7] * 11))
