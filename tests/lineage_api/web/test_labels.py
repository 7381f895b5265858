import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from kafka_lineage.facts import Statement
from kafka_lineage.facts.statement import VERSIONS_KEPT
from kafka_lineage.stores.base import StoreStatus
from kafka_lineage.stores.memory import MemoryStore
from testbed.traffic import START, facts_of, shop

ORDERS = "/api/v1/nodes/topic:orders"
LABELS, MANY = f"{ORDERS}/labels", "/api/v1/labels"


def labels(client, node=ORDERS):
    details = client.get(node).json()
    return details["owner"], details["own_tags"], details["description"]


def stored(client):
    return client.app.state.service.store.facts.statements("labels")


def test_a_patch_changes_only_what_it_gives(api):
    client = api()
    client.put(LABELS, json={"owner": "shop", "tags": ["pii"], "description": "All orders"})
    assert client.patch(LABELS, json={"tags": ["gold", ""]}).json()["own_tags"] == ["gold"]
    assert labels(client) == ("shop", ["gold"], "All orders")
    client.patch(LABELS, json={"owner": None})
    assert labels(client) == (None, ["gold"], "All orders")
    assert len(client.patch(LABELS, json={}).json()["label_changes"]) == 3
    client.put(LABELS, json={"owner": "shop"})
    assert labels(client) == ("shop", [], None)


@pytest.mark.parametrize("method", ["PUT", "PATCH"])
def test_a_stale_etag_is_refused_with_the_present_labels(api, method):
    client = api()
    read = client.get(ORDERS)
    seen = {"If-Match": read.json()["etag"]}
    assert read.headers["etag"] == seen["If-Match"]
    first = client.request(method, LABELS, json={"owner": "team-a"}, headers=seen)
    second = client.request(method, LABELS, json={"tags": ["gold"]}, headers=seen)
    assert (first.status_code, second.status_code) == (200, 412)
    assert second.json()["current"] == {"owner": "team-a", "tags": [], "description": None}
    assert second.json()["etag"] == second.headers["etag"] == first.headers["etag"]
    assert labels(client) == ("team-a", [], None)


@pytest.mark.parametrize(("header", "status"), [("*", 200), ('"x", {}', 200), ("W/{}", 200), ('"x"', 412), ("", 412)])
def test_the_forms_of_if_match(api, header, status):
    client = api()
    headers = {"If-Match": header.format(client.get(ORDERS).json()["etag"])}
    assert client.patch(LABELS, json={"owner": "shop"}, headers=headers).status_code == status


def test_of_edits_that_race_with_one_etag_only_one_is_made(api):
    class Slow(MemoryStore):
        async def publish(self, facts):
            await asyncio.sleep(0.05)
            await super().publish(facts)

    client = api(store=Slow(facts_of(shop())))
    seen = {"If-Match": client.get(ORDERS).json()["etag"]}
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(lambda owner: client.patch(LABELS, json={"owner": owner}, headers=seen), "abcd")
    assert sorted(reply.status_code for reply in replies) == [200, 412, 412, 412]


@pytest.mark.parametrize("skew", [-5000, 0, 5000])
def test_two_processes_that_have_not_heard_of_each_other_keep_both_edits(api, skew):
    one, other = api(clock=lambda: START + 60_000), api(clock=lambda: START + 60_000 + skew)
    one.patch(LABELS, json={"owner": "team-a"})
    other.patch(LABELS, json={"tags": ["gold"]})
    for source, target in ((one, other), (other, one)):
        target.portal.call(target.app.state.service.store.publish, stored(source))
        target.portal.call(target.app.state.service.lineage, True)
    assert labels(one) == labels(other) == ("team-a", ["gold"], None)
    assert one.get(ORDERS).json()["etag"] == other.get(ORDERS).json()["etag"]


def test_a_field_outlives_the_version_that_set_it(api):
    client = api()
    client.patch(LABELS, json={"owner": "shop"})
    client.patch(LABELS, json={"tags": ["gold"]})
    (statement,) = stored(client)
    last = statement.versions[-1]
    assert last.value == {"owner": "shop", "tags": ["gold"], "description": None, "edited": ["tags"]}
    later = [Statement.of(*statement.key, last.time + n + 1, last.value) for n in range(VERSIONS_KEPT)]
    client.portal.call(client.app.state.service.store.publish, later)
    assert client.patch(LABELS, json={"description": "New"}).json()["owner"] == "shop"


def test_many_nodes_are_set_at_once_and_a_repeat_stores_nothing(api):
    client = api()
    client.patch(LABELS, json={"tags": ["pii"]})
    body = {"nodes": [{"node": "orders", "owner": "shop"}, {"node": "topic:invoices", "owner": "finance"}]}
    assert client.patch(MANY, json=body, params={"dry_run": True}).json() == {
        "changed": 2,
        "unchanged": 0,
        "durable": False,
    }
    assert labels(client)[0] is None
    assert client.patch(MANY, json=body).json() == {"changed": 2, "unchanged": 0, "durable": False}
    assert client.patch(MANY, json=body).json() == {"changed": 0, "unchanged": 2, "durable": False}
    assert labels(client) == ("shop", ["pii"], None)
    assert len(client.get(ORDERS).json()["label_changes"]) == 2


def test_one_bad_edit_stops_them_all_and_each_is_named(api):
    client = api()
    edits = [
        {"node": "orders", "owner": "shop"},
        {"node": "ordres", "owner": "shop"},
        {"node": "topic:orders", "owner": "finance"},
        {"node": "invoices", "owner": "finance", "if_match": '"old"'},
    ]
    reply = client.patch(MANY, json={"nodes": edits})
    errors = {error["index"]: error["detail"] for error in reply.json()["errors"]}
    assert (reply.status_code, list(errors), stored(client)) == (400, [1, 2, 3], [])
    assert "did you mean topic:orders" in errors[1]
    assert "owner 'shop' and 'finance'" in errors[2]
    assert "have changed" in errors[3]


def test_many_edits_may_be_larger_than_one_and_need_the_right_to_write(api):
    body = {"nodes": [{"node": "orders", "owner": "shop"}] * 5000}
    assert api().patch(MANY, json=body).json() == {"changed": 1, "unchanged": 0, "durable": False}
    assert api(write_token="w").patch(MANY, json=body).status_code == 401


def test_edits_that_rest_on_stored_labels_wait_for_replay(api):
    class Replaying(MemoryStore):
        def status(self):
            return StoreStatus(ready=False)

    client = api(store=Replaying(facts_of(shop())))
    assert client.patch(LABELS, json={"owner": "shop"}).status_code == 503
    assert client.patch(MANY, json={"nodes": []}).status_code == 503
    assert client.put(LABELS, json={}, headers={"If-Match": "*"}).status_code == 503
    assert client.put(LABELS, json={}).status_code == 200
