import subprocess
import sys

import pytest

from demo.local.process import ROOT

SUPERVISOR = """
import os, sys
from kafka_lineage.cli.supervisor import Child, keep_running
sys.exit(keep_running([Child("child", ["sh", "-c", script], os.environ) for script in sys.argv[1:]]))
"""
STEADY = "trap 'echo stopped; exit' TERM; echo started; touch \"$0\"; while :; do sleep 0.05; done"


def supervise(*scripts):
    return subprocess.Popen([sys.executable, "-c", SUPERVISOR, *scripts], cwd=ROOT, stdout=subprocess.PIPE, text=True)


@pytest.fixture
def steady(tmp_path):
    return STEADY.replace("$0", str(tmp_path / "started"))


def test_a_child_that_fails_is_started_again():
    with supervise("echo started; exit 1") as process:
        assert [process.stdout.readline() for _ in range(2)] == ["started\n"] * 2
        process.terminate()
    assert process.returncode == 0


def test_a_child_that_is_refused_at_its_first_start_stops_them_all(steady, tmp_path):
    with supervise(steady, f"until [ -e {tmp_path}/started ]; do sleep 0.05; done; exit 2") as process:
        assert process.stdout.read() == "started\nstopped\n"
    assert process.returncode == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a child of its parent's death")
def test_children_end_when_the_supervisor_is_killed(steady):
    with supervise(steady) as process:
        assert process.stdout.readline() == "started\n"
        process.kill()
        assert process.stdout.read() == "stopped\n"
