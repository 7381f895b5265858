import msgspec
import pytest

from kafka_lineage.config import Config
from kafka_lineage.errors import AmbiguousNode, BadQuestion, NoSuchNode
from kafka_lineage.questions.scope import GateOptions
from kafka_lineage.times import DAY, HOUR, MINUTE
from tests.support.log import Log, scope

END = 40 * DAY


@pytest.fixture
def log():
    log = Log()
    log.client("old").reads("legacy").writes("legacy")
    return log


def gate(log, config=None, node="legacy", ignore=(), ignore_owners=(), accept=(), **options):
    asked = GateOptions(ignore=ignore, ignore_owners=ignore_owners, accept=accept)
    found = log.ask(config).lineage.impact(scope(**{"now": END} | options), node, gate=asked)["gate"]
    return found["verdict"], {blocker["code"] for blocker in found["blockers"]}


def test_it_passes_when_nothing_used_the_topic_under_full_coverage(log):
    log.watched(0, END)
    assert gate(log) == ("unused", set())
    assert gate(log, since="41d")[0] == "used"


@pytest.mark.parametrize("use", ["reads", "writes"])
def test_one_use_in_the_period_fails_it(log, use):
    log.watched(0, END)
    getattr(log.client("monthly"), use)("legacy", 10 * DAY)
    assert gate(log)[0] == "used"


def test_an_uncertain_use_fails_it(log):
    log.watched(0, END)
    log.client("a", "consumer-paused-1").commits("paused", "legacy", END)
    assert gate(log)[0] == "used"


def test_it_never_passes_on_what_it_could_not_see(log):
    log.watched(0, 20 * DAY)
    log.watched(21 * DAY, END)
    assert gate(log) == ("unknown", {"feed-gap"})
    assert gate(log, accept=("feed-gap",))[0] == "unused"
    assert gate(log, since="7d", now=END + HOUR) == ("unknown", {"feed-silent"})
    assert gate(log, since="7d", at=30 * DAY) == ("unknown", {"feed-silent"})
    assert gate(log, since="7d", warnings=({"code": "not-ready", "message": ""},)) == ("unknown", {"not-ready"})


def test_a_short_history_stops_it():
    log = Log()
    log.client("ops").creates("legacy", END - DAY)
    log.watched(END - DAY, END)
    assert gate(log) == ("unknown", {"short-history"})


def test_unseen_producers_stop_it():
    log = Log()
    log.lists("topic", "legacy", {"partitions": 1})
    log.polled(*range(0, HOUR + 1, 60_000))
    assert gate(log, since="1h", now=HOUR) == ("unknown", {"readers-unseen", "writers-unseen"})


def test_a_produce_route_that_was_turned_on_lately_stops_it():
    log = Log()
    log.client("ops").creates("legacy")
    log.client("a").reads("other", range(0, 3 * DAY + 1, 300_000)).writes("other", 3 * DAY)
    assert gate(log, since="3d", now=3 * DAY) == ("unknown", {"writers-unseen"})


def test_a_mistyped_name_or_an_empty_period_is_an_error(log):
    with pytest.raises(NoSuchNode, match="topic:legacy"):
        gate(log, node="legcy")
    with pytest.raises(BadQuestion):
        gate(log, since="0m")


def test_tools_and_ignored_users_are_listed_but_fail_nothing(log):
    log.watched(0, END)
    log.client("browser").reads("legacy", END)
    tool = msgspec.convert({"applications": [{"name": "browser", "principal": "browser", "tool": True}]}, Config)
    owned = msgspec.convert({"labels": [{"match": "browser", "owner": "platform"}]}, Config)
    assert "browser" in log.ask(tool).affected("legacy")
    verdicts = (
        gate(log, tool),
        gate(log, ignore=("brow*",)),
        gate(log, owned, ignore_owners=("platform",)),
        gate(log, owned),
    )
    assert [verdict for verdict, _ in verdicts] == ["unused", "unused", "unused", "used"]


def test_a_moment_in_the_future_clears_nobody(log):
    log.watched(0, END)
    log.client("new").reads("legacy", END - DAY)
    assert gate(log, at=END + 100 * DAY)[0] == "used"


def test_a_period_that_the_feed_has_not_reached_clears_nobody(log):
    log.watched(0, END - 8 * MINUTE)
    log.client("new").reads("legacy", END - 8 * MINUTE)
    assert gate(log, live=True, since="5m") == ("unknown", {"feed-silent"})


@pytest.mark.parametrize(("days", "found"), [(4, ("unused", set())), (12, ("unknown", {"writers-unseen"}))])
def test_a_route_that_was_off_in_mid_period_blocks_and_a_long_weekend_does_not(log, days, found):
    log.client("reader").reads("busy", range(0, END + 1, 10 * MINUTE))
    hours = range(0, END + 1, HOUR)
    log.client("writer").writes("busy", [time for time in hours if not 10 * DAY < time < (10 + days) * DAY])
    assert gate(log) == found


def test_a_quiet_topic_is_not_passed_over_for_its_namesake(log):
    log.watched(0, END)
    log.client("new", cluster="c2").reads("legacy", END)
    with pytest.raises(AmbiguousNode):
        gate(log)
