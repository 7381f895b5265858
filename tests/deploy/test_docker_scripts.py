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
case $* in *open-source.yml*) variant=open-source ;; *) variant=confluent ;; esac
for verb; do
  case $verb in info | version | pull | build | up | ps | logs | exec | rm | down) break ;; esac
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
        ("", "connect|exited||137"),
    ],
)
def test_a_failure_names_the_service_and_shows_its_log(checkout, up, state):
    checkout.script(up=up, ps=listing(f"{HEALTHY}{state}\nui|created||0\n"))
    done, service = checkout.run("start.sh", "--confluent"), state.partition("|")[0]
    assert done.returncode == 1
    assert re.findall("last words of (.*)", done.stderr) == [service]
    assert re.search(f"error: .*: {service}\\.", done.stderr)
    assert ("lack of memory: connect." in done.stderr) == state.endswith("137")
    assert "http://localhost" not in done.stdout


@pytest.mark.parametrize(
    ("verbs", "message"),
    [
        ({"version": "exit 1"}, "no compose plugin"),
        ({"pull": "echo 'no such host' >&2; exit 1"}, "could not be pulled (no such host). ./start.sh --local"),
        ({"build": "exit 1"}, "could not be built"),
        ({"exec": "echo 'error: Events stop at the forwarder.'; exit 1"}, "the demo. Events stop at the forwarder."),
        ({"up": "echo 'Bind for 127.0.0.1:8080 failed: port is already allocated' >&2; exit 1"}, "A port is busy"),
        ({"ps": ""}, "started no container"),
    ],
)
def test_other_failures_have_their_own_message(checkout, verbs, message):
    checkout.script(**verbs)
    done = checkout.run("start.sh")
    assert done.returncode == 1
    assert message in done.stderr
    assert "The lineage is at" not in done.stdout


@pytest.mark.parametrize(
    ("verb", "failure", "reason"),
    [
        ("info", None, "Docker has 6 GB of memory, and this stack needs 8."),
        ("pull", "echo 'manifest unknown' >&2", "An image could not be pulled (manifest unknown)."),
        ("build", "true", "An image could not be built"),
        ("up", "true", "The stack did not start"),
        ("exec", 'echo "error: Events stop at the broker\'s audit log."', "Events stop at the broker's audit log."),
    ],
)
def test_the_open_source_stack_starts_where_confluents_cannot(checkout, verb, failure, reason):
    checkout.script(
        **{verb: f"[ $variant != confluent ] || {{ {failure}; exit 1; }}" if failure else "echo 6100000000"}
    )
    done = checkout.run("start.sh")
    assert done.returncode == 0
    (line,) = [line for line in done.stdout.splitlines() if "in place of Confluent's" in line]
    assert reason in line
    assert done.stdout.endswith("connectors/archive-trades\nThe lineage is at http://localhost\n")
    assert "--variant=open-source" in checkout.calls("exec")[-1]
    assert ["open-source" in call for call in checkout.calls("down")] == [False] * (verb in ("up", "exec"))

    assert checkout.run("stop.sh", "--clean").returncode == 0
    cleaned = ["open-source" in call for call in checkout.calls("down") if "--volumes --rmi local" in call]
    assert cleaned == ([True] if verb in ("info", "pull") else [False, True])
    assert not (checkout.folder / ".run").exists()


def test_confluent_insists_and_spares_a_stack_that_runs(checkout):
    checkout.script(pull="[ $variant = open-source ]")
    assert [checkout.run("start.sh", *options).returncode for options in ([], ["--confluent"], [])] == [0, 1, 0]
    assert ["open-source" in call for call in checkout.calls("up")] == [True, True]
    assert checkout.calls("down") == []


@pytest.mark.parametrize(
    "refusal",
    [
        "error while calling PortManager.AddPort(): cannot expose privileged port 80, you can add",
        "Ports are not available: exposing port TCP 127.0.0.1:80 -> 0.0.0.0:0: not allowed as current user",
        "listen tcp4 127.0.0.1:80: bind: address already in use",
    ],
)
def test_the_page_moves_from_port_80_unless_that_was_asked_for(checkout, refusal):
    checkout.script(up=f"[ \"${{DEMO_PAGE_PORT:-80}}\" != 80 ] || {{ echo '{refusal}' >&2; exit 1; }}")
    assert checkout.run("start.sh").stdout.endswith("The lineage is at http://localhost:8000\n")
    done = checkout.run("start.sh", "--confluent", DEMO_PAGE_PORT="80")
    assert done.returncode == 1
    assert "A port is busy or forbidden" in done.stderr


def test_the_api_gives_its_port_to_the_page(checkout):
    checkout.script(up='[ "$DEMO_API_PORT" = 0 ]')
    assert checkout.run("start.sh", DEMO_PAGE_PORT="8080").stdout.endswith("http://localhost:8080\n")


@pytest.mark.parametrize(
    ("options", "port", "message"),
    [
        (["--confluent", "--open-source"], "", "not both"),
        (["--confluent", "--local"], "", "--confluent needs Docker"),
        *(([], port, f"DEMO_PAGE_PORT is '{port}'. Give a port") for port in ("http", "0", "70000", "-1")),
    ],
)
def test_a_wrong_choice_is_refused_before_anything_starts(checkout, options, port, message):
    done = checkout.run("start.sh", *options, DEMO_PAGE_PORT=port)
    assert (done.returncode, checkout.calls("compose")) == (2, [])
    assert message in done.stderr


@pytest.mark.parametrize(
    ("verbs", "limit", "message"),
    [
        ({"info": "sleep 600"}, "ANSWER", "Docker does not answer"),
        ({"pull": "sleep 600"}, "STEP", "The images were not pulled"),
        ({"build": "sleep 600"}, "STEP", "The build did not end"),
        ({"up": "sleep 600", "ps": listing("broker|running|starting|0")}, "STEP", "Not started after 3 s: broker."),
        ({"ps": listing(HEALTHY + "api|running|starting|0")}, "STEP", "Not ready after 3 s: api."),
    ],
    ids=["info", "pull", "build", "up", "health"],
)
def test_a_hang_is_given_up_on(checkout, verbs, limit, message):
    checkout.script(**verbs)
    done = checkout.run("scripts/docker-start.sh", "--confluent", **{f"LINEAGE_DOCKER_{limit}_SECONDS": "3"})
    assert done.returncode == 1
    assert message in done.stderr


def test_too_little_memory_for_a_chosen_stack_is_a_warning(checkout):
    checkout.script(info="echo 6100000000")
    done = checkout.run("start.sh", "--confluent")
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
