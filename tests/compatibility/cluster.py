"""A whole cluster as release 0.1.0 left it, put back into an empty broker and served by today's code.

It was stopped with work in hand: the aggregator had not read the last records, nor the forwarder the last events.
"""

import base64
import contextlib
import gzip
import json

from confluent_kafka import Consumer, ConsumerGroupTopicPartitions, Producer, TopicCollection, TopicPartition

from tests.compatibility import stored
from tests.compatibility.product import HERE, Service, wait

AUDIT, CHANGELOG = "confluent-audit-log-events", "data-lineage-aggregator-facts-changelog"
DUMP = stored.STORED / "cluster.json.gz"
EVENTS = (HERE / "sources/audit.jsonl").read_bytes().splitlines()
"""Two requests of each flow."""
ROLES = ("forwarder", "aggregator", "api")


def load():
    return json.loads(gzip.decompress(DUMP.read_bytes()))


def service(broker, folder, role, ahead, **variables):
    return Service(
        folder,
        role,
        ahead=ahead,
        LINEAGE_BOOTSTRAP_SERVER=broker.bootstrap,
        LINEAGE_DATA_DIR=folder / ("data" if role == "aggregator" else role),
        LINEAGE_FOLD_INTERVAL="1s",
        **stored.KEEP_TRACES,
        **variables,
    )


def send(broker, topic, values, partitions=1):
    producer = Producer(broker.admin_config())
    for number, value in enumerate(values):
        producer.produce(topic, value, partition=number % partitions)
    assert producer.flush(60) == 0


def send_events(broker, minute):
    """One more request of each flow, at that minute past nine."""
    send(broker, AUDIT, [line.replace(b"T09:29:", b"T09:%d:" % minute) for line in EVENTS if b"T09:29:" in line], 2)


def topic_ids(broker, names):
    admin = broker.admin()
    found = admin.describe_topics(TopicCollection(list(names)))
    return {name: str(future.result(30).topic_id) for name, future in found.items()}


def committed(broker):
    """Each group's offsets."""
    admin, found = broker.admin(), {}
    for group in sorted(each.group_id for each in admin.list_consumer_groups().result(30).valid):
        places = admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(group)])[group].result(30)
        found[group] = sorted([tp.topic, tp.partition, tp.offset, tp.metadata] for tp in places.topic_partitions)
    return found


@contextlib.contextmanager
def reader(broker, group="unused"):
    with contextlib.closing(Consumer(broker.admin_config() | {"group.id": group, "enable.auto.commit": False})) as made:
        yield made


def settle(broker, groups, explain):
    """Waits until each group, in turn, has committed the end of its topics."""

    def has_read(group, topics):
        done = {(topic, partition): offset for topic, partition, offset, _ in committed(broker).get(group, ())}
        return all(
            done.get((topic, number), 0) == consumer.get_watermark_offsets(TopicPartition(topic, number), 30)[1]
            for topic in topics
            for number in consumer.list_topics(topic, 30).topics[topic].partitions
        )

    with reader(broker) as consumer:
        for group in groups:
            wait(lambda group=group: has_read(f"data-lineage-{group}", _READS[group]), explain)


_READS = {
    "forwarder": [AUDIT],
    "openlineage": ["open-lineage-topic"],
    "aggregator": ["data-lineage-fetch-requests", "data-lineage-produce-requests", "data-lineage-facts"],
}


def restore(broker, folder, *, rewound):
    """With the committed offsets and the RocksDB folder; or, if `rewound`, with neither, so all is read again.

    A broker picks its own topic ids. Where the old ones matter, they are replaced: in the folder's seal, in the
    offsets' metadata, or in the `id/partition` by which an event that is read again is known.
    """
    dump = load()
    for name, topic in dump["topics"].items():
        broker.create_topics(name, partitions=topic["partitions"], config=topic["config"])
    ids = {dump["topics"][name]["id"]: new for name, new in topic_ids(broker, dump["topics"]).items()}

    def renamed(data, end="/"):
        for old, new in ids.items():
            data = data.replace(f"{old}{end}".encode(), f"{new}{end}".encode())
        return data

    def decoded(text):
        return None if text is None else (renamed if rewound else bytes)(base64.b64decode(text))

    producer, placed = Producer(broker.admin_config() | {"enable.idempotence": True}), []
    for name, topic in dump["topics"].items():
        for partition, offset, key, value, headers in topic["records"]:
            producer.produce(
                name,
                decoded(value),
                decoded(key),
                partition,
                headers=[(header, decoded(text)) for header, text in headers],
                on_delivery=lambda _, message, offset=offset: placed.append(message.offset() == offset),
            )
    assert producer.flush(60) == 0
    assert all(placed)
    if rewound:
        return
    for group, places in dump["groups"].items():
        with reader(broker, group) as consumer:
            offsets = [
                TopicPartition(*place[:3], metadata=renamed((place[3] or "").encode(), end="").decode())
                for place in places
            ]
            consumer.commit(offsets=offsets, asynchronous=False)
    seal = stored.unpack("rocksdb.tar.xz", folder / "data") / "aggregator/0.json"
    seal.write_bytes(renamed(seal.read_bytes(), end=""))


class Upgraded:
    def __init__(self, broker, folder, stack):
        self.broker, self._folder, self._stack, self._ahead = broker, folder, stack, stored.ahead(20)
        self.services = {role: self._start(role) for role in ROLES[:2]}

    def _start(self, role):
        return self._stack.enter_context(service(self.broker, self._folder, role, self._ahead))

    def _logs(self):
        return "\n".join(each.log()[-3000:] for each in self.services.values())

    def api(self):
        """A new one, once all is merged, so that it holds just what the changelog does."""
        for role in ROLES[:2]:
            self.services[role].ready()
        settle(self.broker, _READS, self._logs)
        self.services["api"] = self._start("api").ready()
        return self.services["api"]

    def answers(self):
        """Less what speaks of the broker that holds the copy, or of its topics' ids."""
        api, own = self.api(), self.broker.cluster_id
        wait(
            lambda: "lineage_dead_letter_records" in api.metrics(), self._logs
        )  # It is first measured after the start.
        graph, facts = stored.graph(api), stored.facts(api)
        kept = [
            {key: value for key, value in fact.items() if key != "tallies"} | _requests(fact)
            for name, fact in facts.items()
            if own not in name and self.broker.bootstrap not in name and not _is_about_now(fact)
        ]
        return {
            "nodes": [node for node in graph["nodes"] if node["namespace"] != own],
            "edges": graph["edges"],
            "facts": kept,
            "traces": wait(lambda: api.http.get("/api/v1/flink/jobs").json()["jobs"], self._logs)[0]["name"],
            "groups": dict.fromkeys(committed(self.broker), True),
            "metrics": {role: each.metrics() for role, each in self.services.items()},
        }


def _is_about_now(fact):
    return fact["fact"] == "reading" and fact["time"] > (stored.MOMENT.timestamp() + 15 * 60) * 1000


def _requests(fact):
    return {"requests": sum(count for _, count in fact["tallies"].values())} if "tallies" in fact else {}


@contextlib.contextmanager
def upgraded(broker, folder, *, rewound=False):
    restore(broker, folder, rewound=rewound)
    with contextlib.ExitStack() as stack:
        yield Upgraded(broker, folder, stack)
