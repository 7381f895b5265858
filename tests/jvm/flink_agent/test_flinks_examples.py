"""Every program in Flink's own jar of streaming examples, with the agent and without it."""

import json
import re
import zipfile
from collections import defaultdict

import pytest

from demo.flink.install import NEWEST, VERSIONS, maven_jar

pytestmark = [pytest.mark.flink, pytest.mark.flink_extra]

PACKAGE = "org.apache.flink.streaming.examples."
ENDING = [
    "wordcount.WordCount",
    "wordcount.WordCount --async-state",
    "windowing.WindowWordCount --window 4 --slide 2",
    "windowing.SessionWindowing",
    "windowing.TopSpeedWindowing --input CARS",
    "sideoutput.SideOutputExample",
    "dsv2.wordcount.WordCount",
    "dsv2.join.Join",
    "dsv2.windowing.CountProductSalesWindowing",
    "dsv2.eventtime.CountNewsClicks",
]
ENDLESS = {
    "datagen.DataGenerator": (200, 10),
    "datagen.DataGeneratorPerCheckpoint": (10, 10),
    "async.AsyncIOExample": (20, 20),
    "socket.SocketWindowWordCount --hostname 127.0.0.1 --port PORT": (2, 3),
}
"""The number of lines after which it is cancelled, and how many of each subtask's are compared."""
RANDOM = [
    "join.WindowJoin --windowSize 500 --rate 50",
    "statemachine.StateMachineExample --error-rate 0.1 --rps 500",
    "dsv2.watermark.CountSales --parallelism 1",
]
SILENT = "windowing.GroupedProcessingTimeWindowExample"
NOT_RUN = {"gpu.MatrixVectorMul": "needs a GPU", "statemachine.kafka.KafkaStandaloneGenerator": "is no Flink job"}
COMMANDS = [*ENDING, *ENDLESS, *RANDOM, SILENT]


@pytest.fixture(scope="module")
def examples(flink_series, tmp_path_factory):
    """Unpacked, as some of them open their resources as files."""
    if flink_series != NEWEST:
        pytest.skip("the examples are those of the newest Flink")
    folder = tmp_path_factory.mktemp("examples")
    with zipfile.ZipFile(maven_jar(f"org.apache.flink:flink-examples-streaming:{VERSIONS[NEWEST][0]}")) as jar:
        jar.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def work(java_jobs, examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ran")
    cars = folder / "cars.txt"
    cars.write_text("".join(f"({n % 2},{40 + n * 7 % 50},{n * 9.5},{n * 500})\n" for n in range(200)))
    listed = []
    for number, command in enumerate(COMMANDS):
        main, *arguments = (str(cars) if word == "CARS" else word for word in command.split())
        limits = {"lines": ENDLESS[command][0] if command in ENDLESS else 40 if command in RANDOM else 10**6}
        limits["seconds"] = 3 if command == SILENT else 60
        listed.append({"name": str(number), "main": PACKAGE + main, "arguments": arguments, **limits})
    (folder / "list.json").write_text(json.dumps(listed))
    classpath = [examples, maven_jar(VERSIONS[NEWEST][1])]
    java_jobs.run("Examples", folder / "with", folder / "list.json", classpath=classpath)
    java_jobs.run("Examples", folder / "without", folder / "list.json", classpath=classpath, agent=None)
    return folder


def by_subtask(work, command):
    """With the agent, and without it: the lines of each subtask. Which subtask gets which input is up to Flink."""
    for run in ("with", "without"):
        lines, output = defaultdict(list), work / run / f"{COMMANDS.index(command)}.txt"
        assert output.exists(), output.with_suffix(".failure").read_text()
        for line in output.read_text().splitlines():
            subtask, text = re.fullmatch(r"(\d+> )?(.*)", line).groups()
            lines[subtask].append(text)
        yield list(lines.values())


def printed(work, command):
    return [[line for lines in subtasks for line in lines] for subtasks in by_subtask(work, command)]


def test_no_program_is_left_out(examples):
    classes = (
        path
        for path in examples.rglob("*.class")
        if "$" not in path.name and b"([Ljava/lang/String;)V" in path.read_bytes()
    )
    names = {".".join(path.relative_to(examples).with_suffix("").parts).removeprefix(PACKAGE) for path in classes}
    assert names == {command.split()[0] for command in COMMANDS} | NOT_RUN.keys()


@pytest.mark.parametrize("command", ENDING)
def test_one_that_ends_prints_the_same(work, command):
    traced, untraced = printed(work, command)
    assert sorted(traced) == sorted(untraced)
    assert len(traced) > 3


@pytest.mark.parametrize("command", ENDLESS)
def test_an_endless_one_begins_the_same(work, command):
    _, count = ENDLESS[command]
    traced, untraced = (sorted(sorted(lines[:count]) for lines in run) for run in by_subtask(work, command))
    assert traced == untraced
    assert {len(lines) for lines in traced} == {count}


@pytest.mark.parametrize("command", RANDOM)
def test_a_random_one_prints_lines_of_the_same_form(work, command):
    traced, untraced = ({re.sub(r"[\w.+-]+", "", line) for line in lines} for lines in printed(work, command))
    assert traced == untraced
    assert min(map(len, printed(work, command))) > 40


def test_one_that_discards_its_results_runs_until_it_is_cancelled(work):
    assert printed(work, SILENT) == [[], []]


def test_each_was_traced_and_the_agent_never_failed(work):
    runs = list((work / "with" / "trace").iterdir())
    assert len(runs) >= len(COMMANDS)
    for run in runs:
        first = min(run.iterdir())
        with first.open() as file:
            assert any('"kind":"source"' in line for line in file), first
        with first.open() as file:
            assert not any("the agent failed" in line for line in file), first
