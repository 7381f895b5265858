"""AsyncAPI and Backstage, held to the schemas and validators that their makers publish."""

import json
import subprocess

import jsonschema
import pytest
import yaml

from demo.local.process import ROOT
from testbed.traffic import json_lines, read, write

MODULES = ROOT / "ui" / "node_modules"
pytestmark = pytest.mark.skipif(not (MODULES / "@asyncapi/specs").is_dir(), reason="run `npm ci` in ui/")

ODD = ["1e3", "Orders", "orders", "_under_", "x" * 200, "a b/c~d", "日本語", "no", "two\nlines: [", "$text"]
SCHEMAS = {
    "orders": {"schema": json.dumps({"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"}]})},
    "Orders": {"schemaType": "PROTOBUF", "schema": 'syntax = "proto3";\nmessage Order { int64 id = 1; }'},
    "1e3": {"schemaType": "JSON", "schema": '{"items": {"$ref": "#/definitions/a"}, "definitions": {"a": {}}}'},
    "no": {"schemaType": "JSON", "schema": '{"$ref": "https://schemas.example/a.json"}'},
}
# Parses with js-yaml, which reads YAML 1.2 as Backstage does.
VALIDATE = """
const model = require("@backstage/catalog-model");
const policies = [model.SchemaValidEntityPolicy, model.NoForeignRootFieldsEntityPolicy, model.FieldFormatEntityPolicy];
const kinds = [model.componentEntityV1alpha1Validator, model.resourceEntityV1alpha1Validator];
(async () => {
  const entities = require("js-yaml").loadAll(require("fs").readFileSync(0, "utf8"));
  for (const entity of entities) {
    for (const Policy of policies) await new Policy().enforce(entity);
    if (!(await kinds[0].check(entity)) && !(await kinds[1].check(entity))) throw new Error(entity.kind);
    model.parseEntityRef(entity.spec.owner, { defaultKind: "group" });
  }
  console.log(JSON.stringify(entities));
})();
"""


@pytest.fixture
def odd(tmp_path):
    (tmp_path / "audit.jsonl").write_text(json_lines([*(read("app", name) for name in ODD), write("app", "orders")]))
    replies = ({"subject": f"{topic}-value", "version": 1, **reply} for topic, reply in SCHEMAS.items())
    (tmp_path / "schemas.jsonl").write_text(json_lines(replies))
    (tmp_path / "lineage.toml").write_text(
        '[[labels]]\nmatch = "topic:*"\nowner = "Data & BI: Zoë"\ntags = ["PII data", "é", "12"]\n'
    )
    return *tmp_path.glob("*.jsonl"), "--config", tmp_path / "lineage.toml"


def asyncapi(cli, *arguments):
    document = yaml.safe_load(cli("graph", *arguments, "--format", "asyncapi").out)
    schema = json.loads((MODULES / "@asyncapi/specs/schemas/3.0.0-without-$id.json").read_text())
    jsonschema.Draft7Validator(schema).validate(document)
    return document


def follow(document, reference):
    for step in reference["$ref"].split("/")[1:]:
        document = document[step]
    return document


def backstage(cli, *arguments):
    text = cli("graph", *arguments, "--format", "backstage").out
    done = subprocess.run(["node", "-e", VALIDATE], input=text, capture_output=True, text=True, cwd=MODULES.parent)
    assert done.returncode == 0, done.stderr
    entities = json.loads(done.stdout)
    by_reference = {f"{each['kind']}:{each['metadata']['name']}".lower(): each for each in entities}
    assert len(by_reference) == len(entities)
    assert {need.lower() for each in entities for need in each["spec"].get("dependsOn", ())} <= by_reference.keys()
    return by_reference


def test_an_applications_document_has_its_topics_and_their_schemas(cli):
    document = asyncapi(cli, "--demo", "--focus", "billing")
    operations = {(o["action"], follow(document, o["channel"])["address"]) for o in document["operations"].values()}
    assert {("receive", "orders.enriched"), ("send", "invoices")} <= operations
    assert ("send", "orders.enriched") not in operations
    payload = document["channels"]["invoices"]["messages"]["invoices-value"]["payload"]
    assert payload["schema"]["fields"][0] == {"name": "invoice_id", "type": "string"}
    assert "name it with --focus" in cli("graph", "--demo", "--format", "asyncapi").err
    assert "is a topic" in cli("graph", "--demo", "--format", "asyncapi", "--focus", "topic:invoices").err


def test_odd_names_and_every_language_give_a_valid_document(cli, odd):
    document = asyncapi(cli, *odd, "--focus", "app")
    channels = document["channels"]
    assert {follow(document, each["channel"])["address"] for each in document["operations"].values()} == set(ODD)
    assert follow(document, channels["1e3"]["messages"]["1e3-value"]["payload"]["schema"]["items"]) == {}
    assert "protobuf;version=3" in channels["Orders"]["messages"]["Orders-value"]["payload"]["schemaFormat"]
    assert "payload" not in channels["no"]["messages"]["no-value"]


def test_the_catalog_of_the_demo(cli):
    entities = backstage(cli, "--demo", "--include", "denied")
    assert entities["resource:invoices"]["spec"] == {
        "type": "kafka-topic",
        "owner": "finance",
        "dependsOn": ["component:billing"],
    }
    assert entities["component:mailer"]["spec"]["dependsOn"] == ["resource:invoices"]


def test_odd_names_give_a_valid_catalog(cli, odd):
    entities = backstage(cli, *odd)
    assert {each["metadata"]["title"] for each in entities.values()} == {*ODD, "app"}
    assert entities["resource:1e3"]["metadata"]["tags"] == ["12", "pii-data"]
