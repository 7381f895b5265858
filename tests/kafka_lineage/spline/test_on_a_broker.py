"""The official client, the API, the aggregator and the bridge, as processes on a real broker."""

import json
import uuid
from datetime import UTC, datetime

import pytest
from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import error_message_run
from openlineage.client.transport.http import HttpCompression, HttpConfig, HttpTransport
from openlineage.client.transport.kafka import KafkaConfig, KafkaTransport

from kafka_lineage.kafka.backlog import Backlog
from testbed.openlineage import POSTGRES, named_edges
from testbed.pipeline import Pipeline
from tests.support.spline import check_as_the_server_does, flow_of
from tests.support.traces import checkout_trace

pytestmark = pytest.mark.broker


def emit(client, job, run, state, reads=None, writes=None, facets=None):
    client.emit(
        RunEvent(
            eventType=state,
            eventTime=datetime.now(UTC).isoformat(),
            run=Run(runId=run, facets=facets or {}),
            job=Job("batch", job),
            inputs=[InputDataset("kafka://b1:9092", reads)] if reads else [],
            outputs=[OutputDataset(POSTGRES, f"shop.public.{writes}")] if writes else [],
        )
    )


def records(pipeline, topic):
    ends = pipeline.inspector.ends(pipeline.inspector.partitions([topic]))
    return [
        message for (_, partition), end in ends.items() for message in pipeline.inspector.read(topic, partition, 0, end)
    ]


def told_to_spline(pipeline):
    """By run: its flow, and whether it failed. Fails if an event comes before its plan."""
    plans, runs = {}, {}
    for message in records(pipeline, pipeline.settings.spline_topic):
        body, kind = json.loads(message.value()), dict(message.headers())["__TypeId__"]
        if kind == b"ExecutionPlan":
            check_as_the_server_does(body)
            plans[message.partition(), message.key(), body["id"]] = body
        else:
            plan = plans[message.partition(), message.key(), body["planId"]]
            assert (kind, body["durationNs"] > 0) == (b"ExecutionEvent", True)
            runs[body["extra"]["runId"]] = (*flow_of(plan), "error" in body)
    return runs


def has_committed(pipeline, group, topic):
    backlog = Backlog(pipeline.inspector, group, [topic])
    backlog.measure()
    return backlog.records == 0


@pytest.mark.long
def test_no_run_is_lost_when_every_service_is_killed_in_the_middle(broker, tmp_path):
    own = f"spline-{uuid.uuid4().hex[:6]}"
    names = {"spline_topic": f"{own}-out", "spline_application_id": own, "trace_topic": f"{own}-traces"}
    with Pipeline(broker, tmp_path, **names) as pipeline:
        source = pipeline.settings.openlineage_topic
        services = api, _, bridge = [pipeline.start(role) for role in ("api", "aggregator", "spline")]
        pipeline.wait(lambda: api.passes() and bridge.passes())
        address = f"http://127.0.0.1:{api.port}"
        http = OpenLineageClient(transport=HttpTransport(HttpConfig(url=address, compression=HttpCompression.GZIP)))
        kafka = OpenLineageClient(transport=KafkaTransport(KafkaConfig(config=broker.admin_config(), topic=source)))

        # The two runs of `direct` share a key on the topic, and `mixed` starts by one way and ends by the other.
        jobs = [("posted", http, http), ("direct", kafka, kafka), ("direct", kafka, kafka), ("mixed", kafka, http)]
        runs = [str(uuid.uuid4()) for _ in jobs]
        pipeline.producer.produce(source, b"{not JSON")
        assert pipeline.producer.flush(60) == 0
        for number, (job, client, _) in enumerate(jobs):
            emit(client, job, runs[number], RunState.START, f"in{number}", f"out{number}")
        # Once the starts are committed they are never read again, so only the table can still know their datasets.
        pipeline.wait(
            lambda: has_committed(pipeline, own, source) and has_committed(pipeline, f"{own}-runs", f"{own}-runs")
        )
        emit(http, "posted", runs[0], RunState.COMPLETE)
        for service in services:
            service.kill()
        failure = {"errorMessage": error_message_run.ErrorMessageRunFacet("password=CANARY is wrong", "python")}
        emit(kafka, "direct", runs[1], RunState.COMPLETE)
        emit(kafka, "direct", runs[2], RunState.FAIL, facets=failure)
        for service in services:
            service.start()
        pipeline.wait(api.passes)
        emit(http, "mixed", runs[3], RunState.COMPLETE)

        expected = {
            run: ([f"kafka:in{number}"], f"jdbc:postgresql://db:5432/shop:public.out{number}", number == 2)
            for number, run in enumerate(runs)
        }
        pipeline.wait(lambda: told_to_spline(pipeline) == expected, explain=lambda: told_to_spline(pipeline))

        def states():
            graph = api.get("/api/v1/graph").json()
            found = {node["name"]: node["status"] for node in graph["nodes"] if node["type"] == "job"}
            return {edge for edge in named_edges(graph) if found.keys() & set(edge)}, found

        edges = {edge for n, (job, *_) in enumerate(jobs) for edge in ((f"in{n}", job), (job, f"shop.public.out{n}"))}
        pipeline.wait(
            lambda: states() == (edges, {"posted": "COMPLETE", "direct": "FAIL", "mixed": "COMPLETE"}), explain=states
        )
        assert runs[0].encode() in {message.key() for message in records(pipeline, source)}
        ours = [f"{own}-out", f"{own}-runs", f"{own}-runs-facts-changelog", pipeline.settings.facts_topic]
        assert not any(b"CANARY" in message.value() for topic in ours for message in records(pipeline, topic))

        # The same API also follows a trace topic that is made only now.
        broker.create_topics(names["trace_topic"], partitions=2)
        for line in checkout_trace(int(datetime.now(UTC).timestamp() * 1000)):
            pipeline.producer.produce(names["trace_topic"], json.dumps(line).encode() + b"\n")
        assert pipeline.producer.flush(60) == 0
        pipeline.wait(
            lambda: len(api.get("/api/v1/flink/records", job="checkout", kind="source").json().get("events", ())) == 3
        )
