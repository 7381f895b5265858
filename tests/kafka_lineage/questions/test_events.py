import pytest

from kafka_lineage.config import Config, Label
from kafka_lineage.facts import Gauge, GaugeKey, Statement
from kafka_lineage.facts.polls import health
from kafka_lineage.questions.event_search import EventSearch
from kafka_lineage.times import DAY, HOUR, MINUTE, SECOND
from testbed import openlineage
from tests.support.log import START, Log, scope


def events(log, now, start=0, feed=(), config=None):
    lineage, asked = log.ask(config).lineage, scope(now=now, live=True)
    search = EventSearch(START + start, lineage.node_ids(), acls=True, overdue=True, coverage=True, lag_threshold=1000)
    return lineage.new_events(asked, search, feed)


def told(log, now, **options):
    return [(each.kind, *(subject.name for subject in each.subjects)) for each in events(log, now, **options)]


def steadily(start, end):
    return range(start, end + 1, MINUTE)


def test_a_new_reader_is_news_and_what_the_first_look_found_is_not():
    log = Log()
    log.watched(0, HOUR)
    log.client("shop").writes("customers", steadily(SECOND, HOUR))
    log.client("mailer").reads("customers", HOUR)
    config = Config(labels=(Label("topic:customers", tags=("pii",)), Label("mailer", owner="crm")))
    [event] = events(log, HOUR, config=config)
    assert (event.kind, event.text, event.at) == ("flow-added", "mailer now reads customers.", START + HOUR)
    assert (event.owners, event.tags) == (["crm"], ["pii"])
    assert events(log, HOUR, start=HOUR) == []


def test_a_flow_is_announced_once_though_its_client_joins_a_group_or_earlier_evidence_comes():
    log = Log()
    log.watched(0, HOUR)
    mailer = log.client("mailer", "sender").reads("customers", HOUR - SECOND)
    [event] = events(log, HOUR)
    mailer.joins("mail", HOUR).reads("customers", HOUR - 5 * SECOND)
    [again] = events(log, HOUR)
    assert again.node.id != event.node.id
    assert events(log, HOUR, feed=[event]) == []


def test_a_flow_stops_after_the_window_and_again_after_it_resumed():
    log = Log()
    log.watched(0, 3 * HOUR)
    shop = log.client("shop").writes("orders", steadily(0, 30 * MINUTE))
    assert told(log, 39 * MINUTE) == []
    [event] = events(log, 41 * MINUTE)
    assert (event.kind, event.at) == ("flow-stopped", START + 40 * MINUTE)
    shop.writes("orders", steadily(HOUR, 2 * HOUR))
    assert told(log, 3 * HOUR, feed=[event]) == [("flow-stopped", "shop", "orders")]


def test_a_nightly_writer_is_late_only_once_it_has_missed_a_run():
    log = Log()
    log.watched(0, 6 * DAY)
    log.client("billing").writes("invoices", range(0, 4 * DAY + 1, DAY))
    assert told(log, 5 * DAY + 11 * HOUR, start=4 * DAY) == []
    [event] = events(log, 5 * DAY + 13 * HOUR, start=5 * DAY + 11 * HOUR)
    assert event.text == "billing is late. It writes invoices every 24 h, and last did at 2026-01-09T00:00:00Z."


def test_a_silent_feed_is_one_event_and_stops_no_flow_then_or_when_it_is_back():
    log = Log()
    log.watched(0, HOUR)
    for number in range(5):
        log.client(f"app{number}").writes(f"topic{number}", steadily(0, HOUR))
    feed = []
    for now in range(HOUR, 3 * HOUR, 2 * MINUTE):
        feed += events(log, now, feed=feed)
    log.watched(3 * HOUR, 3 * HOUR + MINUTE)
    feed += events(log, 3 * HOUR + MINUTE, feed=feed)
    assert [(event.kind, event.node.name) for event in feed] == [("coverage-lost", "c1")]


def test_the_first_refusal_is_news_and_its_repeats_are_not():
    log = Log()
    log.watched(0, HOUR)
    log.client("intern").writes("invoices", [30 * MINUTE, HOUR], granted=False)
    assert told(log, HOUR) == [("first-refusal", "intern", "invoices")]
    assert told(log, HOUR, start=31 * MINUTE) == []


