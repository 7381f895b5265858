import re

import pytest

from demo.local.process import wait_for
from kafka_lineage.facts import FactSet, Gauge, GaugeKey
from kafka_lineage.facts.codec import decode_fact
from kafka_lineage.stores.base import StoreStatus, StoreUnavailable
from kafka_lineage.stores.memory import MemoryStore
from kafka_lineage.times import DAY, HOUR, MINUTE
from lineage_api.web import graph_cache as graph_cache
from lineage_api.web.routes import pages
from testbed.traffic import START, deltas, facts_of, flows, read, shop, write

SHOP = {("checkout", "orders"), ("orders", "billing"), ("billing", "invoices")}


class Replaying(MemoryStore):
    state = StoreStatus(ready=False, replayed=3, remaining=7)

    def status(self):
        return self.state


def problem(response, status):
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert response.json()["status"] == status
    return response.json()


def test_the_graph_and_its_parameters(api):
    client = api()
    assert flows(client.get("/api/v1/graph").json()) == SHOP
    near = client.get("/api/v1/graph?focus=orders&direction=down&depth=1").json()
    assert flows(near) == {("orders", "billing")}
    assert ("intern", "invoices") in flows(client.get("/api/v1/graph?include=denied").json())
    assert client.get("/api/v1/graph?limit=1").json()["omitted"] == 3
    assert {node["name"] for node in client.get("/api/v1/graph?type=topic").json()["nodes"]} == {"orders", "invoices"}


def test_an_answer_that_is_too_large_is_refused(api):
    client = api(answer_limit=3)
    for path in ("/api/v1/graph", "/lineage/graph"):
        assert "Narrow it with limit" in problem(client.get(path), 400)["detail"]
    assert client.get("/api/v1/graph?limit=2").status_code == 200


def test_search_leads_to_details(api):
    client = api()
    found = client.get("/api/v1/nodes?q=billi").json()["nodes"][0]
    details = client.get(f"/api/v1/nodes/{found['id']}").json()
    assert [link["node"]["name"] for link in details["inputs"] + details["outputs"]] == ["orders", "invoices"]


def test_every_answer_has_the_shape_that_the_openapi_document_promises(api):
    from pydantic import TypeAdapter

    from kafka_lineage import answers
    from lineage_api.web.routes.operations import Status

    client = api()
    for path, shape in {
        "graph?include=columns,denied": answers.Graph,
        "impact?node=orders&fail_if_used=true": answers.Impact,
        "diff?from=1d": answers.Diff,
        "reports/denied": answers.Report,
        "overview": answers.Overview,
        "nodes?q=o": answers.Found,
        "nodes/topic:orders": answers.Details,
        "status": Status,
    }.items():
        answer = client.get(f"/api/v1/{path}").json()
        assert TypeAdapter(shape).validate_python(answer) == answer


