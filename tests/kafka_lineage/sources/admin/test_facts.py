from kafka_lineage.facts import Action, FactSet
from kafka_lineage.facts.polls import differences
from kafka_lineage.sources.admin.facts import to_poll
from kafka_lineage.sources.admin.listing import Group, Listing, Topic
from kafka_lineage.sources.admin.statements import MOVED, GroupMember

SOURCE = "kafka:c1"


def listing(second, end=None, committed=None, topic_id="a", members=(), state="Stable", **more):
    offsets = {} if committed is None else {"orders": {0: committed}}
    group = Group(type="classic", state=state, members=members, offsets=offsets, time=second * 1000)
    fields = {
        "topics": {"orders": Topic(id=topic_id, partitions=1, internal=False)},
        "ends": {} if end is None else {"orders": {0: end}},
        "groups": {"billing": group},
        "complete": {"topic", "group"},
    }
    return Listing(cluster="c1", time=second * 1000, brokers=["b:1"], **fields | more)


def watch(*snapshots):
    facts = FactSet()
    for before, now in zip((None, *snapshots), snapshots, strict=False):
        facts.add_all(differences(facts, SOURCE, to_poll(now, before, facts), now.time))
    return facts


def member(*topics):
    return (GroupMember(client_id="billing", host="10.0.0.1", topics=topics),)


def test_rates_and_lag_come_from_two_looks():
    facts = watch(listing(0, end=100, committed=90), listing(10, end=150, committed=110))
    assert facts.gauge(SOURCE, "orders", "rate").value == 5
    assert facts.gauge(SOURCE, "billing", "lag").value == {"orders": {"lag": 40, "rate": 2}}
    moves = [each.key for each in facts.activities(Action.GROW, Action.ADVANCE)]
    assert [key.normalised_id for key in moves] == ["", "", MOVED]
    assert [(key.action, key.group) for key in moves[:2]] == [
        (Action.GROW, ""),
        (Action.ADVANCE, "billing"),
    ]


def test_offsets_at_rest_or_wound_back_are_no_traffic():
    facts = watch(listing(0, end=100, committed=90), listing(10, end=100, committed=90), listing(20, 100, 0))
    assert facts.activities(Action.GROW, Action.ADVANCE) == []
    assert facts.statement(SOURCE, "billing", "group").value["topics"] == ["orders"]


def test_a_topic_that_was_recreated_grew_but_has_no_rate_yet():
    facts = watch(listing(0, end=100), listing(10, end=3, topic_id="b"))
    assert facts.gauge(SOURCE, "orders", "rate") is None
    assert len(facts.activities(Action.GROW)) == 1


def test_lag_is_not_guessed_when_an_end_offset_is_missing():
    assert watch(listing(0, committed=90)).gauge(SOURCE, "billing", "lag").value == {}


def test_a_rebalance_or_a_stop_does_not_change_a_group():
    facts = watch(
        listing(0, members=member("orders")),
        listing(10, members=member(), state="PreparingRebalance"),
        listing(20, committed=5, state="Empty"),
    )
    assert len(facts.statement(SOURCE, "billing", "group").versions) == 1


def test_what_could_not_be_read_is_not_gone():
    unread = {("orders", "topic"), ("billing", "group")}
    facts = watch(listing(0, committed=1), listing(10, topics={}, groups={}, unread=unread))
    assert [len(each.versions) for each in facts.statements("topic", "group")] == [1, 1]
    facts = watch(listing(0, committed=1), listing(10, topics={}, groups={}))
    assert [each.value for each in facts.statements("topic", "group")] == [None, None]


def test_an_unchanged_gauge_is_sent_once_a_minute():
    looks = [listing(second, end=1, committed=1) for second in (0, 30, 60)]
    assert [watch(*looks[:count]).gauge(SOURCE, "billing", "members").time for count in (2, 3)] == [0, 60_000]


def test_groups_with_random_ids_are_stored_as_one():
    def look(number):
        groups = {
            f"console-consumer-{number}": listing(number, committed=9, members=member("orders")).groups["billing"],
            "console-consumer-99999": listing(number, committed=1, state="Empty").groups["billing"],
        }
        return listing(number, end=10, groups=groups)

    few, many = (watch(*map(look, range(1, count))) for count in (4, 100))
    assert len(few) == len(many)
    assert many.gauge(SOURCE, "console-consumer-#", "lag").value["orders"]["lag"] == 1
