"""Three real brokers and a dedicated controller, as plain processes, with SASL and the audit plugin.

with Cluster(folder, users={"alice": "secret"}) as cluster:
    cluster.leader("orders").stop(grace=0)
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

from demo import scenario
from demo.local.broker import Broker
from demo.local.process import LOOPBACK, free_port, wait_for
from demo.rights import create_acls

CONTROLLER_ID = 100
LINEAGE = scenario.LINEAGE_USER

_REPLICATED = {
    "default.replication.factor": 3,
    "min.insync.replicas": 2,
    "offsets.topic.replication.factor": 3,
    "offsets.topic.num.partitions": 3,
    "transaction.state.log.replication.factor": 3,
    "share.coordinator.state.topic.replication.factor": 3,
    # Kafka's default, so that a crash takes as long to be noticed as it does in production.
    "broker.session.timeout.ms": 9000,
    # Without this, a broker that came back would lead nothing for five minutes.
    "leader.imbalance.check.interval.seconds": 5,
    "lineage.audit.topic.partitions": 3,
    "lineage.audit.services.principal": f"User:{LINEAGE}",
}


class Cluster:
    """Offers what clients need of a `Broker`. The user `lineage` has the rights that the manual gives it.

    Nodes start with the plugin if `plugin_on` holds their id, or is None; the others have `StandardAuthorizer` alone.
    """

    def __init__(self, folder, *, users=None, plugin_on=None, properties=None):
        self.users = {LINEAGE: scenario.PASSWORDS[LINEAGE], **(users or {})}
        controller_port, internal_ports = free_port(), {node: free_port() for node in (1, 2, 3)}
        self._internal = ",".join(f"{LOOPBACK}:{port}" for port in internal_ports.values())
        shared = _REPLICATED | {
            "controller.quorum.voters": f"{CONTROLLER_ID}@{LOOPBACK}:{controller_port}",
            "lineage.audit.client.bootstrap.servers": self._internal,
            **(properties or {}),
        }

        def node(number, role, **options):
            return Broker(
                folder=folder / f"node-{number}",
                node_id=number,
                roles=[role],
                authorizer=True,
                plugin=plugin_on is None or number in plugin_on,
                properties=shared,
                **options,
            )

        self.controller = node(CONTROLLER_ID, "controller", controller_port=controller_port, heap="192m")
        self.cluster_id = self.controller.cluster_id
        self.brokers = [
            node(number, "broker", users=self.users, cluster_id=self.cluster_id, internal_port=port, heap="320m")
            for number, port in internal_ports.items()
        ]
        self.bootstrap = ",".join(broker.bootstrap for broker in self.brokers)

    def __enter__(self):
        try:
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(Broker.start, [self.controller, *self.brokers]))
            self.wait_until_in_sync()
            self.grant(grant for grant in scenario.GRANTS if grant.user == LINEAGE)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for node in (*self.brokers, self.controller):
            node.stop(grace=0)

    def client_config(self, user=None):
        return self.brokers[0].client_config(user) | {"bootstrap.servers": self.bootstrap}

    def java_config(self, user=None):
        return self.brokers[0].java_config(user) | {"bootstrap.servers": self.bootstrap}

    def command_config(self, user=None):
        return self.brokers[0].command_config(user)

    def admin_config(self):
        return self.brokers[0].admin_config() | {"bootstrap.servers": self._internal}

    def admin(self):
        return AdminClient(self.admin_config() | {"log_level": 0})

    def create_topics(self, *names, **options):
        self._any_broker().create_topics(*names, **options)

    def grant(self, grants):
        admin = self.admin()
        create_acls(admin, grants)

    def leader(self, topic, partition=0):
        def find():
            found = self._metadata()
            return found and topic in found.topics and max(0, found.topics[topic].partitions[partition].leader)

        return self.brokers[wait_for(find, f"a leader of {topic}") - 1]

    def leaders(self):
        """Each partition's leader, by node id."""
        topics = wait_for(self._metadata, "the cluster's metadata").topics
        return {(name, each.id): each.leader for name, topic in topics.items() for each in topic.partitions.values()}

    def is_in_sync(self):
        """What an operator waits for before stopping the next broker."""
        found = all(broker.ready for broker in self.brokers) and self._metadata()
        if not found or len(found.brokers) < len(self.brokers):
            return False
        partitions = (each for topic in found.topics.values() for each in topic.partitions.values())
        return all(len(each.isrs) == len(each.replicas) for each in partitions)

    def wait_until_in_sync(self):
        wait_for(self.is_in_sync, "every replica to be in sync", interval=0.5)

    def _any_broker(self):
        return next(broker for broker in self.brokers if broker.running and broker.ready)

    def _metadata(self):
        with suppress(KafkaException):
            return self.admin().list_topics(timeout=2)
        return None
