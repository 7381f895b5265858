"""The Strimzi recipe's settings, users and rights on a real broker with SCRAM over TLS. Strimzi itself does not run."""

import pytest

from demo.local.broker import Broker
from demo.local.process import LOOPBACK, free_port
from testbed.brokers import self_signed
from tests.deploy import chart, small_shop
from tests.support.rights import grant

pytestmark = pytest.mark.kubernetes


def test_the_recipe_gives_the_whole_path(tmp_path, monkeypatch):
    (kafka,) = (each["spec"]["kafka"] for each in chart.recipe("kafka.yaml"))
    (password,) = kafka["template"]["kafkaContainer"]["env"]
    monkeypatch.setenv(password["name"], "audit-secret")
    port, certificate = free_port(), self_signed(tmp_path)
    # Strimzi sets up both providers. The second reads Kubernetes, so here a folder stands for the Secret.
    (tmp_path / "ca.crt").write_text(certificate.pem.read_text())
    properties = {
        "authorizer.class.name": kafka["authorization"]["authorizerClass"],
        "config.providers": "strimzienv,strimzisecrets",
        "config.providers.strimzienv.class": "org.apache.kafka.common.config.provider.EnvVarConfigProvider",
        "config.providers.strimzisecrets.class": "org.apache.kafka.common.config.provider.DirectoryConfigProvider",
    }
    (values,) = chart.recipe("values.yaml")
    for name, value in kafka["config"].items():
        value = value.replace(values["kafka"]["bootstrapServers"], f"{LOOPBACK}:{port}")
        properties[name] = value.replace("kafka/my-cluster-cluster-ca-cert", str(tmp_path))

    users = small_shop.USERS | {"lineage-audit": "audit-secret"}
    options = {"users": users, "mechanism": "SCRAM-SHA-512", "certificate": certificate, "port": port}
    with Broker(folder=tmp_path, plugin=True, properties=properties, **options) as broker:
        for user in ("lineage-audit", "lineage"):
            grant(broker, user, chart.recipe_rights(user))
        secrets = {
            "lineage": {"sasl.jaas.config": broker.java_config("lineage")["sasl.jaas.config"]},
            "my-cluster-cluster-ca-cert": {"ca.crt": certificate.pem.read_text()},
        }
        objects = chart.render(values)
        for name, value in chart.environment(
            chart.container_of(chart.workloads(objects)["api"]), objects, secrets
        ).items():
            if name.startswith("KAFKA_"):
                monkeypatch.setenv(name, value)
        small_shop.check_whole_path(broker, tmp_path / "lineage")
