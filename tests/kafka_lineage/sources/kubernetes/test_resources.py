import json

import pytest
import yaml

from kafka_lineage.errors import BadInput
from testbed.traffic import write
from tests.support.saved import Saved

CONNECTOR = """\
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnector
metadata:
  name: sales-load
  annotations: {note: CANARY}
spec:
  class: io.confluent.connect.jdbc.JdbcSinkConnector
  tasksMax: 2
  config:
    topics: sales  # the only one
    connection.url: jdbc:postgresql://db/shop?password=CANARY
    connection.password: CANARY
"""
SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: CANARY}\n"
PARSED = yaml.safe_load(CONNECTOR)
LISTED = {"apiVersion": "v1", "items": [yaml.safe_load(SECRET), PARSED], "kind": "List"}
AS_JSON = {"name": "sales-load", "config": {"connector.class": PARSED["spec"]["class"], **PARSED["spec"]["config"]}}
FLOWS = {("sales", "sales-load"), ("sales-load", "shop.public.sales")}
FORMS = {
    "Strimzi": CONNECTOR,
    "Confluent": CONNECTOR.replace("kafka.strimzi.io/v1", "platform.confluent.io/v1beta1")
    .replace("KafkaConnector", "Connector")
    .replace("config:", "configs:"),
    "several documents": f"---\n# Source: chart/secret.yaml\n{SECRET}---\n---\n{CONNECTOR}...\n",
    "CRLF": "\ufeff" + CONNECTOR.replace("\n", "\r\n"),
    "from a page": f"```yaml\n{CONNECTOR}```\n",
    "no-break spaces": CONNECTOR.replace("    topics: ", "\xa0" * 4 + "topics:\xa0"),
    "below a prompt": f"$ kubectl get kctr -o yaml\n{CONNECTOR}",
    "JSON below a comment": f"// saved on Monday\n{json.dumps(LISTED, indent=2)}",
    "anchors": "base: &base {topics: sales}\n" + CONNECTOR.replace("topics: sales", "<<: *base"),
    "list as YAML": yaml.dump(LISTED),
    "list as JSON": LISTED,
    "JSON": PARSED,
    "ConfigMap": yaml.dump({"apiVersion": "v1", "kind": "ConfigMap", "data": {"a.json": json.dumps(AS_JSON)}}),
    "here-document": f"#!/bin/sh\nkubectl apply -f - <<EOF\n{CONNECTOR}EOF\n",
}


def resource(kind, name, spec, group="kafka.strimzi.io/v1beta2", **metadata):
    return yaml.dump({"apiVersion": group, "kind": kind, "metadata": {"name": name, **metadata}, "spec": spec})


@pytest.mark.parametrize("form", FORMS)
def test_a_connector_in_any_form_gives_its_flows_and_no_secret(tmp_path, form):
    found = Saved(tmp_path, {"a": FORMS[form]})
    assert (found.flows(), found.loaded.warnings) == (FLOWS, [])
    assert "CANARY" not in repr(list(found.loaded.facts))


@pytest.mark.parametrize("name", ["no", "010", "1.10", "2026-01-05"])
def test_a_name_that_looks_like_another_type_stays_as_written(tmp_path, name):
    assert (name, "sales-load") in Saved(tmp_path, {"a": CONNECTOR.replace("topics: sales", f"topics: {name}")}).flows()


@pytest.mark.parametrize("is_v1", [False, True])
def test_mirror_maker(tmp_path, is_v1):
    east, west = ({"alias": each, "bootstrapServers": f"{each}:9092", "config": {"a": "CANARY"}} for each in "ew")
    mirror = {"sourceConnector": {}, "topicsPattern": "sales|returns", "topicsExcludePattern": "returns"}
    spec = {"clusters": [east, west], "mirrors": [mirror | {"sourceCluster": "e", "targetCluster": "w"}]}
    spec = {"target": west, "mirrors": [mirror | {"source": east}]} if is_v1 else spec
    found = Saved(tmp_path, {"a": resource("KafkaMirrorMaker2", "copy", spec)})
    assert found.flows() == {("sales", "e->w.MirrorSourceConnector"), ("e->w.MirrorSourceConnector", "e.sales")}
    assert "CANARY" not in repr(list(found.loaded.facts))


def test_topics_feed_patterns_and_several_clusters_are_a_warning(tmp_path):
    files = {
        "a": resource(
            "KafkaTopic", "x", {"topicName": "sales_eu", "partitions": 3}, labels={"strimzi.io/cluster": "a"}
        ),
        "b": resource("KafkaTopic", "sales-us", {"kafkaClusterRef": {"name": "b"}}, "platform.confluent.io/v1beta1"),
        "c": CONNECTOR.replace("topics: sales", "topics.regex: sales.*"),
    }
    found = Saved(tmp_path, files)
    assert {source for source, target in found.flows() if target == "sales-load"} == {"sales_eu", "sales-us"}
    assert "clusters-merged" in [warning["code"] for warning in found.graph()["warnings"]]


def test_a_users_acls_are_permitted_edges(tmp_path):
    acls = [
        {"resource": {"type": "topic", "name": "sales", "patternType": "prefix"}, "operations": ["Read", "Describe"]},
        {"resource": {"type": "topic", "name": "sales.private"}, "operation": "Read", "type": "deny"},
        {"resource": {"type": "topic", "name": "bills"}, "operation": "Write"},
        {"resource": {"type": "cluster"}, "operations": ["IdempotentWrite"]},
    ]
    user = resource("KafkaUser", "billing", {"authentication": {"type": "tls"}, "authorization": {"acls": acls}})
    found = Saved(tmp_path, {"a": user}, [write("till", "sales.eu"), write("till", "sales.private")])
    assert found.flows("permitted") - found.flows() == {("sales.eu", "billing"), ("billing", "bills")}


def test_what_cannot_be_read_is_reported_beside_what_can(tmp_path):
    link = resource("ClusterLink", "link", {}, "platform.confluent.io/v1beta1")
    patch = resource("KafkaConnector", "patch", {"tasksMax": 4})
    found = Saved(tmp_path, {"a": "---\n".join([CONNECTOR, link, patch]), "b": SECRET})
    assert found.flows() == FLOWS
    first, second = found.loaded.skipped
    assert ("a:14: ClusterLink link" in first, "kustomize build" in second) == (True, True)


BOMB = "apiVersion: v1\na0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
REFUSED = {
    "Helm template": "{{- if .Values.on }}\n" + CONNECTOR + "{{- end }}\n",
    "helm template": CONNECTOR.replace("name: sales-load", 'name: "{{ .Release.Name }}"'),
    "is a template": CONNECTOR.replace("topics: sales", "topics: {{ topic }}"),
    "what it renders": CONNECTOR.replace("topics: sales", 'topics: "{{ topic }}"'),
    "line 12 is not valid YAML: it has a tab": CONNECTOR.replace("    connection.password", "\tconnection.password"),
    "alias with no anchor": CONNECTOR.replace("password: CANARY", "password: *CANARY"),
    "check its apiVersion and kind": CONNECTOR.replace("KafkaConnector", "kafkaconnector"),
    "two resources": CONNECTOR + CONNECTOR,
    "include no connector": SECRET,
    "limit of 500,000": BOMB,
    "nested deeper": "apiVersion: v1\na: " + "[" * 1_000_000,
    "limited to 8 MB": CONNECTOR + "# padding\n" * 900_000,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause_and_quotes_no_value(tmp_path, cause):
    with pytest.raises(BadInput, match=cause) as refusal:
        Saved(tmp_path, {"a": REFUSED[cause]})
    assert "CANARY" not in str(refusal.value)
