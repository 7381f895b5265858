"""start.sh and stop.sh against a scripted `docker` that succeeds, fails and hangs."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HEALTHY = "broker|running|healthy|0\ntopics-init|exited||0\nclients|running||0\n"

# Each verb does what the file of its name says. `ps` gives ps.1 the first time, if there is one.
DOCKER = """#!/bin/bash
cd "$(dirname "$0")"
echo "$*${LINEAGE_DEMO_FLINK:+ with $LINEAGE_DEMO_FLINK}" >>calls
for verb; do
  case $verb in info | version | build | up | ps | logs | down) break ;; esac
done
if [ -f "$verb.1" ]; then . "./$verb.1"; rm "$verb.1"; elif [ -f "$verb" ]; then . "./$verb"; fi
"""


class Checkout:
    def __init__(self, folder):
        self.folder, self.bin = folder, folder / "bin"
        shutil.copytree(ROOT / "scripts", folder / "scripts")
        for name in ("start.sh", "stop.sh"):
            shutil.copy(ROOT / name, folder)
        self.bin.mkdir()
        (self.bin / "docker").write_text(DOCKER)
        (self.bin / "docker").chmod(0o755)
        self.script(info="echo 16000000000", ps=listing(HEALTHY), logs='echo "last words of ${*: -1}"')

    def script(self, **verbs):
        for verb, action in verbs.items():
            (self.bin / verb.replace("_first", ".1")).write_text(action)

    def run(self, script, *arguments, **variables):
        environment = os.environ | {"PATH": f"{self.bin}:{os.environ['PATH']}"} | variables
        command = [self.folder / script, *arguments]
        return subprocess.run(command, cwd="/", env=environment, capture_output=True, text=True, timeout=100)

    def calls(self, verb):
        calls = self.bin / "calls"
        return [line for line in calls.read_text().splitlines() if verb in line.split()] if calls.exists() else []


def listing(text):
    return f"printf '%s' '{text}'"


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


def test_it_waits_for_health_and_the_demo_and_can_be_run_twice(checkout):
    checkout.script(ps_first=listing("broker|running|starting|0\ndemo-init|running||0\nui|running|healthy|0\n"))
    first, second = checkout.run("start.sh"), checkout.run("start.sh")
    assert "Waiting for broker demo-init\n" in first.stdout
    for done in (first, second):
        assert (done.returncode, done.stderr) == (0, "")
        assert "curl -X DELETE localhost:8083/connectors/elasticsearch-trades" in done.stdout
        assert done.stdout.endswith("http://localhost\n")
    assert (len(checkout.calls("up")), checkout.calls("down")) == (2, [])


@pytest.mark.parametrize(
    ("up", "state"),
    [
        ("exit 1", "connect|running|unhealthy|0"),
        ("exit 1", "demo-init|exited||1"),
        ("", "forwarder|exited||0"),
        ("", "forwarder|restarting||2"),
    ],
)
def test_a_failure_names_the_service_and_shows_its_log(checkout, up, state):
    checkout.script(up=up, ps=listing(f"{HEALTHY}{state}\nui|created||0\n"))
    done, service = checkout.run("start.sh"), state.partition("|")[0]
    assert done.returncode == 1
    assert re.findall("last words of (.*)", done.stderr) == [service]
    assert re.search(f"error: .*: {service}\\.", done.stderr)
    assert "http://localhost" not in done.stdout


@pytest.mark.parametrize(
    ("verbs", "message"),
    [
        ({"version": "exit 1"}, "no compose plugin"),
        ({"build": "exit 1"}, "could not be built"),
        ({"up": "echo 'Bind for 127.0.0.1:8080 failed: port is already allocated' >&2; exit 1"}, "A port is busy"),
        ({"ps": ""}, "started no container"),
    ],
)
def test_other_failures_have_their_own_message(checkout, verbs, message):
    checkout.script(**verbs)
    done = checkout.run("start.sh")
    assert done.returncode == 1
    assert message in done.stderr


@pytest.mark.parametrize(
    ("verbs", "limit", "message"),
    [
        ({"info": "sleep 600"}, "ANSWER", "Docker does not answer"),
        ({"build": "sleep 600"}, "STEP", "The build did not end"),
        ({"up": "sleep 600", "ps": listing("broker|running|starting|0")}, "STEP", "Not started after 1 s: broker."),
        ({"ps": listing(HEALTHY + "api|running|starting|0")}, "STEP", "Not ready after 1 s: api."),
    ],
    ids=["info", "build", "up", "health"],
)
def test_a_hang_is_given_up_on(checkout, verbs, limit, message):
    checkout.script(**verbs)
    done = checkout.run("scripts/docker-start.sh", **{f"LINEAGE_DOCKER_{limit}_SECONDS": "1"})
    assert done.returncode == 1
    assert message in done.stderr


def test_too_little_memory_is_a_warning(checkout):
    checkout.script(info="echo 6100000000")
    done = checkout.run("start.sh")
    assert done.returncode == 0
    assert "Docker has 6 GB of memory" in done.stderr
    assert checkout.run("start.sh", "--open-source").stderr == ""


def test_options_choose_files_and_profiles_and_the_other_variant_is_stopped(checkout):
    checkout.run("start.sh")
    assert checkout.run("start.sh", "--open-source", "--flink", "--spline").returncode == 0
    assert ["open-source" in call for call in checkout.calls("down")] == [False]
    assert "docker/open-source.yml --profile flink --profile spline up" in checkout.calls("up")[-1]
    assert checkout.calls("up")[-1].endswith("with http://flink:8082")


def test_stop_ends_what_was_started_and_keeps_data_unless_told(checkout):
    assert checkout.run("stop.sh").returncode == 0
    assert checkout.calls("down") == []
    checkout.run("start.sh", "--open-source")
    assert [checkout.run("stop.sh", *options).returncode for options in ([], [], ["--clean"])] == [0, 0, 0]
    downs = checkout.calls("down")
    assert [("open-source" in call, "--volumes" in call) for call in downs] == [(True, False), (True, True)]


def test_a_stop_that_failed_can_be_tried_again(checkout):
    checkout.run("start.sh")
    checkout.script(down_first="rm down.1; exit 1")
    assert [checkout.run("stop.sh").returncode for _ in range(2)] == [1, 0]
    assert len(checkout.calls("down")) == 2
