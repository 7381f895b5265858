"""Memory of each service over time, at full load, while client ids and addresses churn (Linux only).

Events are sent as fast as the forwarder takes them. Growth compares the median of the last quarter of the run with
that of the second, as the first is spent filling caches.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.audit_load import Load, send_all
from tests.support.brokers import new_broker
from tests.support.pipeline import Pipeline, flows

CHUNK = 20_000
AHEAD_LIMIT = 200_000
# The audit topic would otherwise take gigabytes. This is far more than the sender is ever ahead.
SMALL_LOGS = {"log.retention.bytes": 2**27, "log.segment.bytes": 2**25, "log.retention.check.interval.ms": 10_000}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--quick", dest="minutes", action="store_const", const=1, help="one minute")
    seconds = 60 * parser.parse_args().minutes
    load, sent = Load(500, churn=200_000), 0
    with (
        tempfile.TemporaryDirectory() as name,
        new_broker(Path(name) / "broker", properties=SMALL_LOGS) as broker,
        Pipeline(broker, Path(name), fold_interval="10s", session_timeout="10s") as pipeline,
    ):
        forwarder, _, api = services = [pipeline.start(role) for role in ("forwarder", "aggregator", "api")]
        pipeline.wait(lambda: all(each.passes() for each in services))
        samples: list[list[list[float]]] = [[] for _ in range(4)]
        started = asked = time.monotonic()
        while (elapsed := time.monotonic() - started) < seconds:
            assert all(each.running for each in services), pipeline.logs()
            samples[int(4 * elapsed / seconds)].append([each.memory() for each in services])
            if time.monotonic() - asked > 10:
                asked = time.monotonic()
                api.get("/api/v1/graph").raise_for_status()
            if sent - forwarder.metric("lineage_records_read_total") > AHEAD_LIMIT:
                time.sleep(0.2)
                continue
            send_all(pipeline.producer, pipeline.audit_topic, load.events(CHUNK, per_second=10**5), 3)
            sent += CHUNK
        pipeline.producer.flush()
        pipeline.wait(lambda: flows(pipeline.stored()) == load.truth, explain=lambda: "the counts differ", pause=5)
    print(f"{sent:,} events in {seconds:.0f} s, all counted.\n")
    print("| Service | First quarter | Second | Third | Last | Growth |\n|---|---:|---:|---:|---:|---:|")
    for number, service in enumerate(services):
        medians = [statistics.median(sample[number] for sample in quarter) for quarter in samples]
        figures = " | ".join(f"{median:.0f} MB" for median in medians)
        print(f"| {service.role} | {figures} | {medians[3] / medians[1] - 1:+.1%} |")


if __name__ == "__main__":
    main()
