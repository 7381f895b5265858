"""How soon a new client's first request reaches the API, and how soon each service is back after a kill.

The second row has the facts of the first after a hundred times the events, as a restart should not follow history.
"""

import argparse
import statistics
import tempfile
import time
from itertools import count
from pathlib import Path

from testbed.audit_load import Load, event, send_all
from testbed.brokers import new_broker
from testbed.pipeline import Pipeline, Service, flows

DELTAS = 7
_newcomers = count()


def first_delta(pipeline: Pipeline, api: Service) -> float:
    """From the audit event being produced until `impact` lists the client."""
    name, started = f"newcomer{next(_newcomers)}x", time.monotonic()
    pipeline.send([event(f"User:{name}", name, "FetchConsumer", "watched")])
    pipeline.wait(lambda: name in api.get("/api/v1/impact", node="topic:watched").text, pause=0.05)
    return time.monotonic() - started


def fill(pipeline: Pipeline, load: Load, events: int) -> int:
    """Gives the number of facts."""
    others = flows(pipeline.stored()) - load.truth
    send_all(pipeline.producer, pipeline.audit_topic, load.events(events), pipeline.audit_partitions)
    pipeline.producer.flush()
    pipeline.wait(lambda: flows(pipeline.stored()) == others + load.truth, pause=3)
    return len(pipeline.stored())


def comeback(pipeline: Pipeline, service: Service) -> float:
    service.kill()
    started = time.monotonic()
    service.start()
    pipeline.wait(service.passes, pause=0.1)
    return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the first row")
    small, large = Load(1500, skewed=False), Load(13_500, skewed=False, seed=2)
    steps = [(small, 20_000), (small, 1_980_000), (large, 180_000)][: 1 if parser.parse_args().quick else None]
    with (
        tempfile.TemporaryDirectory() as name,
        new_broker(Path(name) / "broker") as broker,
        Pipeline(broker, Path(name), fold_interval="10s", session_timeout="10s") as pipeline,
    ):
        _, aggregator, api = services = [pipeline.start(role) for role in ("forwarder", "aggregator", "api")]
        pipeline.wait(lambda: all(each.passes() for each in services))
        print("| Events | Facts | New flow, median | Slowest | API ready after a kill | Aggregator |")
        print("|--:|--:|--:|--:|--:|--:|")
        sent = 0
        for load, events in steps:
            facts, sent = fill(pipeline, load, events), sent + events
            _, *times = [first_delta(pipeline, api) for _ in range(1 + DELTAS)]
            figures = [statistics.median(times), max(times), comeback(pipeline, api), comeback(pipeline, aggregator)]
            print(f"| {sent:,} | {facts:,} | {' | '.join(f'{each:.1f} s' for each in figures)} |", flush=True)


if __name__ == "__main__":
    main()
