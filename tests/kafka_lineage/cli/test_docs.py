"""The manual's commands give the output that it shows, its samples are real answers, and its links lead somewhere."""

import gzip
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from demo.local.process import ROOT
from examples import make_shop
from kafka_lineage.config import load_config
from kafka_lineage.settings import Settings
from tests.support.manual import PAGES, blocks, page

GUIDES = ["../README.md", *re.findall(r"^\d\. \[.*\]\(docs/(.*)\)$", page("../README.md"), re.M)]
"""What the README tells a new user to read."""

# tests/kafka_lineage/traces/test_guide.py runs those of the Flink page.
SESSIONS = [
    session
    for name in PAGES
    if name != "flink.md"
    for session in blocks(page(name), "console")
    if session.startswith("$ kafka-lineage ")
]
RUN_ELSEWHERE = {
    "kafka-lineage serve --demo": "the fixture `demo` below",
    "./start.sh": "tests/demo/test_local_demo.py and tests/deploy/test_docker.py",
    "./test.sh": "itself",
}


@pytest.fixture(scope="module")
def demo(start_server):
    return start_server("--demo")[0]


@pytest.fixture
def with_the_new_schema(tmp_path, monkeypatch):
    (tmp_path / "customer.avsc").write_text(blocks(page("check-schema.md"), "json")[0])
    monkeypatch.chdir(tmp_path)


def squeezed(text):
    return "".join(" ".join(line.split()) + "\n" for line in text.splitlines())


@pytest.mark.parametrize("session", SESSIONS, ids=lambda session: session.partition("\n")[0][16:86])
def test_a_command_prints_what_the_manual_shows(cli, with_the_new_schema, session):
    command, shown, status = re.fullmatch(
        r"\$ kafka-lineage (.*?)\n(.*?)(?:\$ echo \$\?\n(\d)\n)?", session, re.S
    ).groups()
    result = cli(*shlex.split(command))
    lines = [
        r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in squeezed(shown).splitlines()
    ]
    assert re.fullmatch("".join(lines), squeezed(result.out)), result.out
    assert (result.status, result.err) == (int(status or 0), "")


@pytest.mark.parametrize("name", GUIDES)
def test_every_command_of_a_guide_is_run_or_marked_as_not_run(name):
    text = page(name)
    assert set(re.findall(r"^```(\w+)", text, re.M)) <= {"console", "sh", "json", "properties", "ini"}
    if name != "flink.md":
        assert [session for session in blocks(text, "console") if session not in SESSIONS] == []
    lines = [line for block in blocks(text, "sh") if not block.startswith("# Not run") for line in block.splitlines()]
    assert {line.partition("#")[0].strip() for line in lines if "# not run" not in line} <= set(RUN_ELSEWHERE)


def test_the_guides_read_in_twenty_minutes():
    shown = re.sub(r"\]\(.*?\)|```\w*", " ", "\n".join(map(page, GUIDES)))
    words = [word for word in shown.split() if re.search(r"\w", word)]
    assert len(GUIDES) == 8
    assert len(words) <= 20 * 200


def is_part_of(sample, answer):
    """A sample may leave out keys, and the end of a list that is not empty."""
    if isinstance(sample, dict):
        return all(key in answer and is_part_of(value, answer[key]) for key, value in sample.items())
    if isinstance(sample, list) and sample:
        return len(sample) <= len(answer) and all(map(is_part_of, sample, answer))
    return sample == answer


SAMPLES = re.findall(r"^`(.*)`\n\n```json\n([^`]*)```", page("json.md"), re.M)


@pytest.mark.parametrize(("question", "sample"), SAMPLES, ids=[question[:60] for question, _ in SAMPLES])
def test_a_json_sample_is_part_of_the_real_answer(cli, demo, with_the_new_schema, question, sample):
    if question.startswith("GET "):
        answer = httpx.get(demo + question.removeprefix("GET "), timeout=60).json()
    else:
        answer = cli(*shlex.split(question)[1:]).json
    assert is_part_of(json.loads(sample), answer), answer


def test_every_json_sample_is_tested():
    assert len(SAMPLES) == len(blocks(page("json.md"), "json")) > 10


def anchors(path):
    headings = re.findall(r"^#+ (.*)", re.sub(r"```.*?```", "", path.read_text(), flags=re.S), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(name):
    """The file and the anchor of each link that stays inside the repository."""
    source = ROOT / "docs" / name
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page(name)):
        yield (source.parent / target if target else source).resolve(), anchor


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        (name, path.name, anchor)
        for name in PAGES
        for path, anchor in links(name)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_every_page_is_linked_from_another():
    paths = {name: (ROOT / "docs" / name).resolve() for name in PAGES}
    linked = {path for name in PAGES for path, _ in links(name) if path != paths[name]}
    assert [name for name in PAGES if paths[name] not in linked] == ["../README.md"]


def test_every_example_of_lineage_toml_loads(tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVACY_WEBHOOK", "http://localhost/hook")
    examples = [block for name in PAGES for block in blocks(page(name), "toml")]
    assert len(examples) > 4
    for example in ["", *examples]:
        (tmp_path / "lineage.toml").write_text(example)
        load_config(tmp_path / "lineage.toml")


def test_the_settings_for_production_load(monkeypatch):
    variables = dict(line.split("=") for line in blocks(page("production.md"), "ini")[0].splitlines())
    assert variables.keys() <= Settings.variables()
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    settings = Settings.load()
    assert (settings.replication_factor, settings.host) == (3, "0.0.0.0")


def test_the_example_is_what_its_script_makes():
    made = make_shop.shop_export() == gzip.decompress(make_shop.HISTORY.read_bytes())
    assert made, "run python -m examples.make_shop"


def test_the_ci_recipe_fails_on_deleting_a_topic_in_use(demo, tmp_path):
    (tmp_path / "check-topics.sh").write_text(re.search(r"#!/bin/sh.*?(?=```)", page("ci-gate.md"), re.S)[0])
    script = """
        git init -q; git config user.name test; git config user.email test@example.com
        mkdir topics; touch topics/invoices.yaml; git add topics; git commit -qm Add
        sh check-topics.sh HEAD; echo $?
        git rm -q topics/invoices.yaml; git commit -qm Remove
        sh check-topics.sh HEAD~; echo $?
    """
    env = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "LINEAGE_URL": demo}
    assert subprocess.check_output(["sh", "-c", script], cwd=tmp_path, env=env).split() == [b"0", b"1"]
    finance = (tmp_path / "comment.md").read_text().partition("### @shop/finance")[2]
    assert "| `ledger-export` | application | 1 |" in finance
