"""`python -m tests.compatibility.make_stored` writes `stored/`. Run it only on the release that is being pinned."""

import base64
import contextlib
import gzip
import json
import sqlite3
import tarfile
import tempfile
from pathlib import Path

from confluent_kafka import OFFSET_BEGINNING, TopicPartition
from confluent_kafka.admin import ConfigResource

from testbed.brokers import new_broker
from tests.compatibility import cluster, stored
from tests.compatibility.product import HERE, ROOT, Service, run, wait
from tests.support.rest import RestServer

CLUSTER = "bench-7Kq2xVfTQ0aZr4mN1w"
SOURCES = HERE / "sources"
TRACES, TRACE_TOPIC = ROOT / "examples/flink/trace", "data-lineage-flink-traces"
DEFINITIONS = ["sources/pipeline.sql", "sources/schemas.jsonl"]


def _trace():
    return b"".join(path.read_bytes() for path in sorted(TRACES.rglob("*.jsonl")))


def _pack(name, folder):
    def plain(member):
        return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)

    with tarfile.open(stored.STORED / name, "w:xz") as archive:
        for path in sorted(folder.iterdir()):
            archive.add(path, path.name, filter=plain)


def _run(*arguments):
    status, out, error = run(*arguments)
    assert status == 0, error
    return out


def _post(server):
    for line in (SOURCES / "openlineage.jsonl").read_text().splitlines():
        server.http.post("/api/v1/lineage", json=json.loads(line)).raise_for_status()
    labels = {"owner": "finance", "tags": ["audited"], "description": "One record for each invoice."}
    node = f"/api/v1/nodes/topic:invoices@{CLUSTER}"
    wait(lambda: server.http.put(f"{node}/labels", json=labels).is_success, lambda: server.http.get(node).text, 15)


def files():
    (stored.STORED / "export.jsonl.gz").write_bytes(gzip.compress(_run("export", "--demo").encode(), mtime=0))
    (stored.STORED / "trace.jsonl.gz").write_bytes(gzip.compress(_trace(), mtime=0))


def data_folder(folder):
    data = folder / "data"
    _run("import", "sources/audit.jsonl", "sources/connectors.json", *DEFINITIONS, "--data-dir", data)
    traces = {"LINEAGE_TRACE_FOLDER": TRACES, **stored.KEEP_TRACES}
    with Service(folder, "serve", "--data-dir", data, ahead=stored.ahead(0), **traces) as server:
        _post(server.ready())
        wait(lambda: any("flink" in name for name in stored.facts(server)), server.log)
    # The index names the files that it has read.
    with contextlib.closing(sqlite3.connect(data / "traces.sqlite", isolation_level=None)) as index:
        index.execute("UPDATE positions SET origin = replace(origin, ?, '/traces')", [str(TRACES)])
        index.execute("VACUUM")
    _pack("data-folder.tar.xz", data)


def whole_cluster(folder):
    connectors, ahead = json.loads((SOURCES / "connectors.json").read_text()), stored.ahead(0)

    def connect(path, _):
        if path.startswith("/connectors?"):
            return connectors
        return {"version": "4.0.0", "kafka_cluster_id": CLUSTER} if path == "/" else (404, {})

    with new_broker(folder / "broker") as broker, RestServer(connect) as rest:

        def start(role, **variables):
            return cluster.service(broker, folder, role, ahead, LINEAGE_PARTITIONS=2, **variables)

        broker.create_topics(cluster.AUDIT, partitions=2)
        broker.create_topics(TRACE_TOPIC)
        cluster.send(broker, cluster.AUDIT, [*cluster.EVENTS, b"not an event"], 2)
        cluster.send(broker, TRACE_TOPIC, _trace().splitlines()[:60])
        with start("forwarder") as forwarder:
            forwarder.ready()
            with start("aggregator") as aggregator:
                aggregator.ready()
                _run("import", *DEFINITIONS, "--bootstrap-server", broker.bootstrap)
                with start("api", LINEAGE_CONNECT=rest.url) as api:
                    _post(api.ready())
                    wait(lambda: {"connector", "topic"} <= {f["key"][-1] for f in stored.facts(api).values()}, api.log)
                cluster.settle(broker, ["forwarder", "openlineage", "aggregator"], aggregator.log)
            cluster.send_events(broker, 30)
            cluster.settle(broker, ["forwarder"], forwarder.log)
        cluster.send_events(broker, 31)
        cluster.DUMP.write_bytes(gzip.compress(json.dumps(_dump(broker)).encode(), mtime=0))

    # RocksDB's diagnostic logs hold no state, and name the machine that wrote them.
    seal = folder / "data/aggregator/0.json"
    described = json.loads(seal.read_text())
    for name in [name for name in described["files"] if Path(name).name.startswith("LOG")]:
        (seal.with_suffix("") / name).unlink()
        del described["files"][name]
    seal.write_text(json.dumps(described, sort_keys=True))
    _pack("rocksdb.tar.xz", folder / "data")


def _dump(broker):
    def text(data):
        return None if data is None else base64.b64encode(data).decode()

    admin, topics = broker.admin(), {}
    for name, topic in sorted(admin.list_topics(timeout=30).topics.items()):
        if name.startswith("__"):
            continue
        [config] = admin.describe_configs([ConfigResource("topic", name)]).values()
        places, records = [TopicPartition(name, number, OFFSET_BEGINNING) for number in topic.partitions], []
        with cluster.reader(broker) as consumer:
            total = sum(consumer.get_watermark_offsets(place, 30)[1] for place in places)
            consumer.assign(places)
            messages = consumer.consume(total, 30) if total else []
            assert len(messages) == total
            for each in messages:
                headers = [[header, text(value)] for header, value in each.headers() or ()]
                records.append([each.partition(), each.offset(), text(each.key()), text(each.value()), headers])
        topics[name] = {
            "id": cluster.topic_ids(broker, [name])[name],
            "partitions": len(places),
            # Source 1 is a setting of the topic's own.
            "config": {key: entry.value for key, entry in config.result(30).items() if entry.source == 1},
            "records": sorted(records, key=lambda record: record[:2]),
        }
    return {"topics": topics, "groups": cluster.committed(broker)}


if __name__ == "__main__":
    files()
    for make in (data_folder, whole_cluster):
        with tempfile.TemporaryDirectory() as scratch:
            make(Path(scratch))
