import os
import re
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from kafka_lineage.kafka.security import SetupError
from kafka_lineage.settings import Settings

JAAS = 'org.apache.kafka.common.security.scram.ScramLoginModule required username="lineage" password="CANARY";'
ORIGINAL = {
    "KAFKA_BOOTSTRAP_SERVERS": "broker:19094",
    "KAFKA_SECURITY_PROTOCOL": "SASL_PLAINTEXT",
    "KAFKA_SASL_MECHANISM": "SCRAM-SHA-256",
    "KAFKA_SASL_JAAS_CONFIG": JAAS,
    "KAFKA_SCHEMA_REGISTRY_URL": "http://registry:8081",
    "KAFKA_CONNECT_HOST": "connect",
    "KAFKA_CONNECT_PORT": "18083",
    "KSQLDB_HOST": "ksqldb-server",
    "FORWARDER_SOURCE_TOPIC": "audit",
    "FORWARDER_DLQ_TOPIC": "bad",
    "CONNECT_NAMING_CONVENTION": r"^connector-(\w+)-(.*)-\d+$",
    "CONNECT_GROUP_CONNECTOR_NAME_INDEX": "2",
    "KAFKA_HEAP_OPTS": "-Xmx1g",
}


@pytest.fixture
def environment(monkeypatch):
    def replace(**variables):
        for name in Settings.variables():
            monkeypatch.delenv(name, raising=False)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    replace()
    return replace


def test_the_variables_of_kafka_data_lineage_work(environment):
    environment(**ORIGINAL)
    settings = Settings.load()
    assert settings.connect == ("http://connect:18083",)
    assert settings.ksqldb == ("http://ksqldb-server:8088",)
    assert (settings.audit_topics, settings.dlq_topic, settings.connect_name_index) == (("audit",), "bad", 2)
    assert settings.avro_registry == "http://registry:8081"
    assert settings.connection().confluent("me") == {
        "bootstrap.servers": "broker:19094",
        "client.id": "me",
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": "SCRAM-SHA-256",
        "sasl.username": "lineage",
        "sasl.password": "CANARY",
    }


def test_a_flag_beats_our_variable_which_beats_the_inherited_one(environment):
    environment(KAFKA_BOOTSTRAP_SERVERS="old:1", LINEAGE_BOOTSTRAP_SERVER="new:1")
    assert Settings.load(bootstrap_server=None, connect=[]).bootstrap_server == "new:1"
    assert Settings.load(bootstrap_server="flag:1").bootstrap_server == "flag:1"


def test_service_links_of_kubernetes_and_empty_values_are_ignored(environment):
    link = "tcp://10.0.0.7:8083"
    environment(LINEAGE_PORT=link, KAFKA_CONNECT_HOST="connect", KAFKA_CONNECT_PORT=link, LINEAGE_READ_TOKEN="")
    settings = Settings.load()
    assert (settings.port, settings.connect, settings.read_token) == (8080, ("http://connect:8083",), None)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("LINEAGE_WINDOW", "soon", "30s, 10m or 1h"),
        ("LINEAGE_POLL_INTERVAL", "0", "greater than"),
        ("LINEAGE_PORT", "99999", "65535"),
        ("LINEAGE_CONNECT", "user:CANARY@connect:8083", "http://"),
        ("FORWARDER_FETCH_TOPIC", "two words", "topic's name"),
        ("FORWARDER_EXCLUDE_TOPIC", "(", "regular expression"),
    ],
)
def test_a_bad_value_is_one_line_that_names_its_variable(environment, name, value, cause):
    environment(**{name: value})
    with pytest.raises(SetupError, match=f"^{name} is not valid: .*{cause}") as refusal:
        Settings.load()
    assert "CANARY" not in str(refusal.value)


def test_a_bad_flag_is_named_as_a_flag(environment):
    with pytest.raises(SetupError, match=r"^--schema-registry is not valid"):
        Settings.load(schema_registry=["registry"])


def test_a_child_process_gets_the_same_settings(environment, tmp_path):
    environment(**ORIGINAL)
    parent = Settings.load(
        window="1.5h", poll_interval="250ms", flink=["http://a", "http://b"], read_token="t", data_dir=tmp_path, port=0
    )
    environment(**parent.environment())
    child = Settings.load()
    assert child.model_dump() == parent.model_dump()
    assert child.connection() == parent.connection()
    assert child.poll_interval == timedelta(milliseconds=250)


def test_no_secret_is_printed(environment):
    environment(**ORIGINAL, LINEAGE_WRITE_TOKEN="CANARY", LINEAGE_CONNECT="http://me:CANARY@connect")
    settings = Settings.load()
    assert "CANARY" not in f"{settings} {settings!r} {settings.connection()!r}"


def test_the_audit_cluster_can_have_its_own_credentials(environment, tmp_path):
    environment(**ORIGINAL)
    assert Settings.load().audit_connection() == Settings.load().connection()
    file = tmp_path / "audit.properties"
    file.write_text("bootstrap.servers=audit:9093\n")
    audit = Settings.load(audit_command_config=file).audit_connection()
    assert (audit.bootstrap_servers, audit.protocol) == ("audit:9093", "PLAINTEXT")


def test_importing_settings_loads_no_client_library():
    code = "import sys, kafka_lineage.settings; print({'confluent_kafka', 'faust', 'cryptography'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True, env=os.environ).strip() == "set()"


def test_the_manual_lists_every_variable():
    manual = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    properties = {"KAFKA_" + key.upper().replace(".", "_") for key in re.findall(r"`([a-z.]+)`", manual)}
    assert Settings.variables() - set(re.findall(r"`([A-Z_]+)`", manual)) - properties == set()
