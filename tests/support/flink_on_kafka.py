"""Runs the SQL shapes from Kafka to Kafka, and follows each message that came out to the messages that went in."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, Producer, TopicPartition

from demo.flink.install import VERSIONS, maven_jar
from tests.support import flink_sql
from tests.support.flink import Trace, read_lines
from tests.support.flink_sql import KEYS, ORDERS, PAYMENTS, RATES, SHAPES

SINKS = ("appended", "changes", "upserts")
NOT_JSON = b"a bad record"
RUNS = {
    "traced": {},
    "sampled": {
        "flink-trace.sample": "0",
        "flink-trace.sample-by": "k",
        "flink-trace.always": "k1,k3",
        "flink-trace.mask": "pin",
    },
    "otherwise": {
        "state.backend.type": "rocksdb",
        "pipeline.object-reuse": "true",
        "parallelism.default": "2",
        "table.optimizer.agg-phase-strategy": "ONE_PHASE",
        "execution.checkpointing.interval": "300 ms",
    },
    "untraced": {},
}


@dataclass
class Result:
    """One message that a job wrote."""

    position: tuple
    adds: bool
    row: dict


class SqlOnKafka:
    """A broker with the inputs, and the jobs that have run on it."""

    def __init__(self, broker, java_jobs, series, folder):
        self.broker, self._java_jobs, self.folder = broker, java_jobs, folder
        self._jars = [maven_jar(artifact).as_uri() for artifact in VERSIONS[series][1:]]
        self.numbers = {}
        broker.create_topics("in.orders", "in.payments", "in.rates", partitions=2)
        producer = Producer(broker.client_config())
        for topic, rows in {"in.orders": ORDERS, "in.payments": PAYMENTS, "in.rates": RATES}.items():
            for row in rows:

                def note(_, message, number=row["n"]):
                    self.numbers[message.topic(), message.partition(), message.offset()] = number

                key, partition = json.dumps({"k": row["k"]}), KEYS.index(row["k"]) % 2
                producer.produce(topic, json.dumps(row), key, partition=partition, on_delivery=note)
        producer.produce("in.payments", NOT_JSON, partition=1)
        assert producer.flush(30) == 0

    def script(self, name):
        config = {
            "pipeline.name": name,
            "flink-trace.to": str(self.folder / name),
            "table.local-time-zone": "UTC",
            "table.exec.sink.require-on-conflict": "false",
            "taskmanager.memory.managed.size": "256m",
            "taskmanager.memory.network.max": "256m",
            "taskmanager.memory.network.min": "256m",
            "restart-strategy.type": "none",
        }
        job = {"config": config | RUNS[name], "jars": self._jars, "inserts": flink_sql.inserts(SHAPES)}
        path = self.folder / f"{name}.json"
        path.write_text(json.dumps(job | {"tables": flink_sql.tables(self.broker.bootstrap, "in", name)}))
        return path

    def run(self, *names, **options):
        self.broker.create_topics(*(f"{name}.{sink}" for name in names for sink in SINKS), partitions=2)
        log = self._java_jobs.run("Script", *map(self.script, names), **options)
        (self.folder / f"{names[0]}.log").write_text(log)
        return [Run(self, name) for name in names]


class Run:
    """What one run wrote to Kafka, and its trace."""

    def __init__(self, jobs, name):
        self._numbers = jobs.numbers
        self.folder = jobs.folder / name
        self.trace = Trace(read_lines(self.folder) if self.folder.exists() else [])
        self.sinks = {position(event): event for event in self.trace.find("sink")}
        self.results = defaultdict(list)
        for message in read_all(jobs.broker, [f"{name}.{sink}" for sink in SINKS]):
            value = json.loads(message.value() or "null")
            row = (value["after"] or value["before"]) if value and "op" in value else value or json.loads(message.key())
            adds = bool(value) and value.get("op") != "d"
            place = (message.topic(), message.partition(), message.offset())
            self.results[row["shape"]].append(Result(place, adds, row))

    def inputs(self, result, likely=False):
        sources, gaps = self.trace.walk_back(self.sinks[result.position], likely)
        return {self._numbers[position(source)] for source in sources}, gaps

    def check(self, shape):
        """Every message of the shape leads back to its true inputs."""
        model = SHAPES[shape]
        assert len(self.results[shape]) >= 5, shape
        for result in self.results[shape]:
            found, gaps = self.inputs(result)
            assert found, result
            assert (found >= truth(shape, result), gaps) == (True, set()), (result, found, gaps)
            # A retraction also comes of the row that caused it.
            if result.adds and model.exact:
                found, _ = self.inputs(result, model.only_likely)
                assert found == truth(shape, result), (result, found)

    def table(self, shape):
        """How changes interleave is up to the network, so runs are compared by the rows that they leave."""
        if SHAPES[shape].sink == "upserts":
            return {result.row["k"]: result.row for result in self.results[shape]}.keys()
        rows = Counter()
        for result in self.results[shape]:
            rows[tuple(result.row.values())] += 1 if result.adds else -1
        return {row: count for row, count in rows.items() if count}


def position(event):
    return event["topic"], event["partition"], event["offset"]


def truth(shape, result):
    return SHAPES[shape].truth(result.row["k"], result.row["a"], result.row["b"]) if "a" in result.row else set()


def read_all(broker, topics):
    consumer = Consumer({**broker.client_config(), "group.id": "sql-test", "enable.partition.eof": True})
    consumer.assign([TopicPartition(topic, partition, OFFSET_BEGINNING) for topic in topics for partition in (0, 1)])
    messages, ended = [], 0
    try:
        while ended < 2 * len(topics):
            message = consumer.poll(30)
            if message.error():
                assert message.error().code() == KafkaError._PARTITION_EOF
                ended += 1
            else:
                messages.append(message)
    finally:
        consumer.close()
    return messages
