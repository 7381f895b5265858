"""What keeps large inputs cheap must not change any answer. The times themselves are in benchmarks/."""

import gc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kafka_lineage.config import matches
from kafka_lineage.facts import FactSet
from kafka_lineage.graph.model import Node
from kafka_lineage.prefix_index import PrefixIndex, starts_of
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.sources.connect import java
from testbed import scaling_runs
from testbed.scaling_inputs import CASES
from testbed.shapes import NOW, SHAPES, feeds


@given(st.lists(st.text("ab*?[]!", max_size=4), max_size=8), st.lists(st.text("ab[]", max_size=3), max_size=3))
def test_a_shortlist_misses_no_pattern_and_keeps_their_order(patterns, names):
    candidates = PrefixIndex((pattern, starts_of(pattern)) for pattern in patterns).candidates(*names)
    assert [each for each in candidates if matches(each, *names)] == [p for p in patterns if matches(p, *names)]


@pytest.mark.parametrize(
    ("pattern", "end"),
    [("public.orders", "orders"), (r"a\.b-c", "b-c"), ("a.", ""), ("a.b|c", ""), ("a.bc?", ""), (r"a.\d", "")],
)
def test_only_a_plain_pattern_tells_its_end(pattern, end):
    assert java.plain_end(pattern) == end


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.reader}: {case.grows}")
def test_each_reader_gives_the_graph_that_its_generated_input_describes(case, tmp_path):
    scaling_runs.write(case.make(12), tmp_path)
    _, is_right = scaling_runs.run(case, 12, tmp_path, check=True)
    assert is_right


@pytest.mark.parametrize("shape", SHAPES)
def test_an_old_graph_is_freed_without_the_cycle_collector(shape):
    def nodes():
        return sum(isinstance(each, Node) for each in gc.get_objects())

    gc.disable()
    try:
        before = nodes()
        lineage = Lineage(FactSet([*feeds(), *SHAPES[shape](5)]))
        lineage.impact(QueryScope(now=NOW, include="permitted"), "topic:t0")
        assert nodes() > before
        del lineage
        assert nodes() == before
    finally:
        gc.enable()
