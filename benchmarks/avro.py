"""What the forwarder would pay, in CPU time, if fastavro wrote its records.

Two forwarders read the same audit topic in turns, one at a time. They differ only in who writes Avro.
"""

import argparse
import sys
import tempfile
from io import BytesIO
from pathlib import Path
from statistics import median

from fastavro import parse_schema, schemaless_writer

from benchmarks.throughput import WARM_UP, Contender
from kafka_lineage.cli.main import main as command
from kafka_lineage.kafka.records import avro, schemas
from kafka_lineage.kafka.topics import client_name
from testbed.audit_load import Load, send_all
from testbed.brokers import new_broker
from testbed.pipeline import Pipeline

TURNS = 2
FACT, FETCH, PRODUCE = map(parse_schema, (schemas.FACT, schemas.FETCH, schemas.PRODUCE))


def written(header, schema, record):
    buffer = BytesIO()
    schemaless_writer(buffer, schema, record)
    return header + buffer.getvalue()


def fact_record(header, fact=b"", delta=b""):
    return written(header, FACT, {"version": schemas.FORMAT_VERSION, "fact": fact.decode(), "sighting": delta})


def request_record(header, texts, leave_group, requests, delta):
    identity, method, topic, user, operation, client_id = texts
    record = {
        "id": identity,
        "methodName": method,
        "topic": topic,
        "user": user,
        "operation": operation,
        "client_id": client_id,
        "leaveGroup": leave_group,
        "version": schemas.FORMAT_VERSION,
        "requests": requests,
        "sighting": delta,
    }
    return written(header, PRODUCE if leave_group is None else FETCH, record)


def measure(broker, folder, load, events):
    """The CPU seconds of each turn: with our writer, and with fastavro."""
    slow = {"stall_timeout": "1h", "session_timeout": "15m"}
    with Pipeline(broker, folder, partitions=4, fold_interval="10s", **slow) as pipeline:
        contenders = []
        for number, module in enumerate(("kafka_lineage", "benchmarks.avro")):
            own = {"application_id": f"{pipeline.settings.application_id}-{number}"}
            process = pipeline.start("forwarder", program=("-m", module), **own).process
            group = client_name(pipeline.settings_with(**own), "forwarder")
            contenders.append(Contender(pipeline, process, group, [pipeline.audit_topic]))
        turns = []
        for count in (WARM_UP, *[events] * TURNS):
            send_all(pipeline.producer, pipeline.audit_topic, load.events(count), pipeline.audit_partitions)
            pipeline.producer.flush()
            turns.append([contender.catch_up().cpu_seconds for contender in contenders])
        return turns[1:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a fifth of the events")
    share = 5 if parser.parse_args().quick else 1
    repetitive, varied = 1_000_000 // share, 200_000 // share
    traffic = {"Repetitive": (Load(500), repetitive), "Little repeats": (Load(varied // 4, skewed=False), varied)}
    with tempfile.TemporaryDirectory() as name, new_broker(Path(name) / "broker") as broker:
        print("| Traffic | Events a turn | CPU seconds, ours | With fastavro | Ratio in each turn |")
        print("|---|--:|--:|--:|---|")
        for kind, (load, events) in traffic.items():
            turns = measure(broker, Path(name) / kind, load, events)
            ours, theirs = map(median, zip(*turns, strict=True))
            ratios = ", ".join(f"{second / first:.2f}" for first, second in turns)
            print(f"| {kind} | {events:,} | {ours:.2f} | {theirs:.2f} | {ratios} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["forwarder"]:
        avro.fact_record, avro.request_record = fact_record, request_record
        command()
    else:
        main()
