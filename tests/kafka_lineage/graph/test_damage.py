import pytest

from kafka_lineage.config import Config, GraphSettings
from kafka_lineage.facts import FactSet, Gauge, GaugeKey, Statement
from kafka_lineage.facts.codec import encode_fact
from kafka_lineage.facts.typed import Aspect
from kafka_lineage.graph.build import build_graph
from kafka_lineage.graph.damage import VALUE_TYPES
from kafka_lineage.questions.lineage import Lineage
from tests.support.definitions import interpret_only_with


@pytest.mark.parametrize("value_type", VALUE_TYPES, ids=lambda value_type: value_type.name)
@pytest.mark.parametrize("value", [7.5, [[7]]])
def test_a_damaged_fact_of_any_type_is_named_and_stays_stored(value_type, value):
    key = ("source", "subject/1", value_type.name)
    fact = Statement.of(*key, 1, value) if isinstance(value_type, Aspect) else Gauge(GaugeKey(*key), 1, value)
    facts, stored = FactSet([fact]), encode_fact(fact)
    graph = build_graph(facts, Config(), GraphSettings())
    assert [(notice.code, f"subject/1 ({value_type.name})" in notice.message) for notice in graph.notices] == [
        ("skipped-input", True)
    ]
    assert not list(graph.nodes)
    assert list(map(encode_fact, facts)) == [stored]


@pytest.mark.parametrize("bug", [KeyError, TypeError])
def test_a_bug_of_ours_is_not_blamed_on_the_facts(monkeypatch, bug):
    def interpret(facts, _):
        if facts.statements("topic"):
            raise bug("ours")
        return []

    interpret_only_with(monkeypatch, interpret)
    with pytest.raises(bug, match="ours"):
        Lineage(FactSet([Statement.of("kafka:prod", "orders", "topic", 1, {"partitions": 1})]))
