"""Runs Flink programs, and reads their traces with no help from the product."""

import json
import os
import signal
import subprocess
from collections import defaultdict

import pytest

from demo.flink.install import NEWEST, VERSIONS, flink_libraries
from demo.local import java
from demo.local.process import ROOT, last_lines

JAVA_JOBS = ROOT / "tests" / "jvm" / "flink_agent" / "jobs"
# Flink's own configuration opens these too. DataStream V2 and Kryo need them.
_OPENS = [f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in ("lang", "util", "time")]


def pytest_addoption(parser):
    parser.addoption("--flink", choices=VERSIONS, default=NEWEST, help="the Flink that the tracers' tests run on")
    parser.addoption("--flink-extras", action="store_true", help="also run Flink's own examples and other long tests")


def pytest_runtest_setup(item):
    if item.get_closest_marker("flink_extra") and not item.config.getoption("--flink-extras"):
        pytest.skip("needs --flink-extras")


@pytest.fixture(scope="session")
def flink_series(request):
    return request.config.getoption("--flink")


@pytest.fixture(scope="session")
def java_jobs(flink_series, tmp_path_factory):
    return JavaJobs(flink_libraries(flink_series), tmp_path_factory.mktemp("classes"))


class JavaJobs:
    """The agent's test jobs, compiled for one Flink."""

    def __init__(self, libraries, classes):
        self.libraries, self.classes = libraries, classes
        self.compile(*JAVA_JOBS.glob("*.java"))

    def compile(self, *sources, classpath=()):
        javac = ["javac", *(f"-J{option}" for option in java.QUICK_START), "-proc:none", "-nowarn"]
        run_to_end([*javac, "-cp", self._classpath(classpath), "-d", self.classes, *sources])

    def run(self, main, *arguments, agent="", classpath=(), **options):
        return run_to_end(self.command(main, *arguments, agent=agent, classpath=classpath), **options)

    def command(self, main, *arguments, agent="", classpath=()):
        """`agent` is the agent's argument, or None to run without it."""
        flags = [*java.QUICK_START, *_OPENS, "-Xmx1g", f"-Dlog4j2.configurationFile={java.LOG_CONFIG}"]
        flags += [] if agent is None else [f"-javaagent:{java.jar('flink-agent')}={agent}".removesuffix("=")]
        return ["java", *flags, "-cp", self._classpath(classpath), main, *map(str, arguments)]

    def _classpath(self, further):
        return os.pathsep.join(map(str, [self.libraries / "*", self.classes, *further]))


def agent_again():
    """Variables that give a JVM the agent once more, as Flink's `env.java.opts.all` does beside other flags."""
    return {"JAVA_TOOL_OPTIONS": f'"-javaagent:{java.jar("flink-agent")}"'}


def run_to_end(command, variables=None, timeout=560, status=0):
    """Runs a command in a process group of its own, so that a timeout also ends the JVM and workers that it started."""
    child = subprocess.Popen(
        list(map(str, command)),
        cwd=ROOT,
        env={**os.environ, **(variables or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    try:
        output, _ = child.communicate(timeout=timeout)
    except BaseException:
        os.killpg(child.pid, signal.SIGKILL)
        raise
    if child.returncode != status:
        without_frames = "\n".join(line for line in output.splitlines() if not line.startswith("\tat "))
        pytest.fail(f"Flink's run failed:\n{last_lines(without_frames, 60)}")
    return output


def read_lines(path):
    files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
    return [json.loads(line) for file in files for line in file.read_bytes().split(b"\n")[:-1]]


class Trace:
    def __init__(self, lines):
        self.lines = lines
        self.events = {line["id"]: line for line in lines if "id" in line}
        self.names = {(line["run"], line["op"]): line["name"] for line in lines if line["kind"] == "operator"}
        self._children = defaultdict(list)
        for event in self.events.values():
            for parent in event.get("parents", []):
                self._children[parent].append(event)

    def name(self, event):
        return self.names[event["run"], event["op"]]

    def find(self, kind, operator=None):
        found = [event for event in self.events.values() if event["kind"] == kind]
        return [event for event in found if operator is None or operator in self.name(event)]

    def warnings(self):
        return {(line["name"], line["warning"]) for line in self.lines if "warning" in line}

    def edges(self):
        named = [(self.names[line["run"], line["source"]], line) for line in self.lines if line["kind"] == "edge"]
        return {(source, self.names[line["run"], line["target"]], line.get("side_output")) for source, line in named}

    def walk_back(self, event, likely=False):
        """The source events behind one, and the reasons for any gaps on the way."""
        sources, gaps, seen, waiting = [], set(), set(), [event]
        while waiting:
            event = waiting.pop()
            gaps.update(event.get("gaps", []))
            if event["kind"] == "source":
                sources.append(event)
            for parent in set((likely and event.get("likely")) or event.get("parents", [])) - seen:
                seen.add(parent)
                if parent in self.events:
                    waiting.append(self.events[parent])
                else:
                    gaps.add("missing")
        return sources, gaps

    def children(self, event):
        return self._children[event["id"]]


def outputs(path):
    """What a test job gave out: each line names its pattern, and the numbers of the inputs that truly made it."""
    return sorted((line["pattern"], line["from"]) for line in read_lines(path))


def input_number(source):
    value = source["value"]
    return json.loads(value)["from"][0] if isinstance(value, str) else value["columns"][0]


def walks(trace, pattern=None, likely=False):
    """For each output: its event, the inputs that it names, those that the trace leads to, and the gaps."""
    found = []
    for sink in trace.find("sink"):
        output = json.loads(sink["value"])
        if pattern in (None, output["pattern"]):
            sources, gaps = trace.walk_back(sink, likely)
            found.append((sink, set(output["from"]), set(map(input_number, sources)), gaps))
    assert found
    return found
