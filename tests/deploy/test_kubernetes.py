"""The chart and the Strimzi recipe before a real API server, in a namespace at the `restricted` Pod Security level.

LINEAGE_TEST_CRDS names a folder with Strimzi's and the Prometheus Operator's CRD files. Without it, their tests skip.
"""

import copy
import os
from pathlib import Path

import pytest

from demo.local.process import wait_for
from tests.deploy.api_server import api_server
from tests.deploy.chart import CHART, EVERYTHING, LEAST, helm, of_kind, recipe, render

pytestmark = pytest.mark.kubernetes

NAMESPACE = "kafka"
WITHOUT_CRDS = EVERYTHING | {"serviceMonitor": {"enabled": False}}
STRICT = {"fieldValidation": "Strict", "dryRun": "All"}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with api_server(tmp_path_factory.mktemp("kubernetes")) as admin:
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        admin.post("/api/v1/namespaces", json={"metadata": {"name": NAMESPACE, "labels": labels}}).raise_for_status()
        yield admin


@pytest.fixture(scope="module")
def crds(cluster):
    if not (folder := os.environ.get("LINEAGE_TEST_CRDS")):
        pytest.skip("needs LINEAGE_TEST_CRDS")
    for file in Path(folder).glob("*.yaml"):
        headers = {"Content-Type": "application/yaml"}
        path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
        cluster.post(path, content=file.read_bytes(), headers=headers).raise_for_status()


def run_helm(cluster, *arguments, values=None):
    done = helm(*arguments, f"--namespace={NAMESPACE}", values=values, kubeconfig=cluster.kubeconfig)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def stored_workloads(cluster, release):
    selector = {"labelSelector": f"app.kubernetes.io/instance={release}"}
    paths = (f"/apis/apps/v1/namespaces/{NAMESPACE}/{kind}" for kind in ("deployments", "statefulsets"))
    return [each for path in paths for each in cluster.get(path, params=selector).json()["items"]]


def pod_of(workload):
    """As its controller would make it. The level is enforced on pods alone."""
    pod = copy.deepcopy(workload["spec"]["template"])
    pod["metadata"]["name"] = workload["metadata"]["name"]
    for claim in workload["spec"].get("volumeClaimTemplates", ()):
        name = claim["metadata"]["name"]
        pod["spec"]["volumes"].append({"name": name, "persistentVolumeClaim": {"claimName": name}})
    return pod


def submit_pod(cluster, pod):
    return cluster.post(f"/api/v1/namespaces/{NAMESPACE}/pods", json=pod, params=STRICT)


@pytest.mark.parametrize(
    ("release", "values"), [("least", LEAST), ("everything", WITHOUT_CRDS), ("strimzi", *recipe("values.yaml"))]
)
def test_the_chart_is_installed_scaled_and_removed_and_its_pods_are_admitted(cluster, release, values):
    notes = run_helm(cluster, "install", release, CHART, values=values)
    assert ("asks nobody to sign in" in notes) == (release != "everything")
    replies = [submit_pod(cluster, pod_of(each)) for each in stored_workloads(cluster, release)]
    assert [(reply.status_code, reply.headers.get("warning")) for reply in replies] == [(201, None)] * 3, [
        reply.text for reply in replies
    ]

    scale = "--set=forwarder.replicas=4,aggregator.replicas=4,api.replicas=4"
    run_helm(cluster, "upgrade", release, CHART, "--reuse-values", scale)
    assert [each["spec"]["replicas"] for each in stored_workloads(cluster, release)] == [4, 4, 4]
    run_helm(cluster, "uninstall", release)
    assert stored_workloads(cluster, release) == []


def test_the_namespace_refuses_a_pod_that_is_not_restricted(cluster):
    values = LEAST | {"securityContext": {"allowPrivilegeEscalation": True}}
    done = helm("install", "lax", CHART, f"--namespace={NAMESPACE}", values=values, kubeconfig=cluster.kubeconfig)
    assert "would violate PodSecurity" in done.stderr
    reply = submit_pod(cluster, pod_of(stored_workloads(cluster, "lax")[0]))
    assert reply.status_code == 403
    assert "violates PodSecurity" in reply.text


@pytest.mark.usefixtures("crds")
def test_the_operators_own_schemas_accept_our_resources(cluster):
    for resource in (*of_kind(render(EVERYTHING), "ServiceMonitor"), *recipe("kafka.yaml"), *recipe("users.yaml")):
        path = f"/apis/{resource['apiVersion']}/namespaces/{NAMESPACE}/{resource['kind'].lower()}s"
        wait_for(lambda path=path: cluster.get(path).is_success, f"the CRD of {resource['kind']}", timeout=20)
        reply = cluster.post(path, json=resource, params=STRICT)
        assert (reply.status_code, reply.headers.get("warning")) == (201, None), reply.text
        misspelt = resource | {"spec": resource["spec"] | {"unknown": 1}}
        assert cluster.post(path, json=misspelt, params=STRICT).status_code == 400
