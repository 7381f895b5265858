"""Events per CPU-second and peak memory of each consumer, over one filled audit topic on a real broker (Linux only).

All start, take 20,000 events to warm up, and are frozen while the topic is filled. Then each in turn runs until its
group has committed every offset. The run fails unless the stored request counts equal those that were generated.
"""

import argparse
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from demo.local import java
from demo.local.broker import Broker
from kafka_lineage.kafka.backlog import Backlog
from kafka_lineage.kafka.topics import changelog_topic, client_name, fact_topics
from testbed.audit_load import Load, send_all
from testbed.brokers import new_broker
from testbed.pipeline import Pipeline, cpu_seconds, flows, memory

BASELINE = "Kafka Streams forwarder"
WARM_UP = 20_000


class Cost(NamedTuple):
    cpu_seconds: float
    peak_memory: float


class Contender:
    def __init__(self, pipeline: Pipeline, process: subprocess.Popen[bytes], group: str, topics: Sequence[str]) -> None:
        self.process = process
        self._pipeline = pipeline
        self._backlog = Backlog(pipeline.inspector, group, topics)

    def catch_up(self) -> Cost:
        """Let it run until its group has committed every offset, then freeze it."""
        before = cpu_seconds(self.process.pid)
        self.process.send_signal(signal.SIGCONT)
        self._pipeline.wait(self._is_done, timeout=900)
        self.process.send_signal(signal.SIGSTOP)
        return Cost(cpu_seconds(self.process.pid) - before, memory(self.process.pid, "VmHWM"))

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


def following_rate(pipeline: Pipeline) -> float:
    """Changelog records for each CPU-second, read and merged by the API's own code."""
    partitions = pipeline.inspector.partitions([changelog_topic(pipeline.settings)])
    records, began = sum(pipeline.inspector.ends(partitions).values()), time.process_time()
    pipeline.stored()
    return records / (time.process_time() - began)


def measure(broker: Broker, folder: Path, load: Load, events: int) -> tuple[dict[str, Cost], float]:
    long_timeouts = {"stall_timeout": "1h", "session_timeout": "15m"}
    with Pipeline(broker, folder, partitions=4, fold_interval="10s", **long_timeouts) as pipeline, ExitStack() as stack:
        contenders = start_contenders(pipeline, stack)
        for count in (WARM_UP, events):
            send_all(pipeline.producer, pipeline.audit_topic, load.events(count), pipeline.audit_partitions)
            pipeline.producer.flush()
            costs = {name: contender.catch_up() for name, contender in contenders.items()}
        if flows(pipeline.stored()) != load.truth:
            raise SystemExit("The stored request counts differ from those generated")
        return costs, following_rate(pipeline)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a fifth of the events")
    share = 5 if parser.parse_args().quick else 1
    repetitive, varied = 1_000_000 // share, 200_000 // share
    traffic = {"Repetitive": (Load(500), repetitive), "Little repeats": (Load(varied // 4, skewed=False), varied)}
    with tempfile.TemporaryDirectory() as name, new_broker(Path(name) / "broker") as broker:
        print("| Traffic | Consumer | Events per CPU-second | Against Kafka Streams | Peak memory |")
        print("|---|---|---:|---:|---:|")
        for kind, (load, events) in traffic.items():
            costs, followed = measure(broker, Path(name) / kind, load, events)
            for who, (seconds, peak) in costs.items():
                figures = (
                    f"{round(events / seconds, -2):,.0f} | {costs[BASELINE].cpu_seconds / seconds:.2f}x | {peak:.0f} MB"
                )
                print(f"| {kind} ({events:,} events, {len(load.truth):,} flows) | {who} | {figures} |", flush=True)
    print(f"\nAn API follows {round(followed, -2):,.0f} records of the last changelog for each CPU-second.")


if __name__ == "__main__":
    main()
