"""Runs the named PyFlink scenarios in one JVM, under the folder given. The tests judge the files that it leaves."""

import contextlib
import json
import os
import socket
import sys
import time
from pathlib import Path
from unittest import mock

import patterns
from pyflink import datastream
from pyflink.common import Configuration, Duration, Encoder, Time, Types, WatermarkStrategy
from pyflink.datastream import OutputTag, StreamExecutionEnvironment
from pyflink.datastream.connectors.file_system import FileSink, FileSource, StreamFormat
from pyflink.datastream.functions import KeyedProcessFunction, MapFunction
from pyflink.datastream.state import MapStateDescriptor
from pyflink.datastream.window import TumblingEventTimeWindows
from pyflink.fn_execution.datastream.window.window_operator import WindowOperator
from pyflink.java_gateway import get_gateway
from pyflink.table import StreamTableEnvironment

from flink_trace import UnsupportedError, trace

WORK = Path(sys.argv[1])


def environment(**options):
    config = Configuration()
    for host in ("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host"):
        config.set_string(host, "127.0.0.1")
    defaults = {
        "parallelism.default": "1",
        "execution.checkpointing.interval": "1 h",
        "restart-strategy.type": "none",
        "python.executable": sys.executable,
        "python.fn-execution.bundle.time": "100",
        "taskmanager.memory.network.max": "256m",
        "taskmanager.memory.network.min": "256m",
    }
    for name, value in (defaults | options).items():
        config.set_string(name, value)
    return StreamExecutionEnvironment.get_execution_environment(config)


def run_patterns(name, env):
    outputs = patterns.every_pattern(env.from_collection(patterns.inputs(), Types.STRING()).name("inputs"))
    outputs.sink_to(FileSink.for_row_format(str(WORK / name), Encoder.simple_string_encoder()).build()).name("files")
    env.execute(name)


class Note(MapFunction):
    """Writes outputs at once, so that the driver can see how far a running job has come."""

    def __init__(self, path):
        self.path = path

    def map(self, value):
        with self.path.open("a") as file:
            print(value, file=file)
        return value


def watch(env, folder):
    folder.mkdir(exist_ok=True)
    source = FileSource.for_record_stream_format(StreamFormat.text_line_format(), str(folder))
    source = source.monitor_continuously(Duration.of_millis(200)).build()
    return env.from_source(source, WatermarkStrategy.no_watermarks(), "inputs", Types.STRING())


def feed(folder, name, lines):
    (folder / ".partial").write_text("\n".join(lines) + "\n")
    (folder / ".partial").rename(folder / name)


def wait_for(job, path, text, count):
    deadline = time.monotonic() + 300
    while not path.exists() or path.read_text().count(text) < count:
        if job._j_job_client.getJobExecutionResult().isDone():
            job.get_job_execution_result().result()
        if time.monotonic() > deadline:
            raise TimeoutError(f"{path} has fewer than {count} of {text!r}")
        time.sleep(0.1)


def stop(job, drain):
    canonical = get_gateway().jvm.org.apache.flink.core.execution.SavepointFormatType.CANONICAL
    savepoint = None
    while not savepoint:
        try:
            savepoint = job._j_job_client.stopWithSavepoint(drain, str(WORK / "savepoints"), canonical).get()
        except Exception as refused:
            # Flink refuses until its last task has started, which can be after the first outputs.
            if "Not all required tasks" not in str(refused):
                raise
            time.sleep(0.2)
    job.get_job_execution_result().result()
    return savepoint


def savepoints():
    """Traced, traced, untraced, traced: each takes a quarter of the inputs and hands on its state."""
    options, outputs = {}, WORK / "restored.jsonl"
    for turn, traced in enumerate([True, True, False, True]):
        env = environment(**options)
        env = trace(env, WORK / "restored-trace") if traced else env
        patterns.stateful_patterns(watch(env, WORK / "quarters")).map(Note(outputs), Types.STRING()).print()
        feed(WORK / "quarters", str(turn), patterns.inputs()[turn * 15 : turn * 15 + 15])
        job = env.execute_async(f"turn {turn}")
        wait_for(job, outputs, "value state", turn * 15 + 15)
        options = {"execution.state-recovery.path": stop(job, drain=turn == 3)}


class FailOnce(MapFunction):
    def open(self, runtime_context):
        self.first_attempt = runtime_context.get_attempt_number() == 0

    def map(self, value):
        if self.first_attempt and value["from"] == [2]:
            raise ZeroDivisionError
        return value


class Soon(KeyedProcessFunction):
    def process_element(self, value, ctx):
        if value["from"] == [99]:
            ctx.timer_service().register_processing_time_timer(ctx.timer_service().current_processing_time() + 50)

    def on_timer(self, timestamp, ctx):
        yield {"from": [99]}


