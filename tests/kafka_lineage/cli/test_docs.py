"""The guide's commands give the output that it shows, and the manual names what there is."""

import gzip
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from prometheus_client import generate_latest
from starlette.testclient import TestClient

from demo.local.process import ROOT
from examples import make_shop
from kafka_lineage.cli.main import COMMANDS
from kafka_lineage.settings import Settings
from kafka_lineage.stores.memory import MemoryStore
from lineage_api.web.app import create_app
from lineage_api.web.service import Service


def page(name):
    return (ROOT / "docs" / name).read_text()


def squeezed(text):
    return "".join(" ".join(line.split()) + "\n" for line in text.splitlines())


SESSIONS = re.findall(r"```console\n\$ kafka-lineage (.*?)\n(.*?)(?:\$ echo \$\?\n(\d)\n)?```", page("guide.md"), re.S)


@pytest.mark.parametrize(("command", "shown", "status"), SESSIONS, ids=[session[0][:70] for session in SESSIONS])
def test_the_guide(cli, command, shown, status):
    result = cli(*shlex.split(command))
    lines = [
        r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in squeezed(shown).splitlines()
    ]
    assert re.fullmatch("".join(lines), squeezed(result.out)), result.out
    assert (result.status, result.err) == (int(status or 0), "")


def test_every_command_of_the_guide_is_run():
    assert len(SESSIONS) == page("guide.md").count("$ kafka-lineage") > 10


def test_the_example_is_what_its_script_makes():
    made = make_shop.shop_export() == gzip.decompress(make_shop.HISTORY.read_bytes())
    assert made, "run python -m examples.make_shop"


def test_the_ci_recipe_fails_on_deleting_a_topic_in_use(start_server, tmp_path):
    url, _ = start_server("--demo")
    (tmp_path / "check-topics.sh").write_text(re.search(r"#!/bin/sh.*?(?=```)", page("ci-gate.md"), re.S)[0])
    script = """
        git init -q; git config user.name test; git config user.email test@example.com
        mkdir topics; touch topics/invoices.yaml; git add topics; git commit -qm Add
        sh check-topics.sh HEAD; echo $?
        git rm -q topics/invoices.yaml; git commit -qm Remove
        sh check-topics.sh HEAD~; echo $?
    """
    env = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "LINEAGE_URL": url}
    assert subprocess.check_output(["sh", "-c", script], cwd=tmp_path, env=env).split() == [b"0", b"1"]
    finance = (tmp_path / "comment.md").read_text().partition("### @shop/finance")[2]
    assert "| `ledger-export` | application | 1 |" in finance


def test_every_command_and_option_is_in_the_manual(cli):
    manual = page("cli.md")
    assert [name for name in COMMANDS if f"`{name}" not in manual] == []
    for name in ("graph", "impact", "diff", "report", "export", "import", "serve", "api"):
        options = re.findall(r"^  (--[a-z-]+)", cli(name, "--help").out, re.M)
        assert options
        assert [option for option in options if option not in manual] == []


def test_every_route_and_metric_is_in_the_manual():
    with TestClient(create_app(Service(MemoryStore(), Settings.load())), "http://localhost") as client:
        paths = [path.removeprefix("/api/v1/") for path in client.get("/openapi.json").json()["paths"]]
        metrics = re.findall(r"^# TYPE (\w+)(?<!_created) ", generate_latest(client.app.state.metrics).decode(), re.M)
    manual = page("http.md")
    assert [name for name in paths + metrics if f"{name}`" not in manual and not name.startswith("flink")] == []
