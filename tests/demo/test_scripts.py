"""What start.sh and stop.sh do when they cannot, or must not, act."""

import shutil
import socket
import sys

import pytest

from demo.local import checks
from demo.local.ledger import Entry, Ledger
from demo.local.process import LOOPBACK, LaunchError, Process
from testbed.local_demo import LocalDemo


@pytest.fixture
def demo(tmp_path):
    return LocalDemo(tmp_path)


def path_with(folder, scripts):
    """A PATH that has a shell, and these programs only."""
    folder.mkdir()
    for program in ("bash", "dirname"):
        (folder / program).symlink_to(shutil.which(program))
    for program, script in scripts.items():
        (folder / program).write_text(f"#!/bin/sh\n{script}\n")
        (folder / program).chmod(0o755)
    return str(folder)


def test_a_busy_port_is_named_with_the_remedy(demo):
    with socket.create_server((LOOPBACK, demo.ports["connect"])):
        done = demo.run("start.sh", "--local")
    assert done.returncode == 1
    assert f"Port {demo.ports['connect']}, which connect needs, is in use" in done.stderr
    assert "DEMO_CONNECT_PORT" in done.stderr


@pytest.mark.parametrize(
    ("programs", "message"),
    [
        ({}, "Java 17 or later is needed, and `java` is not on the PATH. Install a JDK"),
        ({"java": "echo 'openjdk version \"1.8.0_402\"' >&2"}, "Java 17 or later is needed, and this is 1.8.0."),
        ({"java": "echo 'Unable to locate a Java Runtime.'; exit 1"}, "`java -version` gives no version"),
        ({"java": "echo 'openjdk version \"21\" 2023-09-19'"}, "`mvn` is not on the PATH. Install Maven"),
    ],
)
def test_a_missing_or_old_tool_is_named_with_the_remedy(demo, tmp_path, programs, message):
    done = demo.run("start.sh", "--local", PATH=path_with(tmp_path / "bin", programs))
    assert done.returncode == 1
    assert message in done.stderr


@pytest.mark.parametrize(("programs", "ending"), [({}, "is not on the PATH"), ({"node": "echo v18.2.0"}, "is 18.2.0")])
def test_node_is_asked_for_when_the_page_must_be_built(tmp_path, monkeypatch, programs, ending):
    monkeypatch.setattr(checks, "PAGE", tmp_path / "absent.html")
    monkeypatch.setenv("PATH", path_with(tmp_path / "bin", programs))
    with pytest.raises(LaunchError, match=rf"Node\.js 20\.19 or later is needed, and .* {ending}"):
        checks.check_tools()


@pytest.mark.parametrize("port", ["http", "0", "70000", "-1"])
def test_a_port_that_is_none_is_refused(demo, port):
    done = demo.run("start.sh", "--local", DEMO_PAGE_PORT=port)
    assert (done.returncode, done.stderr) == (1, f"DEMO_PAGE_PORT is {port!r}. Give a port from 1 to 65535.\n")


@pytest.mark.parametrize("script", ["start.sh", "stop.sh"])
def test_an_unknown_option_is_refused(demo, script):
    done = demo.run(script, "--claen")
    assert done.returncode == 2
    assert "Usage" in done.stderr


def test_stop_spares_a_stranger_who_has_a_recorded_process_id(demo):
    sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
    ours, stranger = (Process(name, sleep, demo.folder / "log", detach=True) for name in ("ours", "stranger"))
    try:
        ledger = Ledger(demo.folder)
        ledger.add("ours", ours.pid)
        ledger.entries.append(Entry("ended-long-ago", stranger.pid, started="1"))
        ledger.finish({})
        assert demo.run("stop.sh").stdout == "Stopped ours.\n"
        assert (ours.running, stranger.running) == (False, True)
    finally:
        ours.stop(grace=0)
        stranger.stop(grace=0)


@pytest.mark.parametrize(("content", "message"), [("{", "is damaged"), ('{"version": 2}', "from a newer version")])
def test_a_record_that_cannot_be_read_is_kept(demo, content, message):
    demo.folder.mkdir()
    (demo.folder / "processes.json").write_text(content)
    done = demo.run("stop.sh", "--clean")
    assert done.returncode == 1
    assert message in done.stderr
    assert (demo.folder / "processes.json").read_text() == content
