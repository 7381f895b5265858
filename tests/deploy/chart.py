"""Runs helm on our chart, away from any cluster or settings of the user's."""

import json
import os
import subprocess
from pathlib import Path

import yaml

from tests.deploy.tools import tool

CHART = Path(__file__).parents[2] / "helm"
LEAST = {"kafka": {"bootstrapServers": "broker:9092"}}
EVERYTHING = {
    "image": {"pullSecrets": ["registry"]},
    "kafka": {"bootstrapServers": "a:9093,b:9093", "existingSecret": "kafka-client"},
    "settings": {
        "LINEAGE_TRACE_MAX_EVENTS": 20_000_000,
        "LINEAGE_EXCLUDE_TOPIC": '^tmp: "$(X)\\.',
        "LINEAGE_SPLINE_FAILURES": False,
    },
    "secretSettings": {"KAFKA_SASL_JAAS_CONFIG": {"name": "lineage", "key": "sasl.jaas.config"}},
    "config": '[[owners]]\nmatch = "orders*"\n',
    "forwarder": {"replicas": 3, "nodeSelector": {"pool": "tools"}, "tolerations": [{"operator": "Exists"}]},
    "aggregator": {"replicas": 2, "persistence": {"enabled": True, "storageClass": "fast"}},
    "api": {
        "replicas": 2,
        "podLabels": {"team": "data"},
        "podAnnotations": {"example.com/note": "yes"},
        "secretSettings": {"LINEAGE_READ_TOKEN": {"name": "tokens", "key": "read"}},
    },
    "extraVolumes": [{"name": "authority", "configMap": {"name": "authority"}}],
    "extraVolumeMounts": [{"name": "authority", "mountPath": "/etc/authority"}],
    "ingress": {
        "enabled": True,
        "className": "any",
        "host": "lineage.example.com",
        "path": "/lineage",
        "tlsSecret": "tls",
    },
    "serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}},
}


def helm(*arguments, values=None, kubeconfig=os.devnull):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("HELM_")}
    return subprocess.run(
        [tool("helm"), *arguments, *(["--values=-"] if values else [])],
        input=json.dumps(values),
        env=kept | {"KUBECONFIG": str(kubeconfig)},
        capture_output=True,
        text=True,
        timeout=120,
    )


def render(values, release="shop"):
    done = helm("template", release, CHART, values=values)
    assert done.returncode == 0, done.stderr
    return [each for each in yaml.safe_load_all(done.stdout) if each]


def of_kind(objects, *kinds):
    return [each for each in objects if each["kind"] in kinds]


def workloads(objects):
    """By the service that each runs."""
    found = of_kind(objects, "Deployment", "StatefulSet")
    return {each["metadata"]["labels"]["app.kubernetes.io/component"]: each for each in found}


def config_maps(objects):
    return {each["metadata"]["name"]: each["data"] for each in of_kind(objects, "ConfigMap")}


def container_of(workload):
    (container,) = workload["spec"]["template"]["spec"]["containers"]
    return container


def environment(container, objects, secrets):
    """The variables that a kubelet would give a container. `secrets` has each Secret's keys, by its name."""
    variables = {}
    for source in container["envFrom"]:
        variables |= config_maps(objects)[source["configMapRef"]["name"]]
    for variable in container["env"]:
        secret = variable.get("valueFrom", {}).get("secretKeyRef")
        variables[variable["name"]] = secrets[secret["name"]][secret["key"]] if secret else variable["value"]
    return variables


def recipe(name):
    """The documents of one of the Strimzi recipe's files."""
    return list(yaml.safe_load_all((CHART / "strimzi" / name).read_text()))


def recipe_rights(user):
    """A KafkaUser's ACLs, as tests.support.rights takes them."""
    (found,) = [each for each in recipe("users.yaml") if each["metadata"]["name"] == user]
    return [
        (
            operation,
            resource["type"],
            resource.get("name", "kafka-cluster") + "*" * (resource.get("patternType") == "prefix"),
        )
        for acl in found["spec"]["authorization"]["acls"]
        for resource in [acl["resource"]]
        for operation in acl["operations"]
    ]
