"""How soon a new client's first request reaches the API, and how soon each service is back after a kill."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.audit_load import Load, event, send_all
from tests.support.brokers import new_broker
from tests.support.pipeline import Pipeline, Service, flows


def first_sighting(pipeline: Pipeline, api: Service, number: int) -> float:
    """From the audit event being produced until `impact` lists the client."""

    def is_listed() -> bool:
        reply = api.get("/api/v1/impact", node=f"topic:fresh-{number}")
        return reply.status_code == 200 and bool(reply.json()["affected"])

    started = time.monotonic()
    pipeline.send([event(f"User:fresh{number}", f"fresh{number}", "FetchConsumer", f"fresh-{number}")])
    pipeline.wait(is_listed, pause=0.02)
    return time.monotonic() - started


def fill(pipeline: Pipeline, applications: int) -> int:
    load = Load(applications, skewed=False, seed=applications)
    before = flows(pipeline.stored())
    send_all(pipeline.producer, pipeline.audit_topic, load.events(12 * applications), pipeline.audit_partitions)
    pipeline.producer.flush()
    pipeline.wait(lambda: flows(pipeline.stored()) == before + load.truth, pause=2)
    return len(pipeline.stored())


def comeback(pipeline: Pipeline, service: Service) -> float:
    service.kill()
    started = time.monotonic()
    service.start()
    pipeline.wait(service.passes, pause=0.1)
    return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the smaller estate")
    sizes = [1500] if parser.parse_args().quick else [1500, 15_000]
    with (
        tempfile.TemporaryDirectory() as name,
        new_broker(Path(name) / "broker") as broker,
        Pipeline(broker, Path(name), fold_interval="10s", session_timeout="10s") as pipeline,
    ):
        _, aggregator, api = services = [pipeline.start(role) for role in ("forwarder", "aggregator", "api")]
        pipeline.wait(lambda: all(each.passes() for each in services))
        print("| Facts | First sighting, median | Slowest | API ready after a kill | Aggregator ready after a kill |")
        print("|---:|---:|---:|---:|---:|")
        for step, applications in enumerate([10, *sizes]):
            facts = fill(pipeline, applications)
            first_sighting(pipeline, api, 100 * step)
            times = [first_sighting(pipeline, api, 100 * step + number) for number in range(1, 11)]
            figures = [statistics.median(times), max(times), comeback(pipeline, api), comeback(pipeline, aggregator)]
            print(f"| {facts:,} | {' | '.join(f'{each:.2f} s' for each in figures)} |", flush=True)


if __name__ == "__main__":
    main()
