import json
import random
import uuid

from hypothesis import given, settings
from hypothesis import strategies as st

from kafka_lineage.facts import Action, FactSet
from kafka_lineage.facts.codec import encode_fact
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.sources.audit import AuditDeduplicator, name_limit
from kafka_lineage.times import DAY, MINUTE, SECOND
from tests.support.log import NOW, START, Log, event, scope

steps = st.tuples(
    st.sampled_from(["a", "b", "ANONYMOUS"]),
    st.sampled_from(
        ["rdkafka", "producer-1", "consumer-g1-1", "consumer-g2-2", "shop-1", "shop-2", "connector-consumer-x-0"]
    ),
    st.sampled_from(["reads", "reads", "writes", "writes", "joins", "leaves", "commits", "deletes", "creates"]),
    st.sampled_from(["1", "2", "3"]),
    st.one_of(st.integers(0, 20 * MINUTE), st.integers(0, 50 * DAY)),
)


def log_from(listed):
    log = Log()
    for user, client_id, verb, number, time in listed:
        names = {"joins": [f"g{number}"], "leaves": [f"g{number}"], "commits": [f"g{number}", f"t{time % 3 + 1}"]}
        getattr(log.client(user, client_id), verb)(*names.get(verb, [f"t{number}"]), at=time)
    return log


def answers(facts, at):
    lineage = Lineage(facts)
    graph = lineage.graph(scope(at, include="internal,removed,denied"))
    for edge in graph["edges"]:
        del edge["requests"]
    hits = [lineage.impact(scope(at), node["id"])["affected"] for node in graph["nodes"]]
    return graph, [[(hit["node"]["id"], hit["path"], hit["certain"]) for hit in listed] for listed in hits]


@settings(max_examples=150)
@given(st.lists(steps, min_size=1, max_size=25), st.integers(), st.sampled_from([None, 10 * MINUTE, 20 * DAY]))
def test_order_repeats_and_splits_change_no_node_edge_or_time(listed, seed, at):
    lines, shuffler = log_from(listed).lines, random.Random(seed)
    whole = AuditDeduplicator()
    whole.add("log", range(len(lines)), lines, NOW)
    mixed = lines + shuffler.choices(lines, k=5)
    shuffler.shuffle(mixed)
    folders, facts = [AuditDeduplicator(), AuditDeduplicator()], FactSet()
    for offset, line in enumerate(mixed):
        number = shuffler.randrange(2)
        folders[number].add(f"p{number}", [offset], [line], NOW)
        facts.add_all(shuffler.choice([list, list, folders[number].take_new, folders[number].take_all])())
    facts.add_all(folders[0].take_all() + folders[1].take_all())
    assert answers(facts, at) == answers(FactSet(whole.take_all()), at)


def test_a_first_event_goes_at_once_and_repeats_wait():
    log, deduplicator = Log(), AuditDeduplicator()
    log.client("a").reads("t", range(3))
    deduplicator.add("log", [0], log.lines[:1], NOW)
    assert [s.offsets for s in deduplicator.take_new() if s.key.action is Action.READ] == [{"log": [0]}]
    deduplicator.add("log", [1, 2], log.lines[1:], NOW)
    assert deduplicator.take_new() == []
    assert [s.offsets for s in deduplicator.take_all() if s.key.action is Action.READ] == [{"log": [1, 2]}]


def churn(deduplicator, facts, seconds, client_id):
    lines = [
        json.dumps(
            event(
                START + second * SECOND,
                "User:job",
                client_id(second),
                "Produce",
                "Write",
                "Topic",
                "t",
                address=f"10.{second >> 16}.{second >> 8 & 255}.{second & 255}",
            )
        ).encode()
        for second in seconds
    ]
    deduplicator.add("log", seconds, lines, NOW)
    facts.add_all(deduplicator.take_all())
    return sum(len(encode_fact(fact)) for fact in facts)


def test_churning_ids_and_addresses_give_one_node_and_state_that_stops_growing():
    deduplicator, facts, ids = AuditDeduplicator(), FactSet(), random.Random(1)
    sizes = [
        churn(
            deduplicator,
            facts,
            range(day * 86400, (day + 1) * 86400, 200),
            lambda _: f"job-{uuid.UUID(int=ids.getrandbits(128))}",
        )
        for day in range(45)
    ]
    assert [node["name"] for node in Lineage(facts).graph(scope())["nodes"]] == ["job", "t"]
    # All that still grows is one bit a day.
    assert sizes[-1] - sizes[36] < 30


def test_names_that_masking_misses_are_capped_with_a_warning(monkeypatch):
    monkeypatch.setattr(name_limit, "NAMES_PER_PRINCIPAL", 10)
    deduplicator, facts = AuditDeduplicator(), FactSet()
    churn(deduplicator, facts, range(200), lambda second: f"x{second}y")
    graph = Lineage(facts).graph(scope())
    assert len(facts.activities(Action.WRITE)) == 11
    assert sum(edge["requests"] for edge in graph["edges"]) == 200
    assert "too-many-names" in {warning["code"] for warning in graph["warnings"]}