@pytest.mark.parametrize(
    ("path", "status", "detail"),
    [
        ("/api/v1/impact?node=ordres", 404, "did you mean"),
        ("/api/v1/impact", 400, "node: Field required"),
        ("/api/v1/graph?at=teatime", 400, "not a time"),
        ("/api/v1/graph?depth=-1", 400, "depth"),
        ("/api/v1/graph?include=everything", 400, "everything"),
        ("/api/v1/reports/secrets", 400, "stale"),
        ("/api/v1/reports/sensitive?column=" + "*a" * 200, 400, "column"),
        ("/api/v1/graph?" + "focus=a&" * 3000, 414, "URL"),
        ("/api/v2/graph", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_are_problems_that_name_the_cause(api, path, status, detail):
    assert detail in problem(api().get(path), status)["detail"]


def test_an_ambiguous_name_lists_its_candidates(api):
    client = api(store=MemoryStore(facts_of([write("orders", "orders")])))
    assert len(problem(client.get("/api/v1/impact?node=orders"), 409)["candidates"]) == 2


def test_labels_are_stored_with_who_set_them(api):
    client = api(write_token="w")
    labels = {"owner": " shop ", "tags": ["pii", "", "pii"], "description": "<b>All</b> orders"}
    details = client.put("/api/v1/nodes/topic:orders/labels", json=labels, headers={"Authorization": "Bearer w"}).json()
    assert (details["owner"], details["tags"], details["description"]) == ("shop", ["pii"], "<b>All</b> orders")
    assert [change["by"] for change in details["label_changes"]] == ["write token"]
    assert client.get("/api/v1/nodes/topic:invoices").json()["tags"] == ["pii"]


def test_of_two_labellings_in_one_millisecond_the_later_holds(api):
    client = api()
    for owner in ("b", "c", "a"):
        assert client.put("/api/v1/nodes/topic:orders/labels", json={"owner": owner}).json()["owner"] == owner


def test_a_write_that_is_not_durable_is_a_503(api):
    class Full(MemoryStore):
        async def publish(self, facts):
            raise StoreUnavailable("the disk is full")

    response = api(store=Full(facts_of(shop()))).put("/api/v1/nodes/topic:orders/labels", json={})
    assert problem(response, 503)["detail"] == "the disk is full"


def test_until_replay_has_caught_up_nothing_passes_for_complete(api):
    store = Replaying(facts_of(shop()))
    client = api(store=store)
    assert client.get("/healthz").status_code == 200
    assert "7 records remain" in problem(client.get("/readyz"), 503)["detail"]
    problem(client.get("/api/v1/export"), 503)
    assert "not-ready" in [warning["code"] for warning in client.get("/api/v1/graph").json()["warnings"]]

    store.facts.add_all(deltas([read("late", "invoices")]))
    store.state = StoreStatus()
    graph = client.get("/api/v1/graph").json()
    assert ("invoices", "late") in flows(graph)
    assert "not-ready" not in [warning["code"] for warning in graph["warnings"]]
    assert client.get("/readyz").status_code == 200

    store.state = StoreStatus(alive=False)
    problem(client.get("/healthz"), 503)


def test_the_gate_waits_for_a_graph_that_holds_every_fact(api, monkeypatch):
    monkeypatch.setattr(graph_cache, "QUICK_BUILD", 0)
    monkeypatch.setattr(graph_cache, "CHECK_INTERVAL", 3600)
    store = MemoryStore(facts_of(shop()))
    client = api(store=store)
    store.facts.add_all(deltas([read("late", "invoices")]))
    gate = client.get("/api/v1/impact?node=invoices&fail_if_used=true&ignore=billing").json()["gate"]
    assert [user["name"] for user in gate["users"]] == ["late"]


def test_status_and_metrics_show_a_silent_feed(api):
    client = api(clock=lambda: START + HOUR + 4000)
    (source,) = client.get("/api/v1/status").json()["sources"]
    assert (source["name"], source["state"], source["age_seconds"]) == ("audit:prod", "silent", 3600)
    metrics = client.get("/metrics").text
    assert 'lineage_source_up{kind="audit",source="audit:prod"} 0.0' in metrics
    assert 'lineage_http_request_seconds_count{route="/api/v1/status",status="200"} 1.0' in metrics


@pytest.mark.parametrize("value", [None, [1], {}, {"error": 7}])
def test_a_collector_whose_stored_health_is_damaged_is_not_called_ok(api, value):
    client = api(store=MemoryStore(FactSet([Gauge(GaugeKey("connect:main", "", "health"), START, value)])))
    (source,) = client.get("/api/v1/status").json()["sources"]
    assert (source["state"], source["error"]) == ("failing", "Its stored health cannot be understood.")


def test_a_graph_that_can_no_longer_be_built_does_not_look_healthy(api, monkeypatch):
    store = MemoryStore(facts_of(shop()))
    client = api(store=store)
    monkeypatch.setattr(graph_cache.Lineage, "patch", lambda *_: 1 / 0)
    monkeypatch.setattr(graph_cache, "Lineage", lambda *_: 1 / 0)
    store.facts.add_all(deltas([read("late", "invoices")]))
    wait_for(lambda: client.get("/healthz").status_code == 503, "the failure")
    assert [warning["code"] for warning in client.get("/api/v1/status").json()["warnings"]] == ["server-fault"]
    problem(client.get("/api/v1/impact?node=invoices&fail_if_used=true"), 500)


def test_facts_expire(api):
    store = MemoryStore(facts_of([write("old", "a", START - 401 * DAY), *shop()]))
    client = api(store=store)
    wait_for(lambda: all(fact.key.resource != "a" for fact in store.facts.activities()), "the expiry")
    assert flows(client.get("/api/v1/graph").json()) == SHOP


def test_the_export_holds_every_fact(api):
    _, *lines = api().get("/api/v1/export").content.splitlines()
    assert {decode_fact(line).key for line in lines} == {fact.key for fact in facts_of(shop())}


def test_the_original_routes_show_active_flows_only(api):
    steady = [write("checkout", "orders", START - minutes * MINUTE) for minutes in range(60)]
    client = api(store=MemoryStore(facts_of([read("gone", "orders", START - HOUR), *steady, *shop()])))
    assert client.get("/lineage/topics").json() == [
        {"topic": "invoices", "consumers": [], "producers": ["billing"]},
        {"topic": "orders", "consumers": ["billing"], "producers": ["checkout"]},
    ]
    graph = client.get("/lineage/graph").json()
    nodes = {node["id"]: node for node in graph["nodes"]}
    ends = [(nodes[edge["source"]], nodes[edge["target"]]) for edge in graph["edges"]]
    assert {(a["type"], a["name"], b["type"], b["name"]) for a, b in ends} == {
        ("producer", "checkout", "topic", "orders"),
        ("topic", "orders", "consumer", "billing"),
        ("producer", "billing", "topic", "invoices"),
    }
    assert all(source["x"] < target["x"] for source, target in ends)


@pytest.mark.parametrize("prefix", ["", "/tools/lineage"])
def test_swagger_and_the_page_come_from_this_server_under_any_prefix(api, prefix, tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "STATIC", tmp_path / "static")
    client = api(path_prefix=prefix, read_token="r")
    assert "npm run build" in client.get(f"{prefix}/").text
    (tmp_path / "static/assets").mkdir(parents=True)
    (tmp_path / "static/index.html").write_text("the page")
    (tmp_path / "static/assets/a.js").write_text("its script")
    (tmp_path / "secret.txt").write_text("not served")
    assert client.get(f"{prefix}?focus=a" if prefix else "/").text == "the page"
    assert "immutable" in client.get(f"{prefix}/assets/a.js").headers["cache-control"]
    assert client.get(f"{prefix}/assets/..%2F..%2Fsecret.txt").status_code == 404

    links = re.findall(r'(?:src|href)="(?!data:)([^"]+)"', client.get(f"{prefix}/swagger-ui.html").text)
    assert [client.get(f"{prefix}/{link}").status_code for link in [*links, "openapi.json"]] == [200] * 4
    assert client.get(f"{prefix}/api/v1/graph").status_code == 401
    assert client.get(f"{prefix}/api/v1/graph", headers={"Authorization": "Bearer r"}).status_code == 200


def test_coverage_and_retire(api):
    client = api()
    [cluster] = client.get("/api/v1/coverage").json()["clusters"]
    assert [check["name"] for check in cluster["checks"]] == ["watched", "audited", "caught-up"]
    answer = client.get("/api/v1/retire?topic=orders").json()
    assert (answer["gate"]["verdict"], answer["plan"][0]["name"]) == ("used", "deny")
    problem(client.get("/api/v1/retire?topic=ordres"), 404)
