"""All that can be checked of the Docker stack without an engine."""

import json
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
FILES = {"confluent": ["docker-compose.yml"], "open-source": ["docker-compose.yml", "docker/open-source.yml"]}
SCRIPTS = [*ROOT.glob("*.sh"), *ROOT.glob("scripts/*.sh")]


def resolve(variant):
    options = [f"--file={name}" for name in FILES[variant]] + ["--profile=flink", "--profile=spline"]
    command = [tool("docker-compose"), *options, "config", "--format=json"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


@pytest.fixture(scope="module", params=FILES)
def services(request):
    return resolve(request.param)


def test_hadolint_passes():
    subprocess.run([tool("hadolint"), "docker/Dockerfile"], cwd=ROOT, check=True)


def test_shellcheck_passes():
    subprocess.run([tool("shellcheck"), "--external-sources", *SCRIPTS], cwd=ROOT, check=True)


@pytest.mark.parametrize("script", [path for path in SCRIPTS if path.name != "test.sh"], ids=lambda path: path.name)
def test_scripts_use_nothing_that_macos_lacks(script):
    commands = r"\b(mapfile|readarray|coproc|declare -[Agn]|local -[An]|wait -n|readlink -f)\b|^\s*timeout "
    newer = commands + r"|&>>|\|&|;;&|\w(,,|\^\^|@Q)\}"
    assert re.search(newer, script.read_text(), re.MULTILINE) is None


def test_every_file_that_is_mounted_or_copied_exists(services):
    mounts = [volume for service in services.values() for volume in service.get("volumes", ())]
    paths = [Path(volume["source"]) for volume in mounts if volume["type"] == "bind"]
    for sources in re.findall(r"^COPY (?!--from)(.*) \S+$", DOCKERFILE, re.MULTILINE):
        paths += [ROOT / source for source in sources.split()]
    assert len(paths) > 10
    assert [path for path in paths if not path.exists()] == []


def test_every_image_is_pinned_and_ours_do_not_run_as_root(services):
    stages = dict(re.findall(r"^FROM \S+ AS (\S+)\n((?:(?!FROM).*\n)*)", DOCKERFILE, re.MULTILINE))
    bases = set(re.findall(r"^FROM (\S+)", DOCKERFILE, re.MULTILINE)) - set(stages)
    images = bases | {service["image"] for service in services.values() if "image" in service}
    assert [image for image in images if not re.search(r":\d+\.\d+\.\d+", image)] == []
    for target in {service["build"]["target"] for service in services.values() if "build" in service}:
        assert re.findall(r"^USER (\S+)", stages[target], re.MULTILINE)[-1] not in ("0", "root")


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


def test_every_login_is_one_that_the_broker_knows(services):
    options = parse_jaas(services["broker"]["environment"]["KAFKA_LISTENER_NAME_HOST_PLAIN_SASL_JAAS_CONFIG"]).options
    accounts = {key.removeprefix("user_"): value for key, value in options.items() if key.startswith("user_")}
    texts = [value for service in services.values() for value in service.get("environment", {}).values()]
    texts += [path.read_text() for path in (ROOT / "docker/config").iterdir()]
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
