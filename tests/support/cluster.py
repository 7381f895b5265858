"""Writes what a cluster's plugins and our collector would have said, minute by minute. Times count from START."""

from kafka_lineage.facts import FactSet
from kafka_lineage.facts.polls import differences
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import GateOptions
from kafka_lineage.sources.admin.facts import to_poll
from kafka_lineage.sources.admin.listing import Group, Listing, Topic
from kafka_lineage.sources.audit import AuditDeduplicator
from kafka_lineage.times import HOUR, MINUTE
from testbed.gate_simulation import heartbeat, request
from tests.support.log import START, scope

END = 6 * HOUR
TOPICS = ("legacy", "other", "orders.v1")


class Cluster:
    def __init__(self):
        self.facts = FactSet()
        self._deduplicator = AuditDeduplicator()

    def audit(self, lines, read_at=END):
        assert self._deduplicator.add("audit", range(len(lines)), lines, START + read_at) == []
        self.facts.add_all(self._deduplicator.take_all())
        return self

    def beats(self, node, start=0, end=END, role="broker", ahead=0, on=True):
        """With no role, as the released plugin does."""
        for time in [*range(start, end, MINUTE), end]:
            self.audit([heartbeat(START + time + ahead, node, role, START + start + ahead, on)], time)
        return self

    def does(self, time, method, name, user="app", client_id="app", kind="Topic"):
        return self.audit([request(START + time, f"User:{user}", client_id, method, name, kind)])

    def polls(self, nodes, start=0, end=END, ends=None, commits=None, ids=True, **more):
        """One life of a collector. `ends` is by topic, and `commits` by group and topic."""
        before = None
        for time in range(START + start, START + end + 1, MINUTE):
            addresses = {node: f"broker-{node}:9092" for node in nodes}
            listing = Listing(
                cluster="c1",
                time=time,
                brokers=sorted(addresses.values()),
                nodes=addresses if ids else {},
                topics={name: Topic(id=name, partitions=1, internal=False) for name in TOPICS},
                ends={name: {0: (ends or {}).get(name, lambda _: 0)(time - START)} for name in TOPICS},
                groups={
                    group: Group(
                        type="classic", state="Empty", members=(), offsets={topic: {0: at(time - START)}}, time=time
                    )
                    for (group, topic), at in (commits or {}).items()
                },
                complete={"topic", "group", "acl"},
                **more,
            )
            self.facts.add_all(differences(self.facts, "kafka:c1", to_poll(listing, before, self.facts), time))
            before = listing
        return self

    def scope(self, **options):
        return scope(**{"now": END, "live": True, "since": "5h"} | options)

    def gate(self, *config, accept=(), ignore=(), **options):
        asked = GateOptions(accept=accept, ignore=ignore)
        return Lineage(self.facts, *config).impact(self.scope(**options), "topic:legacy", gate=asked)["gate"]


def step(when):
    """An offset that moves once."""
    return lambda time: int(time >= when)


def whole(nodes=(1,), **polled):
    cluster = Cluster().polls(nodes, **polled)
    for node in nodes:
        cluster.beats(node)
    return cluster
