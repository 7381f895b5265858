import json
import os

import pytest
from markdown_it import MarkdownIt

from demo.local.process import ROOT
from kafka_lineage.sources.schema_registry.statements import TEXT_LIMIT
from testbed.traffic import json_lines, shop

CUSTOMERS = {"id": "long", "name": "string", "email": "string", "country": "string"}
TOPIC = "shop.public.customers"


def avro(fields, name="Value"):
    listed = [{"name": key, **(kind if isinstance(kind, dict) else {"type": kind})} for key, kind in fields.items()]
    return json.dumps({"type": "record", "name": name, "fields": listed})


def without(name):
    return avro({key: kind for key, kind in CUSTOMERS.items() if key != name})


def reached(result, key="affected"):
    return {hit["node"]["name"]: hit for hit in result.json[key]}


@pytest.fixture
def check(cli, tmp_path):
    def run(text, *arguments, topic=TOPIC, name="new.avsc", format="json"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli("check-schema", topic, tmp_path / name, *(arguments or ["--demo"]), "--format", format)

    return run


@pytest.fixture
def registry(tmp_path):
    def save(*replies):
        (tmp_path / "registry.jsonl").write_text(json_lines({"version": 1, **reply} for reply in replies))
        return tmp_path / "registry.jsonl"

    return save


def test_a_breaking_schema_names_the_teams_and_the_columns(check):
    result = check(without("email"))
    assert result.status == 1
    assert [(c["field"], c["change"], c["breaks"]) for c in result.json["changes"]] == [("email", "removed", True)]
    assert reached(result)["orders.enriched"]["columns"] == ["EMAIL"]
    assert "revenue.hourly" not in reached(result)
    assert "Talk to @shop/data, @shop/finance, @shop/platform, @shop/storefront." in result.err
    assert "@shop/finance" in check(without("email"), format="table").out


def test_an_added_field_passes_unless_a_replay_counts(check):
    optional = check(avro(CUSTOMERS | {"phone": {"type": ["null", "string"], "default": None}}), "--demo", "--full")
    assert (optional.status, optional.json["affected"], optional.json["changes"][0]["change"]) == (0, [], "added")
    required = avro(CUSTOMERS | {"phone": "string"})
    assert (check(required).status, check(required, "--demo", "--full").status) == (0, 1)


def test_a_reader_that_does_not_use_a_field_minds_a_new_type_but_not_its_removal(check):
    assert check(without("name")).status == 0
    retyped = check(avro(CUSTOMERS | {"name": "int"}))
    assert (retyped.status, {hit["certain"] for hit in retyped.json["affected"]}) == (1, {False})


def test_users_of_an_optional_field_that_goes_are_listed(check, registry, tmp_path):
    present = avro({"id": "long", "email": {"type": ["null", "string"], "default": None}})
    (tmp_path / "app.sql").write_text(
        "CREATE STREAM u (id BIGINT, email STRING) WITH (KAFKA_TOPIC='users', VALUE_FORMAT='AVRO');\n"
        "CREATE STREAM mails WITH (KAFKA_TOPIC='mails') AS SELECT email FROM u EMIT CHANGES;\n"
    )
    sources = registry({"subject": "users-value", "schema": present}), tmp_path / "app.sql"
    result = check(avro({"id": "long"}), *sources, topic="users")
    assert (result.status, reached(result, "losing")["mails"]["columns"]) == (0, ["EMAIL"])


def test_a_server_gives_the_same_with_only_the_read_token(check, start_server, monkeypatch):
    url, _ = start_server("--demo", env=os.environ | {"LINEAGE_READ_TOKEN": "r" * 32, "LINEAGE_WRITE_TOKEN": "w" * 32})
    monkeypatch.setenv("LINEAGE_TOKEN", "r" * 32)
    text = avro({"id": "string", "name": "string", "country": "string"})
    served = check(text, url)
    assert (served.status, served.json) == (1, check(text).json)


def test_what_the_release_stored_is_enough(check):
    assert check(without("email"), ROOT / "tests/compatibility/stored/export.jsonl.gz").status == 1


def test_no_answer_without_the_present_schema(check, registry, audit_log):
    unknown = check(avro({}), audit_log, topic="orders")
    assert (unknown.status, "the present schema of orders is not known" in unknown.err) == (2, True)
    long = registry({"subject": "orders-value", "schema": avro({}) + " " * TEXT_LIMIT})
    assert "too long to keep" in check(avro({}), audit_log, long, topic="orders").err


def test_with_no_reader_it_passes_only_where_readers_can_be_seen(check, registry, audit_log):
    saved = registry({"subject": "invoices-value", "schema": avro(CUSTOMERS)})
    assert check(without("id"), audit_log, saved, topic="invoices").status == 0
    audit_log.write_text(json_lines(shop()[:1]))
    audit_log.with_name("c.json").write_text(
        json.dumps({"name": "c", "config": {"connector.class": "FileStreamSource", "topic": "invoices", "file": "/f"}})
    )
    blind = check(without("id"), audit_log.with_name("c.json"), saved, topic="invoices")
    assert (blind.status, blind.json["verdict"], "readers-unknown" in blind.err) == (2, "unknown", True)


def test_subjects_languages_and_references(check, registry, audit_log, tmp_path):
    order = 'import "common/money.proto"; message Order { Money total = 1; }'
    references = [{"name": "common/money.proto", "subject": "money", "version": 1}]
    saved = registry(
        {"subject": "money", "schemaType": "PROTOBUF", "schema": "message Money { int64 cents = 1; }"},
        {"subject": "orders-value", "schemaType": "PROTOBUF", "schema": order, "references": references},
        {"subject": "orders-key", "schemaType": "JSON", "schema": '{"type": "string"}'},
    )

    def run(text, *more, name):
        return check(text, audit_log, saved, *more, topic="orders", name=name)

    assert run(order.encode("utf-16"), name="order.txt").status == 0
    (tmp_path / "money.proto").write_text("message Money { string cents = 1; }")
    changed = run(order, "--reference", tmp_path / "money.proto", name="order.proto")
    assert (changed.status, changed.json["changes"][0]["field"]) == (1, "total.cents")
    assert run("message Order { Money total = 1; Other x = 2; }", name="order.proto").status == 0
    assert run('{"type": "integer"}', "--subject", "orders-key", name="key.json").status == 1
    assert run(avro({}), name="new.avsc").json["changes"][0]["detail"] == "Protobuf becomes Avro"
    assert "orders-key, orders-value" in run(order, "--subject", "other", name="order.proto").err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ('{"type": "record",}', "not valid JSON"),
        ('{"type": "record", "name": "Value"}', "'fields' is missing"),
        (avro({"id": "lng"}), "the type lng is not defined"),
        ("[" * 100_000, "not valid JSON"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_no_verdict(check, text, cause):
    result = check(text)
    assert (result.status, cause in result.err, "Traceback" in result.err) == (2, True, False)


def test_markdown_mentions_owners_and_keeps_names_as_text(check):
    hostile = "a|b <img src=x> @everyone [e](http://e.example)"
    out = check(avro({"id": "long", hostile: {"type": "string", "default": hostile}}), format="markdown").out
    html = MarkdownIt("commonmark").enable("table").render(out)
    assert "<h3>@shop/finance</h3>" in html
    assert "<img" not in html
    assert "<a " not in html
    assert "<td><code>email</code></td>\n<td>removed</td>\n<td>yes</td>" in html
