"""Each row of the table in docs/kafka-versions.md, on a real broker of that version."""

import json
import re
import subprocess
import sys

import pytest

from demo.local.process import LaunchError
from testbed.versions import VersionedBroker
from tests.deploy import small_shop
from tests.deploy.test_own_cluster import DOCS, documented_rights, flows
from tests.deploy.tools import tool
from tests.support.rights import grant

pytestmark = pytest.mark.versions

ROWS = re.findall(
    r"(?m)^\| (\d+\.\d+\.\d+) \| (ZooKeeper|KRaft) \| (11|17) \| ([^|]+) \|", (DOCS / "kafka-versions.md").read_text()
)


def rows(*, plugin):
    found = [row[:3] for row in ROWS if ("Authorizer" in row[3]) == plugin]
    assert found
    return pytest.mark.parametrize(("version", "metadata", "java"), found)


def broker_of(folder, version, metadata, java, **options):
    """Java 17 is the one on the PATH, which the other tests need."""
    program = tool("java-11", "java") if java == "11" else "java"
    options |= {"version": version, "zookeeper": metadata == "ZooKeeper", "java_program": program}
    return VersionedBroker(folder=folder, users=small_shop.USERS, **options)


@rows(plugin=True)
def test_the_plugin_and_the_whole_path(tmp_path, version, metadata, java):
    properties = {"lineage.audit.topic.partitions": 1}
    with broker_of(tmp_path, version, metadata, java, plugin=True, properties=properties) as broker:
        assert f"Kafka version: {version}" in broker.output()
        grant(broker, "lineage", documented_rights("own-cluster.md"))
        small_shop.check_whole_path(broker, tmp_path / "lineage", command_config=broker.command_config("lineage"))


@rows(plugin=False)
def test_the_collector_alone(tmp_path, version, metadata, java):
    with broker_of(tmp_path, version, metadata, java, authorizer=True) as broker:
        assert f"Kafka version: {version}" in broker.output()
        grant(broker, "lineage", documented_rights("no-audit-log.md"))
        small_shop.trade(broker)
        source = [f"kafka://{broker.bootstrap}", "--command-config", broker.command_config("lineage")]
        command = [sys.executable, "-m", "kafka_lineage", "graph", "--format=json", *source]
        graph = json.loads(subprocess.check_output(command, timeout=60))
        permitted = json.loads(subprocess.check_output([*command, "--include=permitted"], timeout=60))
    assert flows(graph) == {("orders", "billing")}
    assert [edge["lag"] for edge in graph["edges"]] == [0]
    assert [(each["readers"], each["writers"]) for each in graph["coverage"]] == [("groups", "none")]
    assert ("shop", "orders") in flows(permitted)


def test_with_zookeeper_the_default_authorizer_is_refused_with_the_remedy(tmp_path):
    properties = {"lineage.audit.authorizer": "org.apache.kafka.metadata.authorizer.StandardAuthorizer"}
    broker = broker_of(tmp_path, "3.9.1", "ZooKeeper", "17", plugin=True, properties=properties)
    with pytest.raises(LaunchError), broker:
        pass
    assert "set lineage.audit.authorizer=kafka.security.authorizer.AclAuthorizer" in broker.output()
