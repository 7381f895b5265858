"""`overhead.py FOLDER JOB,MODE,RECORDS...` runs each, and adds a line to FOLDER/results.jsonl."""

import json
import shutil
import sys
import time
from pathlib import Path

from pyflink.common import Configuration, Time, Types, WatermarkStrategy
from pyflink.common.watermark_strategy import TimestampAssigner
from pyflink.datastream import StreamExecutionEnvironment
from pyflink.datastream.connectors import Sink
from pyflink.datastream.connectors.number_seq import NumberSequenceSource
from pyflink.datastream.functions import KeyedProcessFunction, MapFunction
from pyflink.datastream.state import ValueStateDescriptor
from pyflink.datastream.window import TumblingEventTimeWindows
from pyflink.java_gateway import get_gateway

from flink_trace import trace

WORK = Path(sys.argv[1])
KEYS = 200


class Stopwatch(MapFunction):
    """Notes the clocks at the first record that it sees, or at the last."""

    def __init__(self, function, end):
        self.function, self.end, self.clocks = function, end, None

    def map(self, value):
        if self.end == "last" or not self.clocks:
            self.clocks = time.time(), time.process_time()
        return self.function(value)

    def close(self):
        (WORK / self.end).write_text(json.dumps(self.clocks))


class Total(KeyedProcessFunction):
    def open(self, runtime_context):
        self.total = runtime_context.get_state(ValueStateDescriptor("total", Types.LONG()))

    def process_element(self, value, ctx):
        total = (self.total.value() or 0) + value["amount"]
        self.total.update(total)
        yield value | {"total": total}


class Number(TimestampAssigner):
    def extract_timestamp(self, value, record_timestamp):
        return value["id"]


def payment(number):
    return {"id": number, "card": f"card-{number % KEYS}", "amount": number % 97}


def stateless(payments):
    return payments.filter(lambda payment: payment["amount"] > 9)


def stateful(payments):
    timed = payments.assign_timestamps_and_watermarks(
        WatermarkStrategy.for_monotonous_timestamps().with_timestamp_assigner(Number())
    )
    totals = timed.key_by(lambda payment: payment["card"], Types.STRING()).process(Total())
    windows = totals.key_by(lambda payment: payment["card"], Types.STRING())
    return windows.window(TumblingEventTimeWindows.of(Time.seconds(5))).reduce(lambda _, newer: newer)


def measure(job, mode, records):
    config = Configuration().set_string("parallelism.default", "1").set_string("python.executable", sys.executable)
    for host in ("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host"):
        config.set_string(host, "127.0.0.1")
    env, traces = StreamExecutionEnvironment.get_execution_environment(config), WORK / "trace"
    if mode in ("sampled", "full"):
        env = trace(env, traces, sample=0.01 if mode == "sampled" else 1, sample_by=lambda number: number % KEYS)
    numbers = env.from_source(NumberSequenceSource(1, records), WatermarkStrategy.no_watermarks(), "n", Types.LONG())
    results = {"stateless": stateless, "stateful": stateful}[job](numbers.map(Stopwatch(payment, "first")))
    discarding = get_gateway().jvm.org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink()
    results.map(Stopwatch(json.dumps, "last"), Types.STRING()).sink_to(Sink(discarding))
    env.execute(job)

    first, last = (json.loads((WORK / end).read_text()) for end in ("first", "last"))
    lines = [line for file in traces.glob("*/*") for line in file.read_bytes().splitlines()]
    shutil.rmtree(traces, ignore_errors=True)
    lost = sum(json.loads(line)["count"] for line in lines if b'"kind":"lost"' in line)
    result = {"job": job, "mode": mode, "records": records, "bytes": sum(map(len, lines)), "lost": lost}
    return result | {"wall": last[0] - first[0], "cpu": last[1] - first[1]}


for wanted in sys.argv[2:]:
    job_name, job_mode, count = wanted.split(",")
    with (WORK / "results.jsonl").open("a") as results_file:
        print(json.dumps(measure(job_name, job_mode, int(count))), file=results_file)
