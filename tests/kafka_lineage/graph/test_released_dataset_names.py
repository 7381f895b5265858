"""The ids and names that release 0.1.0 gave the datasets in `sources`, as recorded from it, still find them."""

import json
from pathlib import Path

import pytest

from kafka_lineage.config import Config, Label
from kafka_lineage.facts import Statement
from kafka_lineage.files.loader import load_files
from testbed.openlineage import NOON, Asked

FOLDER = Path(__file__).parents[2] / "fixtures/dataset-names"
GIVEN = [json.loads(line) for line in (FOLDER / "given-by-0.1.0.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("given", GIVEN, ids=lambda given: f"{given['name']}@{given['namespace']}")
def test_an_id_a_name_and_their_labels_find_the_same_dataset(given):
    full_name = f"dataset:{given['name']}@{given['namespace']}"
    facts = load_files([FOLDER / "sources"], NOON).facts
    labels = {"owner": "finance", "tags": [], "description": None}
    facts.add_all([Statement.of("labels", given["id"], "labels", NOON, labels)])
    rules = (Label(match=f"dataset:{given['name']}", tags=("by-name",)), Label(match=full_name, tags=("by-place",)))
    asked = Asked(facts, Config(labels=rules))

    node = asked.details(given["id"])
    assert {(given["used_by"], node["name"]), (node["name"], given["used_by"])} & asked.edges()
    assert asked.details(full_name)["id"] == node["id"]
    if [other["name"] for other in GIVEN].count(given["name"]) == 1:
        assert asked.details(given["name"])["id"] == node["id"]
    assert (node["owner"], node["tags"]) == ("finance", ["by-name", "by-place"])
