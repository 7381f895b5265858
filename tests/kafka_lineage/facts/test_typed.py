import msgspec

from kafka_lineage.facts import FactSet, Gauge, GaugeKey, Statement
from kafka_lineage.facts.typed import Aspect, Measure


class Size(msgspec.Struct):
    width: int
    unit: str = "px"


def counting(calls):
    def decode(_, value):
        calls.append(value)
        return msgspec.convert(value, Size)

    return decode


def size(time, value):
    return Statement.of("source", "box", "size", time, value)


def test_unknown_keys_and_absent_optional_ones_still_read():
    facts = FactSet([size(1, {"width": 3, "added_later": [1]}), size(2, None)])
    assert list(Aspect("size", Size).get(facts, "source", "box").periods()) == [(1, 2, Size(3))]


def test_a_statement_is_validated_once_until_it_changes():
    calls, facts = [], FactSet([size(1, {"width": 3})])
    sizes = Aspect("size", counting(calls))
    assert (sizes.all(facts)[0].value, sizes.all(facts)[0].value, sizes.damaged(facts)) == (Size(3), Size(3), [])
    assert len(calls) == 1
    facts.add(size(2, {"width": 4}))
    assert sizes.all(facts)[0].value == Size(4)


def test_a_gauge_is_validated_once_and_follows_its_newest_value_and_time():
    calls, key, value = [], GaugeKey("source", "box", "size"), {"width": 3}
    sizes, facts = Measure("size", counting(calls)), FactSet([Gauge(key, 1, value)])
    assert sizes.all(facts) == sizes.all(facts) == [Gauge(key, 1, Size(3))]
    assert len(calls) == 1
    facts.add(Gauge(key, 2, value))
    assert sizes.all(facts) == [Gauge(key, 2, Size(3))]
    facts.add(Gauge(key, 3, "wide"))
    assert (sizes.all(facts), sizes.damaged(facts)) == ([], [key])


def test_a_discarded_fact_takes_no_memory():
    facts = FactSet([stored := size(1, {"width": 3})])
    Aspect("size", Size).all(facts)
    facts.discard(stored.key)
    assert facts.validated == {}
