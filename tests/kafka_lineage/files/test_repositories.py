"""The other files in a team's repository: scripts, documents, and formats that are not read."""

import json

import pytest

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Action
from kafka_lineage.facts.codec import encode_fact
from kafka_lineage.files import parts
from kafka_lineage.files.loader import load_files
from kafka_lineage.sources.audit import deduplicator
from kafka_lineage.times import SECOND
from testbed.traffic import START, json_lines, read
from tests.support.saved import NOW, Saved

CONFIG = {"connector.class": "FileStreamSink", "topics": "sales", "file": "/f"}
BODY = json.dumps({"name": "keep", "config": CONFIG}, indent=1)
OTHER = json.dumps({"name": "other", "config": CONFIG})


def folder_of(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    loaded = load_files([folder], NOW)
    return {statement.key.subject for statement in loaded.facts.statements("connector")}, loaded.skipped


@pytest.mark.parametrize(
    "command",
    [
        f"curl -X POST \\\n  -d '{BODY}' http://connect/connectors",
        f"curl --data={json.dumps(BODY.replace(chr(10), ''))} $URL",
        f"curl -d @- $URL <<-'END'\n{BODY}\nEND\necho done",
        f"curl -X PUT $URL/connectors/keep/config -d '{json.dumps(CONFIG)}'",
        f"curl -d '{BODY}'".replace("/f", "'\"$FILE\"'"),
        f"# It's not used: curl -d '{OTHER.replace('other', 'old')}'\nDATA='{BODY}'",
    ],
)
def test_a_script_in_a_folder_is_read(tmp_path, command):
    files = {
        "other.json": OTHER,
        "add.sh": f"#!/bin/bash\nset -e\n{command}\n",
        "build.sh": "make\n",
        "run": "#!/bin/sh\nls",
    }
    assert folder_of(tmp_path, files) == ({"keep", "other"}, [])


def test_a_scripts_variable_is_no_topic(tmp_path):
    found = Saved(tmp_path, {"add.sh": f"curl -d @- <<EOF\n{BODY.replace('sales', '$TOPIC')}\nEOF\n"})
    assert [node["name"] for node in found.graph()["nodes"] if node["type"] == "topic"] == []


@pytest.mark.parametrize("name", ["README.md", "deploy.py"])
def test_a_document_that_quotes_a_connector_is_reported_and_not_read(tmp_path, name):
    connectors, (skipped,) = folder_of(tmp_path, {"other.json": OTHER, name: f"For example:\n{BODY}"})
    assert (connectors, f"{name}: it quotes a connector" in skipped) == ({"other"}, True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Terraform", f'resource "kafka-connect_connector" "a" {{\n  config = jsonencode({json.dumps(CONFIG)})\n}}'),
        ("Terraform", '{"terraform_version": "1.9.0", "resources": []}'),
        ("Debezium Server", "debezium.sink.type=kafka\ndebezium.source.connector.class=a.B\n"),
        ("AsyncAPI", "asyncapi: 3.0.0\nchannels: {}\n"),
        ("AsyncAPI", '{"asyncapi": "2.6.0"}'),
        ("kafka-consumer-groups", "\nGROUP  TOPIC  PARTITION  CURRENT-OFFSET  LAG\na  sales  0  1  0\n"),
        ("kafka-acls", "Current ACLs for resource `ResourcePattern(resourceType=TOPIC, name=sales)`:\n"),
        ("kafka-topics", "Topic: sales\tTopicId: x\tPartitionCount: 1\n"),
    ],
)
def test_a_format_that_is_not_read_is_named_with_what_to_give(tmp_path, name, text):
    with pytest.raises(BadInput, match=f"{name}.* not read; give "):
        Saved(tmp_path, {"a": text})
    connectors, (skipped,) = folder_of(tmp_path, {"other.json": OTHER})
    assert (connectors, name in skipped) == ({"other"}, True)


def test_rotated_logs_give_the_same_facts_on_one_core_and_on_several(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "SMALLEST_PART", 50_000)
    for number in range(12):
        events = [read(f"app{n % 3}", "sales", START + (number * 30 + n) * SECOND) for n in range(30)]
        (tmp_path / f"audit.log.{number}").write_text(json_lines(events) + "what\n" * (number == 7))
    one, two = load_files([tmp_path], NOW), load_files([tmp_path], NOW, workers=2)
    assert sorted(map(encode_fact, two.facts)) == sorted(map(encode_fact, one.facts))
    assert (sum(fact.count for fact in two.facts.activities(Action.READ)), two.skipped) == (360, one.skipped)
    assert "audit.log.7:31" in two.skipped[0]


def test_an_event_that_rotated_logs_repeat_is_not_worked_out_again_for_each_file(tmp_path, monkeypatch):
    worked_out, key_of = [], deduplicator.key_of
    monkeypatch.setattr(deduplicator, "key_of", lambda check: worked_out.append(check) or key_of(check))
    for number in range(20):
        (tmp_path / f"audit.log.{number}").write_text(json_lines([read("app", "sales", START + number * SECOND)]))
    (fact,) = load_files([tmp_path], NOW).facts.activities(Action.READ)
    assert (fact.count, len(worked_out)) == (20, 2)