def note_listeners():
    """The addresses on which this program, its JVM and their workers listen, as Linux writes them."""
    sockets = set()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.getsid(int(process.name)) == os.getsid(0):
                sockets |= {str(file.readlink()) for file in process.glob("fd/*") if file.is_symlink()}
    rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()]
    found = [row[1].split(":")[0] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets]
    (WORK / "listeners.json").write_text(json.dumps(found))


def failover():
    """One task only: PyFlink can bring down its TaskManager if it cancels a task whose worker is still starting."""
    restart = {"restart-strategy.type": "fixed-delay", "restart-strategy.fixed-delay.delay": "100 ms"}
    env = trace(environment(**restart), WORK / "failover-trace", sample=0.5, sample_by="card")
    records = env.from_collection(patterns.inputs(5), Types.STRING()).map(json.loads).map(FailOnce()).name("fails")
    records.map(lambda record: json.dumps({"pattern": "map", **record}), Types.STRING()).print()
    env.execute("failover")


def live():
    """What needs a clock: an input that comes after its window has closed, processing time, a time to live."""
    env, outputs = trace(environment(), WORK / "live-trace"), WORK / "live.jsonl"
    keyed = patterns.timed_records(watch(env, WORK / "live")).key_by(patterns.key_of)
    late, windows = OutputTag("late"), TumblingEventTimeWindows.of(Time.seconds(1))
    streams = {
        "window": keyed.window(windows).reduce(patterns.merge).name("drops late"),
        "late": keyed.window(windows).side_output_late_data(late).reduce(patterns.merge).get_side_output(late),
        "time to live": keyed.process(patterns.Previous(lambda value: value, time_to_live=1)),
        "processing timer": keyed.process(Soon()),
    }
    patterns.labelled(streams).map(Note(outputs), Types.STRING()).print()
    feed(WORK / "live", "1", patterns.inputs(30))
    job = env.execute_async("live")
    wait_for(job, outputs, "window", 5)
    feed(WORK / "live", "2", [json.dumps({"from": [99], "key": "k0", "t": 5})])
    wait_for(job, outputs, "99]", 3)
    note_listeners()
    stop(job, drain=False)


def dead_destination():
    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        env = trace(environment(), f"kafka://127.0.0.1:{never_listening.getsockname()[1]}/traces", max_buffer_bytes=999)
        doubled = env.from_collection(range(500), Types.INT()).map(lambda n: n * 2, Types.INT())
        (WORK / "dead.json").write_text(json.dumps(list(doubled.execute_and_collect())))


def wait_for_lookups(stream):
    class Lookup(datastream.AsyncFunction):
        async def async_invoke(self, value):
            return [value]

    return datastream.AsyncDataStream.unordered_wait(stream, Lookup(), Time.seconds(1))


def on_another_pyflink():
    def changed(self, window, contents, more):
        pass

    with mock.patch.object(WindowOperator, "emit_window_contents", changed):
        trace(environment(), WORK / "unused")


def refusals():
    plain = environment()
    env = trace(plain, WORK / "unused")
    stream = env.from_collection([(1, 2)], Types.TUPLE([Types.INT(), Types.INT()]))
    attempts = {
        "broadcast state": lambda: stream.broadcast(MapStateDescriptor("rules", Types.INT(), Types.INT())),
        "another PyFlink": on_another_pyflink,
        "table": lambda: StreamTableEnvironment.create(env).from_data_stream(stream),
        "project": lambda: stream.project(0),
        "union with untraced": lambda: stream.union(stream.untraced()),
        "untraced union with it": lambda: stream.untraced().union(stream),
        "twice": lambda: trace(env, WORK / "unused"),
        "thread mode": lambda: trace(environment(**{"python.execution-mode": "thread"}), "x").from_collection([1]),
        "after untraced()": lambda: stream.untraced().project(0),
    }
    if hasattr(datastream, "AsyncFunction"):  # Since 2.2.
        attempts["async"] = lambda: wait_for_lookups(stream)
    messages = {}
    for name, attempt in attempts.items():
        try:
            attempt()
            messages[name] = None
        except UnsupportedError as error:
            messages[name] = str(error)
    (WORK / "refusals.json").write_text(json.dumps(messages))


SCENARIOS = {
    "untraced": lambda: run_patterns("untraced", environment()),
    "traced": lambda: run_patterns("traced", trace(environment(), WORK / "traced-trace")),
    "sampled": lambda: run_patterns(
        "sampled",
        trace(environment(), WORK / "sampled-trace", sample=0, sample_by="key", always=["k1", "k3"], mask=["pin"]),
    ),
    "savepoints": savepoints,
    "failover": failover,
    "live": live,
    "dead": dead_destination,
    "refusals": refusals,
}

for scenario in sys.argv[2:]:
    started = time.monotonic()
    SCENARIOS[scenario]()
    print(f"{scenario}: {time.monotonic() - started:.1f} s", file=sys.stderr)
