"""Every way of signing in, and every way of failing to, against one real broker with a listener for each."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from aiokafka import AIOKafkaProducer
from confluent_kafka import Producer
from faust.transport.drivers.aiokafka import credentials_to_aiokafka_auth

from demo.local.broker import Broker, Certificate
from demo.local.process import LOOPBACK, free_port, wait_for
from kafka_lineage.kafka.security import Connection, SetupError
from kafka_lineage.kafka.security.preflight import preflight
from kafka_lineage.kafka.security.remedies import explain
from tests.support.certificates import PASSWORD, issue
from tests.support.kafka import park_shared_broker
from tests.support.rights import grant

pytestmark = pytest.mark.broker

MODULES = "org.apache.kafka.common.security"
AUTHORITY = issue("authority")
LISTENERS = {"MUTUAL": "SSL", "MIXED": "SASL_PLAINTEXT", "OPEN": "PLAINTEXT"}
PORTS = {name: free_port() for name in (*LISTENERS, "CLOSED")}
RIGHTS = [
    ("Read", "topic", "ours"),
    ("Write", "topic", "ours"),
    ("Describe", "topic", "described"),
    ("Read", "topic", "absent"),
    ("All", "topic", "new"),
    ("Read", "group", "ours"),
    ("Describe", "group", "described"),
]


class ManyListeners(Broker):
    def _settings(self):
        settings = super()._settings()
        addresses = "".join(f",{name}://{LOOPBACK}:{PORTS[name]}" for name in LISTENERS)
        settings["listeners"] += addresses
        settings["advertised.listeners"] += addresses
        settings["listener.security.protocol.map"] += "".join(f",{name}:{kind}" for name, kind in LISTENERS.items())
        return settings | {
            "ssl.truststore.type": "PEM",
            "ssl.truststore.certificates": AUTHORITY.pem,
            "ssl.principal.mapping.rules": "RULE:^CN=(.*)$/$1/",
            "listener.name.mutual.ssl.client.auth": "required",
            "listener.name.mixed.sasl.enabled.mechanisms": "PLAIN,OAUTHBEARER",
            "listener.name.mixed.plain.sasl.jaas.config": f'{MODULES}.plain.PlainLoginModule required user_me="right";',
            "listener.name.mixed.oauthbearer.sasl.jaas.config": (
                f'{MODULES}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";'
            ),
        }


@pytest.fixture(scope="module")
def cluster(request, tmp_path_factory):
    park_shared_broker(request.config)
    folder = tmp_path_factory.mktemp("sign-in")
    (folder / "authority.pem").write_text(AUTHORITY.pem)
    issue("me", AUTHORITY).write_pkcs12(folder / "me.p12")
    store = issue("broker", AUTHORITY).write_pkcs12(folder / "broker.p12")
    certificate = Certificate(store=store, password=PASSWORD, pem=folder / "authority.pem")
    options = {"users": {"me": "right"}, "mechanism": "SCRAM-SHA-512", "authorizer": True}
    with ManyListeners(folder=folder, certificate=certificate, **options) as broker:
        broker.create_topics("ours", "described", "theirs")
        grant(broker, "me", RIGHTS)
        admin = broker.admin()
        # Has the broker elect its group coordinator.
        wait_for(lambda: not admin.describe_consumer_groups(["ours"])["ours"].exception(), "a group coordinator")
        yield broker


def scram(broker, address=None, **changes):
    return Connection.of(address or broker.bootstrap, broker.java_config("me") | changes)


def mutual(broker, **changes):
    store = {"ssl.keystore.location": str(broker.folder / "me.p12"), "ssl.keystore.password": PASSWORD}
    return scram(broker, f"{LOOPBACK}:{PORTS['MUTUAL']}", **{"security.protocol": "SSL", **store, **changes})


def mixed(mechanism, options, listener="MIXED"):
    login = {"sasl.mechanism": mechanism, "sasl.jaas.config": f"Module required {options};"}
    return Connection.of(f"{LOOPBACK}:{PORTS[listener]}", {"security.protocol": "SASL_PLAINTEXT", **login})


def refusal(connection, **needs):
    try:
        preflight(connection, **needs)
    except SetupError as error:
        return str(error)
    return None


async def write_as_faust_does(connection):
    auth = credentials_to_aiokafka_auth(connection.faust()["broker_credentials"])
    producer = AIOKafkaProducer(bootstrap_servers=connection.bootstrap_servers, **auth)
    try:
        await producer.start()
        return await producer.send_and_wait("ours", b"x")
    finally:
        await producer.stop()


WAYS = {
    "SCRAM over TLS": scram,
    "mutual TLS": mutual,
    "PLAIN": lambda _: mixed("PLAIN", 'username="me" password="right"'),
    "OAUTHBEARER": lambda _: mixed("OAUTHBEARER", 'unsecuredLoginStringClaim_sub="me"'),
}


@pytest.mark.parametrize("way", WAYS)
def test_both_client_libraries_sign_in(cluster, way):
    connection = WAYS[way](cluster)
    assert preflight(connection, reads=["ours", "new"], writes=["ours"], groups=["ours"]) == cluster.cluster_id
    producer, delivered = Producer(connection.confluent()), []
    producer.produce("ours", b"x", on_delivery=lambda error, message: delivered.append((error, message.offset())))
    producer.flush(60)
    assert delivered == [(None, asyncio.run(write_as_faust_does(connection)).offset - 1)]
    assert "new" not in cluster.admin().list_topics(timeout=60).topics


@pytest.mark.parametrize(
    ("needs", "line"),
    [
        ({"audit_topics": ["absent"]}, "The audit topic absent does not exist"),
        ({"audit_topics": ["theirs"]}, "--allow-principal User:me --operation Read --topic theirs"),
        ({"reads": ["described"]}, "--operation Read --topic described"),
        ({"writes": ["described"]}, "--operation Write --topic described"),
        ({"reads": ["absent"]}, "--operation Create --topic absent"),
        ({"groups": ["described"]}, "--operation Read --group described"),
        ({"groups": ["theirs"]}, "--operation Read --group theirs"),
    ],
)
def test_a_missing_topic_or_right_is_named(cluster, needs, line):
    assert line in refusal(scram(cluster), **needs)


def test_each_failure_to_connect_has_its_own_remedy(cluster):
    wrong = 'Module required username="me" password="CANARY";'
    cases = [
        (scram(cluster, **{"sasl.jaas.config": wrong}), "refused the password of User:me"),
        (mixed("PLAIN", 'username="me" password="CANARY"'), "refused the password of User:me"),
        (scram(cluster, **{"sasl.mechanism": "SCRAM-SHA-256"}), "Set sasl.mechanism"),
        (scram(cluster, **{"ssl.truststore.location": ""}), "Set ssl.truststore.location"),
        (scram(cluster, f"localhost:{cluster.port}"), "another host name"),
        (mutual(cluster, **{"ssl.keystore.location": ""}), "Set ssl.keystore.location"),
        (Connection.of(cluster.bootstrap), "Set security.protocol"),
        (Connection.of(f"{LOOPBACK}:{PORTS['MIXED']}"), "Set security.protocol"),
        (scram(cluster, **{"security.protocol": "SSL"}), "Set security.protocol"),
        (scram(cluster, f"{LOOPBACK}:{PORTS['MIXED']}"), "Set security.protocol"),
        (mixed("PLAIN", 'username="me" password="right"', "OPEN"), "Set security.protocol"),
        (Connection.of(f"{LOOPBACK}:{PORTS['CLOSED']}"), "Cannot reach a broker"),
    ]
    # At once, because several wait out the same time limit.
    with ThreadPoolExecutor(len(cases)) as pool:
        lines = list(pool.map(lambda case: refusal(case[0]), cases))
    assert [(expected, line) for (_, expected), line in zip(cases, lines, strict=True) if expected not in line] == []
    assert not any("\n" in line or "CANARY" in line for line in lines)


def test_an_error_of_aiokafka_is_explained_too(cluster):
    connection = mixed("PLAIN", 'username="me" password="right"', "CLOSED")
    with pytest.raises(Exception, match="Unable to bootstrap") as failure:
        asyncio.run(write_as_faust_does(connection))
    assert str(explain(failure.value, connection)).startswith("Cannot reach a broker")
