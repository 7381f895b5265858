"""Records per CPU-second and peak memory of each consumer, over one audit topic on a real broker (Linux only).

The same processes take every run, and are frozen while the topic is filled. Then each runs until its group has
committed every offset: side by side, so that a noisy machine slows them alike, but the aggregator after the forwarder.
Each kind of traffic comes twice at full size, and only the second run counts, as a JVM needs hundreds of thousands of
events to reach its speed. It fails unless the stored request counts equal those generated.
"""

import argparse
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from demo.local import java
from demo.local.broker import Broker
from kafka_lineage.facts import FactSet
from kafka_lineage.kafka.backlog import Backlog
from kafka_lineage.kafka.topics import changelog_topic, client_name, fact_topics
from testbed.audit_load import Flow, Load, send_all
from testbed.brokers import new_broker
from testbed.pipeline import Pipeline, cpu_seconds, flows, memory

BASELINE = "Kafka Streams forwarder"


class Cost(NamedTuple):
    records: int
    """Those of its own input: audit events, or for the aggregator what the forwarder made of them."""
    cpu_seconds: float
    peak_memory: float

    @property
    def rate(self) -> float:
        return self.records / self.cpu_seconds


class Contender:
    def __init__(self, pipeline: Pipeline, process: subprocess.Popen[bytes], group: str, topics: Sequence[str]) -> None:
        self.process = process
        self._pipeline = pipeline
        self._backlog = Backlog(pipeline.inspector, group, topics)

    def catch_up(self) -> Cost:
        """Let it run until its group has committed every offset, then freeze it."""
        self._backlog.measure()
        records, before = self._backlog.records, cpu_seconds(self.process.pid)
        self.process.send_signal(signal.SIGCONT)
        self._pipeline.wait(self._is_done, timeout=900)
        self.process.send_signal(signal.SIGSTOP)
        return Cost(records, cpu_seconds(self.process.pid) - before, memory(self.process.pid, "VmHWM"))

    def _is_done(self) -> bool:
        assert self.process.poll() is None, f"{self.process.args} ended early\n{self._logs()}"
        self._backlog.measure()
        return not self._backlog.records

    def _logs(self) -> str:
        return self._pipeline.logs() + (self._pipeline.folder / "peers.log").read_text()[-2500:]


def start_contenders(pipeline: Pipeline, stack: ExitStack) -> dict[str, Contender]:
    settings, audit, broker = pipeline.settings, pipeline.audit_topic, pipeline.broker
    outputs = [f"{audit}-{name}" for name in ("fetch", "produce", "other")]
    broker.create_topics(*outputs, partitions=settings.partitions)
    bare = [sys.executable, "-m", "benchmarks.bare_consumer", broker.bootstrap, f"{audit}-bare", audit]
    streams = java.java_command(
        "io.kafkalineage.baseline.StreamsForwarder",
        *(broker.bootstrap, f"{audit}-streams", audit, *outputs),
        classpath=[java.jar("baseline"), java.build("baseline") / "libs/*"],
        heap="1g",
        options=[f"-Djava.io.tmpdir={pipeline.folder}"],
    )
    contenders, log = {}, stack.enter_context((pipeline.folder / "peers.log").open("wb"))
    for name, group, command in (("Bare confluent-kafka consumer", "bare", bare), (BASELINE, "streams", streams)):
        process = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
        stack.callback(process.kill)
        contenders[name] = Contender(pipeline, process, f"{audit}-{group}", [audit])
    for role, topics in (("forwarder", [audit]), ("aggregator", fact_topics(settings))):
        process = pipeline.start(role).process
        contenders[f"Our {role}"] = Contender(pipeline, process, client_name(settings, role), topics)
    return contenders


def follow(pipeline: Pipeline) -> tuple[FactSet, float]:
    """The stored facts, and how many changelog records the API's own code reads and merges in a CPU-second."""
    partitions = pipeline.inspector.partitions([changelog_topic(pipeline.settings)])
    records, began = sum(pipeline.inspector.ends(partitions).values()), time.process_time()
    return pipeline.stored(), records / (time.process_time() - began)


def run(pipeline: Pipeline, contenders: dict[str, Contender], load: Load, events: int) -> dict[str, Cost]:
    send_all(pipeline.producer, pipeline.audit_topic, load.events(events), pipeline.audit_partitions)
    pipeline.producer.flush()
    with ThreadPoolExecutor() as threads:
        peers = {name: threads.submit(contenders[name].catch_up) for name in contenders if not name.startswith("Our")}
        ours = {name: contenders[name].catch_up() for name in contenders if name not in peers}
    return {name: cost.result() for name, cost in peers.items()} | ours


def report(traffic: str, costs: dict[str, Cost]) -> None:
    for who, cost in costs.items():
        figures = f"{round(cost.rate, -2):,.0f} | {cost.rate / costs[BASELINE].rate:.2f} | {cost.peak_memory:.0f} MB"
        print(f"| {traffic} | {who} | {cost.records:,} | {figures} |", flush=True)


def measure(broker: Broker, folder: Path, repetitive: int) -> None:
    long_timeouts = {"stall_timeout": "1h", "session_timeout": "15m"}
    varied = repetitive // 5
    applications = varied // 4
    truth: Counter[Flow] = Counter()
    with Pipeline(broker, folder, partitions=4, fold_interval="10s", **long_timeouts) as pipeline, ExitStack() as stack:
        contenders = start_contenders(pipeline, stack)
        # The first run also sees them start, before any is frozen.
        for is_warm in (False, True):
            # Applications of its own for each run, so that nobody has met its flows before.
            load = Load(500, first=500 * is_warm)
            costs = run(pipeline, contenders, load, repetitive)
            truth += load.truth
        report(f"Repeats, {len(load.truth):,} flows", costs)
        for is_warm in (False, True):
            load = Load(applications, skewed=False, first=1000 + applications * is_warm)
            costs = run(pipeline, contenders, load, varied)
            truth += load.truth
        report(f"Little repeats, {len(load.truth):,} flows", costs)
        stored, followed = follow(pipeline)
    if flows(stored) != truth:
        raise SystemExit("The stored request counts differ from those generated")
    print(f"\nAn API follows {round(followed, -2):,.0f} changelog records for each CPU-second.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a fifth of the events, which leaves the JVM colder")
    parser.add_argument("--events", type=int, default=1_000_000, help="in a run of repeats; the other has a fifth")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, new_broker(Path(name) / "broker") as broker:
        print("| Traffic | Consumer | Records read | For each CPU-second | Against Streams | Peak memory so far |")
        print("|---|---|--:|--:|--:|--:|")
        measure(broker, Path(name) / "pipeline", options.events // (5 if options.quick else 1))


if __name__ == "__main__":
    main()