def connector(log, name, at, **states):
    source = "connect:http://connect:8083"
    settings = {"connector.class": "org.apache.kafka.connect.file.FileStreamSinkConnector", "topics": "orders"}
    log.facts.append(
        Statement.of(source, name, "connector", START + at, {"cluster": "", "kind": "sink", "settings": settings})
    )
    for state, times in states.items():
        for time in times:
            log.facts.append(
                Statement.of(
                    source, name, "connector-state", START + time, {"state": state, "tasks": [], "error": None}
                )
            )
    return source


def test_a_connector_is_added_fails_recovers_and_is_removed():
    log = Log()
    log.watched(0, HOUR)
    connector(log, "found-at-first", 5 * MINUTE)
    times = {"RUNNING": [10 * MINUTE, 22 * MINUTE], "FAILED": [20 * MINUTE], "RESTARTING": [21 * MINUTE]}
    source = connector(log, "archive", 10 * MINUTE, **times)
    log.facts.append(Statement.of(source, "archive", "connector", START + 30 * MINUTE, None))
    assert told(log, HOUR) == [
        ("flow-added", "archive", "orders"),
        ("failed", "archive"),
        ("recovered", "archive"),
        ("removed", "archive"),
    ]


def test_an_acl_is_news_unless_the_first_poll_found_it():
    log = Log()
    log.polled(*steadily(MINUTE, HOUR))
    log.allows("old", "READ", "TOPIC", "orders", at=MINUTE)
    log.allows("intern", "READ", "TOPIC", "orders", at=HOUR)
    assert [event.text for event in events(log, HOUR)] == ["An ACL was added: ALLOW User:intern READ on TOPIC orders."]


@pytest.mark.parametrize(("lag", "expected"), [(999, []), (1000, [("lag", "billing", "orders")])])
def test_lag_is_announced_from_the_threshold_once_a_day(lag, expected):
    log = Log()
    log.watched(0, HOUR)
    log.polled(*steadily(0, HOUR))
    log.client("billing").joins("billing", steadily(0, HOUR)).reads("orders", steadily(0, HOUR))
    log.lists("group", "billing", {"topics": ["orders"], "client_ids": [], "type": "classic"})
    log.facts.append(Gauge(GaugeKey("kafka:c1", "billing", "lag"), START + HOUR, {"orders": {"lag": lag, "rate": 1.0}}))
    assert told(log, HOUR) == expected
    assert events(log, HOUR + SECOND, feed=events(log, HOUR)) == []
    samples, omitted = log.ask().lineage.flow_samples(scope(now=HOUR, live=True), 10)
    assert (samples, omitted) == ({("c1", "orders", "billing", "", "read"): (START + HOUR, lag)}, 0)


def test_a_collector_that_fails_is_lost_coverage():
    log = Log()
    log.facts.append(health("connect:http://connect:8083", START + HOUR, "Connect does not answer."))
    assert told(log, HOUR) == [("coverage-lost", "connect:http://connect:8083")]


def test_a_connector_that_never_worked_has_failed_unless_the_first_poll_found_it():
    log = Log()
    connector(log, "found-at-first", 5 * MINUTE, FAILED=[5 * MINUTE])
    source = connector(log, "archive", 10 * MINUTE, FAILED=[10 * MINUTE])
    feed = events(log, 11 * MINUTE)
    assert [each.node.name for each in feed if each.kind == "failed"] == ["archive"]
    log.facts += [
        Statement.of(source, "archive", a, START + 20 * MINUTE, None) for a in ("connector", "connector-state")
    ]
    connector(log, "archive", 30 * MINUTE, FAILED=[30 * MINUTE])
    assert told(log, HOUR, feed=feed) == [("failed", "archive")]


@pytest.mark.parametrize("stages", [["FAIL"], ["START", "FAIL"]])
def test_a_job_that_fails_from_its_first_run_on_is_announced_once(stages):
    log, feed = Log(), []
    for run in range(1, 15):
        time = run * MINUTE
        second = (START + time - openlineage.NOON) / SECOND
        outcome = stages if run < 14 else ["COMPLETE"]
        log.facts += openlineage.facts_from(
            openlineage.event(stage, run=run, second=second + number) for number, stage in enumerate(outcome)
        )
        feed += events(log, time + 2 * SECOND, feed=feed)
    assert [(each.kind, (each.at - START) // MINUTE) for each in feed] == [("failed", 1), ("recovered", 14)]
