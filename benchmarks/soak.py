"""Memory of each service over time, at full load, while client ids, addresses and run ids churn (Linux only).

Audit events are sent as fast as the forwarder takes them. Growth compares the median of the last quarter of the run
with that of the second, as the first is spent filling caches. Pages of files are left out, as the kernel may drop them.
"""

import argparse
import json
import statistics
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from kafka_lineage.clock import now
from kafka_lineage.times import format_time
from testbed.audit_load import Load, send_all
from testbed.brokers import new_broker
from testbed.pipeline import Pipeline, flows

ROLES = ("forwarder", "aggregator", "api", "spline")
CHUNK = 20_000
AHEAD_LIMIT = 200_000
JOBS = 50
# The Spline bridge keeps a row for each run, and some 70,000 fill RocksDB's buffers. That must happen in the warm-up.
RUNS_A_SECOND = 200
QUESTION_SECONDS = 10
# The audit topic would otherwise take gigabytes. This is far more than the sender is ever ahead.
SMALL_LOGS = {"log.retention.bytes": 2**27, "log.segment.bytes": 2**25, "log.retention.check.interval.ms": 10_000}


def run_events(number: int) -> Iterator[bytes]:
    job, run = number % JOBS, {"runId": str(uuid.uuid4())}
    inputs, outputs = ([{"namespace": "postgres://db:5432", "name": f"dw.public.t{job + n}"}] for n in (0, 1))
    for stage in ("START", "COMPLETE"):
        event = {"eventType": stage, "eventTime": format_time(now()), "run": run, "inputs": inputs, "outputs": outputs}
        yield json.dumps(event | {"job": {"namespace": "etl", "name": f"etl{job}"}}).encode()


def records_in(pipeline: Pipeline, topic: str) -> int:
    return sum(pipeline.inspector.ends(pipeline.inspector.partitions([topic])).values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--quick", dest="minutes", action="store_const", const=1, help="one minute")
    seconds = 60 * parser.parse_args().minutes
    load, sent, runs = Load(500, churn=200_000), 0, 0
    with (
        tempfile.TemporaryDirectory() as name,
        new_broker(Path(name) / "broker", properties=SMALL_LOGS) as broker,
        Pipeline(broker, Path(name), fold_interval="10s", session_timeout="10s") as pipeline,
    ):
        broker.create_topics(pipeline.settings.spline_topic)
        forwarder, _, api, _ = services = [pipeline.start(role) for role in ROLES]
        pipeline.wait(lambda: all(each.passes() for each in services))
        samples: list[list[list[float]]] = [[] for _ in range(4)]
        started = asked = time.monotonic()
        while (elapsed := time.monotonic() - started) < seconds:
            assert all(each.running for each in services), pipeline.logs()
            samples[int(4 * elapsed / seconds)].append([each.memory("RssAnon") for each in services])
            if time.monotonic() - asked > QUESTION_SECONDS:
                asked = time.monotonic()
                api.get("/api/v1/graph").raise_for_status()
            while runs < RUNS_A_SECOND * elapsed:
                for event in run_events(runs := runs + 1):
                    pipeline.producer.produce(pipeline.settings.openlineage_topic, event)
            if sent - forwarder.metric("lineage_records_read_total") > AHEAD_LIMIT:
                time.sleep(0.2)
                continue
            send_all(pipeline.producer, pipeline.audit_topic, load.events(CHUNK, per_second=10**5), 3)
            sent += CHUNK
        shares = [each.cpu_seconds() / seconds for each in services]
        pipeline.producer.flush()
        pipeline.wait(lambda: flows(pipeline.stored()) == load.truth, explain=lambda: "the counts differ", pause=5)
        # A plan and an event for each run.
        pipeline.wait(lambda: records_in(pipeline, pipeline.settings.spline_topic) == 2 * runs)
    print(f"{sent:,} audit events in {seconds:.0f} s, all counted, and {runs:,} OpenLineage runs, all passed on.\n")
    print("| Service | Of a core | First quarter | Second | Third | Last | Growth |\n|---|--:|--:|--:|--:|--:|--:|")
    for number, role in enumerate(ROLES):
        medians = [statistics.median(sample[number] for sample in quarter) for quarter in samples]
        figures = " | ".join(f"{median:.0f} MB" for median in medians)
        print(f"| {role} | {shares[number]:.0%} | {figures} | {medians[3] / medians[1] - 1:+.1%} |")


if __name__ == "__main__":
    main()
