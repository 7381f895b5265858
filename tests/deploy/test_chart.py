"""All that can be checked of the Helm chart with helm alone."""

from collections import defaultdict

import pytest

from kafka_lineage.cli.main import COMMANDS
from kafka_lineage.settings import Settings
from tests.deploy import chart
from tests.deploy.chart import CHART, EVERYTHING, LEAST, container_of, helm, of_kind, render, workloads
from tests.deploy.test_own_cluster import documented_rights

ANY_SECRET = defaultdict(lambda: defaultdict(lambda: "secret"))


@pytest.fixture(scope="module")
def objects():
    return render(EVERYTHING)


@pytest.mark.parametrize("values", [None, EVERYTHING, *chart.recipe("values.yaml")], ids=["none", "all", "strimzi"])
def test_helm_lint_passes(values):
    done = helm("lint", "--strict", CHART, values=values)
    assert done.returncode == 0, done.stdout + done.stderr


def test_each_service_reads_every_variable_as_it_was_given(objects, monkeypatch):
    for name, workload in workloads(objects).items():
        container = container_of(workload)
        assert container["args"] == [name]
        assert name in COMMANDS
        variables = chart.environment(container, objects, ANY_SECRET)
        assert set(variables) <= Settings.variables()
        with monkeypatch.context() as patch:
            for variable, value in variables.items():
                patch.setenv(variable, value)
            settings = Settings.load()
        assert (settings.trace_max_events, settings.spline_failures) == (20_000_000, False)
        assert settings.exclude_topic == EVERYTHING["settings"]["LINEAGE_EXCLUDE_TOPIC"]
        assert settings.path_prefix == "/lineage"
        assert (settings.read_token is not None) == (name == "api")
        assert [port["containerPort"] for port in container["ports"]] == [settings.metrics_port or settings.port]
        mounts = {mount["mountPath"] for mount in container["volumeMounts"]}
        assert {str(settings.config.parent), str(settings.command_config.parent)} <= mounts


def test_each_service_scales_alone_and_is_selected_alone(objects):
    pods = {name: each["spec"]["template"]["metadata"]["labels"] for name, each in workloads(objects).items()}
    replicas = {name: each["spec"]["replicas"] for name, each in workloads(objects).items()}
    assert replicas == {"forwarder": 3, "aggregator": 2, "api": 2}
    selectors = of_kind(objects, "Service", "PodDisruptionBudget", "Deployment", "StatefulSet")
    assert len(selectors) == 9
    for each in selectors:
        selector = each["spec"]["selector"].get("matchLabels", each["spec"]["selector"])
        selected = [name for name, labels in pods.items() if selector.items() <= labels.items()]
        assert selected == [each["metadata"]["name"].rpartition("-")[2]]


def test_prometheus_finds_every_service_and_has_the_apis_token(objects):
    (monitor,) = (each["spec"] for each in of_kind(objects, "ServiceMonitor"))
    tokens = {each["port"]: each.get("authorization", {}).get("credentials") for each in monitor["endpoints"]}
    for service in of_kind(objects, "Service"):
        labels, (port,) = service["metadata"]["labels"], service["spec"]["ports"]
        assert monitor["selector"]["matchLabels"].items() <= labels.items()
        assert labels[monitor["jobLabel"]] == "kafka-lineage"
        is_api = labels["app.kubernetes.io/component"] == "api"
        assert tokens[port["name"]] == ({"name": "tokens", "key": "read"} if is_api else None)


def test_a_changed_setting_replaces_the_pods_and_a_new_replica_does_not():
    def template(**values):
        return workloads(render(LEAST | values))["forwarder"]["spec"]["template"]

    assert template() == template(forwarder={"replicas": 2})
    assert template(settings={"LINEAGE_WINDOW": "1h"}) != template() != template(config="# a comment")


def test_long_releases_have_short_and_different_names():
    names = [workloads(render(LEAST, "a" * 52 + end))["aggregator"]["metadata"]["name"] for end in "12"]
    assert (len(set(names)), max(map(len, names))) == (2, 52)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"kafka": {}}, "Set kafka.bootstrapServers"),
        ({"api": {"replica": 2}}, "replica"),
        ({"forwarder": {"replicas": -1}}, "replicas"),
        ({"ingress": {"enabled": True}}, "Set ingress.host"),
        ({"secretSettings": {"LINEAGE_READ_TOKEN": "CANARY"}}, "LINEAGE_READ_TOKEN"),
        ({"settings": {"LINEAGE_PORT": 80}}, "LINEAGE_PORT cannot be set"),
        ({"settings": {"LINEAGE_READ_TOKEN": "CANARY"}}, "LINEAGE_READ_TOKEN holds a secret"),
        ({"settings": {"LINEAGE_CONNECT": "https://me:CANARY@connect"}}, "LINEAGE_CONNECT holds a secret"),
    ],
)
def test_a_wrong_value_is_named(values, message):
    done = helm("template", "shop", CHART, values=LEAST | values)
    assert done.returncode == 1
    assert message in done.stderr
    assert "CANARY" not in done.stderr


def test_strimzis_user_has_just_the_rights_that_the_manual_lists():
    assert sorted(chart.recipe_rights("lineage")) == sorted(documented_rights("own-cluster.md"))
