"""Seeded audit traffic in Confluent Platform's format, with a count of the requests in it."""

import random
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate

from confluent_kafka import Producer

from kafka_lineage.times import format_time

CLUSTER = "bench-7Kq2xVfTQ0aZr4mN1w"
_EVENT = (
    '{"id":"%%08x-5b1e-4c7a-9d33-6f0e2a8c41b7","source":"crn:///kafka={cluster}","specversion":"1.0",'
    '"type":"io.confluent.kafka.server/authorization","time":"%%s","datacontenttype":"application/json",'
    '"subject":"crn:///kafka={cluster}/{kind}={name}","route":"confluent-audit-log-events",'
    '"data":{"serviceName":"crn:///kafka={cluster}","methodName":"kafka.{method}",'
    '"resourceName":"crn:///kafka={cluster}/{kind}={name}","authenticationInfo":{"principal":"{principal}"},'
    '"authorizationInfo":{"granted":{granted},"operation":"{operation}","resourceType":"{type}",'
    '"resourceName":"{name}","patternType":"LITERAL","aclAuthorization":{"permissionType":"ALLOW","host":"*"}},'
    '"request":{"correlation_id":"%%d","client_id":"{client}"},"requestMetadata":{"client_address":"/{address}"}}}'
)
for _field in ("cluster", "kind", "name", "method", "principal", "granted", "operation", "type", "client", "address"):
    _EVENT = _EVENT.replace(f"{{{_field}}}", f"%({_field})s")

Flow = tuple[str, str, str]
"""A principal, a topic, and `read` or `write`."""


def template(
    principal: str, client: str, method: str, name: str, *, address: str = "10.0.0.1", granted: bool = True
) -> bytes:
    """An event that still lacks its number, its time and its correlation id."""
    resource = "Group" if method in ("Heartbeat", "LeaveGroup") else "Topic"
    fields = {
        "cluster": CLUSTER,
        "principal": principal,
        "client": client,
        "address": address,
        "method": method,
        "operation": {"Produce": "Write", "Metadata": "Describe"}.get(method, "Read"),
        "type": resource,
        "kind": resource.lower(),
        "name": name,
        "granted": "true" if granted else "false",
    }
    return (_EVENT % fields).encode()


def event(principal: str, client: str, method: str, name: str, at: int | None = None) -> bytes:
    return template(principal, client, method, name) % (0, format_time(at or int(time.time() * 1000)).encode(), 0)


class Load:
    """`applications` of three instances each read two topics and write one; the busiest are 100 times the quietest.

    With `churn`, client ids hold a uuid, and that many events later the instance has another, and a new address.
    Applications are numbered from `first`, so two loads can be made to share no flow.
    """

    def __init__(
        self, applications: int = 500, *, seed: int = 1, skewed: bool = True, churn: int = 0, first: int = 0
    ) -> None:
        self.truth: Counter[Flow] = Counter()
        self._random = random.Random(seed)
        self._churn = churn
        self._number = 0
        topics = 2 * applications
        self._kinds: list[tuple[int, int, str, str, bool]] = []
        shares = []
        for app in range(first, first + applications):
            one, other, output = (f"area{n % 25}.stream.s{n}" for n in self._random.sample(range(topics + 1), 3))
            requests = [("FetchConsumer", one, 30), ("FetchConsumer", other, 30), ("Produce", output, 30)]
            if skewed:
                requests += [("Heartbeat", f"job{app}", 6), ("Metadata", one, 3), ("Produce", "salaries", 1)]
            busy = 100 / (1 + 99 * (app - first) / applications) if skewed else 1
            for method, name, share in requests:
                self._kinds += [(app, instance, method, name, name != "salaries") for instance in (1, 2, 3)]
                shares += [share * busy] * 3
        self._weights = list(accumulate(shares))
        self._templates: dict[int, tuple[bytes, Flow | None]] = {}

    def events(self, count: int, *, start: int | None = None, per_second: int = 20_000) -> Iterator[bytes]:
        """By default their times end now. `truth` follows what has been yielded."""
        start = start or int(time.time() * 1000) - count * 1000 // per_second
        moment, stamp = -1, b""
        for done in range(0, count, 10_000):
            size = min(10_000, count - done)
            for index, kind in enumerate(
                self._random.choices(range(len(self._kinds)), None, cum_weights=self._weights, k=size)
            ):
                self._number += 1
                if self._churn and self._number % self._churn == 0:
                    self._templates.clear()
                if (at := start + (done + index) * 1000 // per_second) != moment:
                    moment, stamp = at, format_time(at).encode()
                text, flow = self._templates.get(kind) or self._template(kind)
                if flow:
                    self.truth[flow] += 1
                yield text % (self._number, stamp, self._number)

    def _template(self, kind: int) -> tuple[bytes, Flow | None]:
        app, instance, method, name, granted = self._kinds[kind]
        principal = f"User:job{app}"
        client = f"producer-{instance}" if method == "Produce" else f"consumer-job{app}-{instance}"
        address = f"10.{instance}.{app // 250 % 250}.{app % 250}"
        if self._churn:
            era = self._number // self._churn
            client = f"job{app}-{era:08x}-3c5d-4e6f-8a7b-{instance:012x}"
            address = f"10.{era % 250}.{era // 250 % 250}.{app % 250}"
        direction = {"FetchConsumer": "read", "Produce": "write"}.get(method) if granted else None
        made = template(principal, client, method, name, address=address, granted=granted)
        entry = made, (principal, name, direction) if direction else None
        if len(self._templates) < 100_000:
            self._templates[kind] = entry
        return entry


def new_producer(config: dict[str, str]) -> Producer:
    options = {"linger.ms": 20, "compression.type": "lz4", "enable.idempotence": True, "message.timeout.ms": 0}
    return Producer({**config, **options, "message.max.bytes": 8_000_000, "log_level": 0})


def send_all(producer: Producer, topic: str, events: Iterable[bytes], partitions: int, run: int = 500) -> None:
    """Spreads runs of events over the partitions, as a broker's sticky producer does."""
    for number, value in enumerate(events):
        while True:
            try:
                producer.produce(topic, value, partition=number // run % partitions)
                break
            except BufferError:
                producer.poll(0.05)
        if number % 500 == 0:
            producer.poll(0)
