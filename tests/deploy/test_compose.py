"""All that can be checked of the Docker stack without an engine."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from demo import compose, scenario
from kafka_lineage.cli.main import COMMANDS
from kafka_lineage.kafka.security.jaas import parse_jaas
from kafka_lineage.settings import Settings
from tests.deploy.tools import tool

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "docker/Dockerfile").read_text()
STAGES = dict(re.findall(r"^FROM .* AS (\S+)\n((?:(?!FROM).*\n)*)", DOCKERFILE, re.MULTILINE))
FILES = {"confluent": ["docker-compose.yml"], "open-source": ["docker-compose.yml", "docker/open-source.yml"]}
SCRIPTS = [*ROOT.glob("*.sh"), *ROOT.glob("scripts/*.sh"), *ROOT.glob("docker/*.sh")]


def resolve(variant, part="services", **variables):
    options = [f"--file={name}" for name in FILES[variant]] + ["--profile=flink", "--profile=spline"]
    command = [tool("docker-compose"), *options, "config", "--format=json"]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)[part]


@pytest.fixture(scope="module", params=FILES)
def services(request):
    return resolve(request.param)


def test_hadolint_passes():
    subprocess.run([tool("hadolint"), "docker/Dockerfile", "helm/strimzi/Dockerfile"], cwd=ROOT, check=True)


def test_shellcheck_passes():
    subprocess.run([tool("shellcheck"), "--external-sources", *SCRIPTS], cwd=ROOT, check=True)


@pytest.mark.parametrize("script", [path for path in SCRIPTS if path.name != "test.sh"], ids=lambda path: path.name)
def test_scripts_use_nothing_that_macos_lacks(script):
    commands = r"\b(mapfile|readarray|coproc|declare -[Agn]|local -[An]|wait -n|readlink -f)\b|^\s*timeout "
    newer = commands + r"|&>>|\|&|;;&|\w(,,|\^\^|@Q)\}"
    assert re.search(newer, script.read_text(), re.MULTILINE) is None


def test_no_container_relies_on_the_modes_of_the_checkouts_files(services):
    mounts = [volume for service in services.values() for volume in service.get("volumes", ())]
    assert {volume["type"] for volume in mounts} == {"volume"}
    for target in {service["build"]["target"] for service in services.values() if "build" in service}:
        assert re.findall(r"^COPY (?!--from|--chmod|--chown).*", STAGES[target], re.MULTILINE) == []


def test_every_file_that_is_copied_exists():
    copies = re.findall(r"^COPY (?!--from)(?:--\S+ )?(.*) \S+$", DOCKERFILE, re.MULTILINE)
    paths = [ROOT / source for sources in copies for source in sources.split()]
    assert len(paths) > 10
    assert [path for path in paths if not path.exists()] == []


def test_every_image_is_pinned_and_ours_do_not_run_as_root(services):
    bases = set(re.findall(r"^FROM (?:--\S+ )?(\S+)", DOCKERFILE, re.MULTILINE)) - {*STAGES, "scratch"}
    images = bases | {service["image"] for service in services.values() if "image" in service}
    assert [image for image in images if not re.search(r":\d+\.\d+\.\d+", image)] == []
    for target in {service["build"]["target"] for service in services.values() if "build" in service}:
        assert re.findall(r"^USER (\S+)", STAGES[target], re.MULTILINE)[-1] not in ("0", "root")


def test_our_services_read_every_variable_that_they_are_given(services, monkeypatch):
    ours = [service for service in services.values() if service.get("build", {}).get("target") == "lineage"]
    assert sorted(service["command"][0] for service in ours) == ["aggregator", "api", "forwarder", "spline"]
    in_image = set(re.findall(r"\b(LINEAGE_\w+)=", DOCKERFILE.rpartition("FROM ")[2]))
    for service in ours:
        assert service["command"][0] in COMMANDS
        assert {*service["environment"], *in_image} <= Settings.variables()
        for name, value in service["environment"].items():
            monkeypatch.setenv(name, value)
        assert Settings.load().connection().principal == "User:lineage"


def test_services_are_bounded_on_loopback_and_started_by_health(services):
    published = [port for service in services.values() for port in service.get("ports", ())]
    assert {port["host_ip"] for port in published} == {"127.0.0.1"}
    assert len({port["published"] for port in published}) == len(published)
    for name, service in services.items():
        assert service["mem_limit"], name
        assert "healthcheck" in service or "ports" not in service, name
        for other, need in service.get("depends_on", {}).items():
            once = other.endswith("-init")
            assert need["condition"] == ("service_completed_successfully" if once else "service_healthy")
            assert once or "healthcheck" in services[other], other


def test_each_jvm_has_room_beside_its_heap(services):
    heaps = {
        name: int(size) * {"m": 2**20, "g": 2**30}[unit]
        for name, service in services.items()
        for size, unit in re.findall(r"-Xmx(\d+)([mg])", json.dumps(service.get("environment")))
    }
    assert {"broker", "connect"} <= set(heaps)
    assert [name for name, heap in heaps.items() if int(services[name]["mem_limit"]) < 2.5 * heap] == []


def test_what_is_not_made_for_arm_asks_for_x86(services):
    emulated = {name for name, service in services.items() if service.get("platform") == "linux/amd64"}
    assert emulated == {"flink", "arangodb", "spline-init", "spline-gateway", "spline-api", "spline-ui"}


@pytest.mark.parametrize("variant", FILES)
def test_variables_choose_the_pages_port_and_the_network_of_every_build(variant):
    services = resolve(variant, DEMO_PAGE_PORT="8123", LINEAGE_BUILD_NETWORK="host")
    assert [port["published"] for port in services["ui"]["ports"]] == ["8123"]
    assert {service["build"]["network"] for service in services.values() if "build" in service} == {"host"}


@pytest.mark.parametrize("readable", [True, False])
def test_the_confluent_broker_starts_only_with_its_routes(tmp_path, readable):
    routes = ROOT / "docker/config/audit-routes.json"
    *shell, script = resolve("confluent")["broker"]["command"]
    script = script.replace("$$", "$").replace("/etc/audit-routes.json", str(routes if readable else tmp_path / "none"))
    script = script.replace("/etc/confluent/docker/run", "printenv KAFKA_CONFLUENT_SECURITY_EVENT_ROUTER_CONFIG")
    done = subprocess.run([*shell, script], capture_output=True, text=True)
    if readable:
        assert [json.loads(line) for line in done.stdout.splitlines()] == [json.loads(routes.read_text())]
    else:
        assert (done.returncode, done.stdout) == (1, "")


@pytest.mark.parametrize(
    ("withdrawn", "status", "installed"),
    [
        ("none", 0, ["datagen:0.6.5", "elasticsearch:15.0.1", "activemq:12.2.0", "activemq-sink:2.1.16"]),
        ("activemq|:0.6.5", 0, ["datagen:latest", "elasticsearch:15.0.1"]),
        ("elasticsearch", 1, ["datagen:0.6.5"]),
    ],
)
def test_only_a_connector_that_the_demo_runs_can_fail_the_build(tmp_path, withdrawn, status, installed):
    hub = tmp_path / "confluent-hub"
    hub.write_text(f"#!/bin/sh\necho \"${{3#*connect-}}\" | grep -vE '{withdrawn}'\n")
    hub.chmod(0o755)
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = subprocess.run([ROOT / "docker/install-connectors.sh"], env=variables, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (status, installed)


def test_every_login_is_one_that_the_broker_knows(services):
    options = parse_jaas(services["broker"]["environment"]["KAFKA_LISTENER_NAME_HOST_PLAIN_SASL_JAAS_CONFIG"]).options
    accounts = {key.removeprefix("user_"): value for key, value in options.items() if key.startswith("user_")}
    texts = [value for service in services.values() for value in service.get("environment", {}).values()]
    texts += [path.read_text() for path in (ROOT / "docker/config").iterdir()]
    texts += [config["content"] for config in resolve("confluent", "configs").values()]
    logins = set(re.findall(r'username="(.+?)" password="(.+?)"', "\n".join(texts)))
    logins |= {tuple(text.split(":")) for name, text in services["flink"]["environment"].items() if "LOGIN" in name}
    assert logins | set(scenario.PASSWORDS.items()) <= set(accounts.items())
    assert {grant.user for grant in compose.GRANTS} <= set(accounts)


def test_the_confluent_stack_has_the_ports_of_kafka_data_lineage():
    published = {int(port["published"]) for each in resolve("confluent").values() for port in each.get("ports", ())}
    assert published >= {19094, 8081, 8083, 8088, 9200, 9300, 9021, 8080, 80}


def test_the_open_source_stack_has_nothing_of_confluent_or_elastic():
    services = resolve("open-source")
    assert re.findall(r"(?i)confluent\w*|elastic\w*|ksqldb:", json.dumps(services).replace(str(ROOT), "")) == []
    assert "connect" not in {service["build"]["target"] for service in services.values() if "build" in service}


def test_audit_routes_cover_topics_groups_and_transactions():
    config = json.loads((ROOT / "docker/config/audit-routes.json").read_text())
    routed = {
        (pattern.removeprefix("crn:///kafka=*/"), category)
        for pattern, route in config["routes"].items()
        for category, topics in route.items()
        if set(topics.values()) == {scenario.AUDIT_TOPIC}
    }
    assert routed >= {
        ("topic=*", "produce"),
        ("topic=*", "consume"),
        ("group=*", "consume"),
        ("transaction-id=*", "produce"),
    }
    assert list(config["destinations"]["topics"]) == [scenario.AUDIT_TOPIC]
