from kafka_lineage.config import Convention, GraphSettings
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.setting_patterns import SLOW_MATCHES, SettingPattern
from testbed.traffic import START, facts_of, flows, read

SLOW = r"((?:a|aa|\w)+)\.tmp\d"
AWKWARD = "a" * 100 + ".tmp"


def test_a_slow_exclusion_or_convention_hides_no_flow_and_still_matches_other_names(caplog):
    settings = GraphSettings(
        internal_topics=SLOW, connect_naming=Convention(SLOW, 1), ksqldb_naming=Convention(SLOW, 1)
    )
    events = [read("billing", AWKWARD, client=AWKWARD), read("billing", "b.tmp1", client=AWKWARD)]
    events.append(read("connect", "orders", client="archive.tmp1"))
    graph = Lineage(facts_of(events), graph_settings=settings).graph(QueryScope(now=START))
    assert flows(graph) == {(AWKWARD, AWKWARD), ("orders", "archive")}
    assert caplog.text.count("takes too long") == 1


def test_a_pattern_that_is_often_slow_is_no_longer_used(caplog):
    pattern = SettingPattern(SLOW)
    assert pattern.fullmatch("b.tmp1")
    assert not any(pattern.fullmatch(f"{number}{AWKWARD}") for number in range(10_000))
    assert len(caplog.records) == SLOW_MATCHES
    assert "no longer used" in caplog.records[-1].message
