"""The manual lists the commands, options, settings, routes, metrics and warnings that the code has, and no others."""

import re
import shlex
from functools import cache

from prometheus_client import generate_latest
from starlette.testclient import TestClient

from demo.local.process import ROOT
from kafka_lineage.cli.main import COMMANDS, _load
from kafka_lineage.questions.proofs import HARMLESS
from kafka_lineage.settings import Settings
from kafka_lineage.stores.memory import MemoryStore
from lineage_api.web.app import create_app
from lineage_api.web.service import Service
from tests.support.manual import PAGES, blocks, page

OPTION = r"(?<![\w-])--[a-z][a-z-]*"
ROOT_OPTIONS = {"--help", "--version", "--install-completion", "--show-completion"}
OWN_PAGES = {
    "trace": ["flink-reference.md"],
    "spline": ["spline.md"],
    "labels": ["teams.md"],
    "dead-letters": ["operations.md"],
    "forwarder": ["settings.md"],
    "aggregator": ["settings.md"],
}


@cache
def options_of(name):
    """Those of its subcommands too."""
    command = _load(name)
    commands = [command, *getattr(command, "commands", {}).values()]
    return {option for each in commands for param in each.params for option in param.opts if option.startswith("--")}


def test_every_command_and_option_is_in_the_manual():
    assert [name for name in COMMANDS if f"`{name}" not in page("cli.md")] == []
    missing = {
        name: options_of(name) - set(re.findall(OPTION, "".join(map(page, ["cli.md", *OWN_PAGES.get(name, [])]))))
        for name in COMMANDS
    }
    assert {name: options for name, options in missing.items() if options} == {}


def test_the_manual_lists_no_other_option():
    assert set(re.findall(OPTION, page("cli.md"))) - ROOT_OPTIONS.union(*map(options_of, COMMANDS)) == set()


def test_even_the_commands_that_are_not_run_have_real_options():
    scripts = "".join(block for name in PAGES for block in blocks(page(name), "sh")).replace("\\\n", "")
    calls = [
        shlex.split(call, comments=True) for call in re.findall(r"(?:^|[|] )kafka-lineage ([^|\n]*)", scripts, re.M)
    ]
    assert len(calls) > 40
    wrong = [call for call in calls if {word for word in call if word.startswith("--")} - options_of(call[0])]
    assert wrong == []


def test_the_manual_lists_no_setting_that_is_gone():
    """test_settings.py checks the other direction."""
    assert set() < set(re.findall(r"^\| `(LINEAGE_\w+)`", page("settings.md"), re.M)) <= Settings.variables()


def test_the_plugins_settings_are_those_in_the_manual():
    source = (ROOT / "jvm/audit-plugin/src/main/java/io/kafkalineage/audit/Settings.java").read_text()
    listed = re.findall(r"^\| `([a-z.]+)\*?`", page("plugin-reference.md#settings"), re.M)
    assert sorted(listed) == sorted(re.findall(r'= PREFIX \+ "([a-z.]+)"', source)) != []


def test_every_route_and_metric_is_in_the_manual():
    with TestClient(create_app(Service(MemoryStore(), Settings.load())), "http://localhost") as client:
        paths = [path.removeprefix("/api/v1/") for path in client.get("/openapi.json").json()["paths"]]
        metrics = re.findall(r"^# TYPE (\w+)(?<!_created) ", generate_latest(client.app.state.metrics).decode(), re.M)
    manual = page("http.md")
    assert [name for name in paths + metrics if f"{name}`" not in manual and not name.startswith("flink")] == []


def codes_in_the_source():
    """Each is written where its warning is made, in one of a few forms."""
    made = r'(?:\bcaveat\(|\bCaveat\(\s*code=|\bNotice\(|warnings\[|warnings\.setdefault\(|\{"code": )\s*f?"([^"]+)"'
    files = [
        path for package in ("kafka_lineage", "lineage_api", "forwarder") for path in (ROOT / package).rglob("*.py")
    ]
    codes = {code for path in files for code in re.findall(made, path.read_text())}
    return {code.format(stage=stage) for code in codes for stage in ("forwarder", "aggregator", "store")}


def codes_with_a_remedy(text):
    return re.findall(r"^\| `([a-z-]+)` \| [^|]+ \| [^|]+ \|$", text, re.M)


def test_every_warning_and_blocker_is_listed_once_with_a_remedy():
    assert sorted(codes_with_a_remedy(page("warnings.md"))) == sorted(codes_in_the_source())


def test_the_manual_says_which_warnings_do_not_block():
    assert set(codes_with_a_remedy(page("warnings.md#warnings-that-do-not-block-the-gate"))) == set(HARMLESS)
