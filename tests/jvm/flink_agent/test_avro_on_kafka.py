"""A job that reads Avro from Kafka, sampled by a field's name and with another masked."""

import io
import json

import fastavro
import pytest
from confluent_kafka import Producer

from demo.flink.install import NEWEST, VERSIONS, maven_jar
from flink_trace.settings import Settings
from flink_trace.worker.sampling import Sampler
from tests.support.flink import JAVA_JOBS, Trace, read_lines

pytestmark = [pytest.mark.flink, pytest.mark.broker, pytest.mark.flink_extra]

PAYMENTS = [{"n": n, "card": f"card-{n % 40}", "pin": f"pin-{n}"} for n in range(200)]
FIELDS = [{"name": "n", "type": "int"}, {"name": "card", "type": "string"}, {"name": "pin", "type": "string"}]
JARS = {
    "flink-avro": [
        "org.apache.avro:avro:1.11.4",
        "org.apache.commons:commons-compress:1.26.0",
        *(f"com.fasterxml.jackson.core:jackson-{part}:2.14.3" for part in ("core", "databind", "annotations")),
    ],
    "flink-sql-avro": [],
}
"""What each of Flink's Avro jars needs beside it. The one for SQL holds Avro itself, under another package."""


@pytest.fixture(scope="module")
def servers(start_module_broker, flink_series):
    if flink_series != NEWEST:
        pytest.skip("the jars are those of the newest Flink")
    broker = start_module_broker()
    broker.create_topics("payments")
    producer = Producer(broker.client_config())
    for payment in PAYMENTS:
        encoded = io.BytesIO()
        fastavro.schemaless_writer(encoded, {"type": "record", "name": "Payment", "fields": FIELDS}, payment)
        producer.produce("payments", encoded.getvalue(), partition=0)
    assert producer.flush(30) == 0
    return broker.bootstrap


@pytest.mark.parametrize("jar", JARS)
def test_whole_keys_are_sampled_and_the_masked_field_is_nowhere(jar, servers, java_jobs, tmp_path):
    release, *connector = VERSIONS[NEWEST]
    classpath = [maven_jar(artifact) for artifact in (f"org.apache.flink:{jar}:{release}", *JARS[jar], *connector)]
    java_jobs.compile(JAVA_JOBS / "avro" / "AvroCards.java", classpath=classpath)
    java_jobs.run("AvroCards", tmp_path, servers, classpath=classpath)

    trace = Trace(read_lines(tmp_path / "avro-trace"))
    in_python = Sampler(Settings(to="unused", sample=0.3, sample_by="card"))
    chosen = {payment["n"]: payment | {"pin": "***"} for payment in PAYMENTS if in_python.chooses(payment)}
    assert 30 <= len(chosen) <= 90
    assert {source["offset"]: json.loads(source["value"]) for source in trace.find("source")} == chosen
    walked = [trace.walk_back(sink) for sink in trace.find("sink")]
    assert sorted((sorted(source["offset"] for source in sources), gaps) for sources, gaps in walked) == sorted(
        (list(range(n % 40, n + 1, 40)), set()) for n in chosen
    )
    assert "pin-" not in json.dumps(trace.lines)
    assert not trace.warnings()
