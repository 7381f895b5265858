import asyncio
import json
import logging

import pytest

from kafka_lineage.alerts import feed as feed_module
from kafka_lineage.alerts.feed import Feed
from kafka_lineage.alerts.messages import body_of, wants
from kafka_lineage.alerts.webhook import post
from kafka_lineage.config import Alert, load_config
from kafka_lineage.errors import BadInput
from kafka_lineage.events import EventSubject
from kafka_lineage.facts import FactSet
from kafka_lineage.posting import NotDelivered
from kafka_lineage.questions.events import event
from tests.support.rest import RestServer

READER = EventSubject("r", "mailer", "application", ("c1", "prod"), "crm")
TOPIC = EventSubject("t", "customers", "topic", ("c1", "prod"), None, ("pii",))


def alert(**keys):
    return Alert("New reader", webhook="http://127.0.0.1/", **keys)


def added(number=1, text="mailer now reads customers."):
    return event("flow-added", number, text, READER, TOPIC)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, True),
        ({"on": "flow-added", "tag": "pii", "owner": "crm"}, True),
        ({"match": "topic:cust*@prod"}, True),
        ({"on": ("failed", "lag")}, False),
        ({"tag": "pii", "owner": "finance"}, False),
        ({"match": "topic:mailer"}, False),
    ],
)
def test_every_condition_must_fit_one_end_or_the_other(keys, expected):
    assert wants(alert(**keys), added()) is expected


def test_lost_coverage_concerns_whoever_asks_for_it():
    lost = event("coverage-lost", 1, "Silent.", EventSubject("c1", "prod"))
    assert wants(alert(on=("flow-stopped", "coverage-lost"), match="invoices"), lost)
    assert not wants(alert(on="flow-stopped"), lost)


def test_names_stay_text_in_slack_and_a_burst_fits_its_limits():
    body = body_of(alert(format="slack"), [added(n, "<!channel> *x* " + "&" * 900) for n in range(1, 501)])
    assert not {"<", ">"} & set(json.dumps(body))
    assert {block["text"]["type"] for block in body["blocks"]} == {"plain_text"}
    texts = [block["text"]["text"] for block in body["blocks"]]
    assert texts[1].startswith("&lt;!channel&gt; *x* &amp;")
    assert texts[1].endswith("&amp;…")
    assert (len(texts), texts[-1]) == (22, "And 480 more, which the event feed lists.")
    assert sum(map(len, texts)) < 12_000


def test_alertmanager_gets_one_alert_for_each_event():
    [one, other] = body_of(alert(format="alertmanager"), [added(1), added(2)])
    assert one["labels"] | {"event_id": added(2).id} == other["labels"] != one["labels"]
    assert (one["labels"]["owner"], one["annotations"]["summary"]) == ("crm", "mailer now reads customers.")


@pytest.mark.parametrize(("status", "retry_after"), [(302, 0), (500, 0), (429, 7)])
def test_a_failed_call_follows_no_redirect_and_tells_no_address(status, retry_after, caplog):
    caplog.set_level(logging.INFO)
    with RestServer(lambda *_: (status, {})) as receiver:
        receiver.reply_headers = {"Location": f"{receiver.url}/elsewhere", "Retry-After": "7"}
        with pytest.raises(NotDelivered, match=f"^the webhook answered {status}$") as failure:
            asyncio.run(post(f"{receiver.url}/CANARY", {}))
    assert (receiver.requests, failure.value.retry_after) == (["/CANARY"], retry_after)
    assert "CANARY" not in caplog.text


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('webhook = "hooks.example/CANARY"', "must start with https://"),
        ("", "needs either webhook or webhook_env"),
        ('webhook = "https://hooks.example/CANARY"\non = ["flow-new"]', "flow-new"),
        ('webhook_env = "A"\n[[alerts]]\nname = "x"\nwebhook_env = "B"', "same name"),
    ],
)
def test_a_wrong_alert_is_named_without_its_address(tmp_path, keys, cause):
    (path := tmp_path / "lineage.toml").write_text(f'[[alerts]]\nname = "x"\n{keys}\n')
    with pytest.raises(BadInput, match=cause) as failure:
        load_config(path)
    assert "CANARY" not in str(failure.value)


def test_the_feed_waits_for_an_event_that_was_overtaken_and_keeps_only_the_newest(monkeypatch):
    monkeypatch.setattr(feed_module, "EVENTS_KEPT", 4)
    facts = FactSet([feed_module.next_value(FactSet(), "event-checkpoint", "", feed_module.Checkpoint(0, 0, 0), 1)])
    feed = Feed(facts)
    first, second, third = feed.appended([added(1), added(2), added(3)], 1)
    facts.add_all([first, third])
    assert feed.newest == 1
    facts.add(second)
    facts.add_all(feed.appended([added(4), added(5), added(6)], 1))
    assert [each.at for each in feed.after(0, feed.newest)] == [3, 4, 5, 6]
    assert (len(facts), Feed(facts).newest) == (5, 6)


@pytest.mark.parametrize("url", ["http://127.0.0.1:99999/CANARY", "http://127.0.0.1:x/CANARY", "CANARY", " "])
def test_a_mistyped_address_is_only_a_failed_call(url):
    with pytest.raises(NotDelivered) as failure:
        asyncio.run(post(url, {}))
    assert "CANARY" not in str(failure.value)


def test_an_address_may_end_in_a_line_break():
    with RestServer(lambda *_: {}) as receiver:
        asyncio.run(post(f"{receiver.url}/hook\r\n", {}))
    assert receiver.requests == ["/hook"]
