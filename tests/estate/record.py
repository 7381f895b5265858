"""Runs the estate on a real broker, and saves what was seen in tests/fixtures/estate.

    python -m tests.estate.record [own] [shared] [anonymous] [admin]

The first three record the audit plugin's events: with a user each, one user for all, and no authentication. The last
runs with no plugin, and saves the admin collector's facts. Each takes about a minute.
"""

import contextlib
import dataclasses
import gzip
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition
from confluent_kafka.admin import AclPermissionType, OffsetSpec

from demo.local import java
from demo.local.connect import ConnectWorker
from demo.local.process import Process, last_lines, wait_for
from demo.rights import create_acls
from demo.scenario import Grant
from testbed import estate_design
from testbed.audit import AuditFeed
from testbed.brokers import new_broker
from testbed.estate_design import APPLICATIONS
from testbed.estate_scoring import AUDITED, FIXTURES

MODES = (*AUDITED, "admin")
PARTITIONS = 2
# Two rounds of commits, of the monitor and of folding.
STEADY_SECONDS = 15


def user_of(application, mode):
    return {"shared": estate_design.SHARED_USER, "anonymous": None}.get(mode, application.user)


def command(application, broker, user, folder):
    if application.runtime in ("librdkafka", "aiokafka"):
        config = json.dumps(broker.client_config(user))
        return [sys.executable, "-m", "tests.estate.python_application", application.name, config]
    config = java.write_properties(folder / application.name / "client.properties", broker.java_config(user))
    lists = [",".join(application.traits), ",".join(application.writes)]
    reads = [f"{group}={','.join(topics)}" for group, topics in application.reads.items()]
    arguments = [config, application.name, application.runtime, *lists, *reads]
    return java.java_command("EstateApplication", *arguments, classpath=[folder], heap="128m")


def connector_config(application):
    if application.writes:
        return {"connector.class": "io.kafkalineage.demo.TradeSourceConnector", "kafka.topic": application.writes[0]}
    topics = ",".join(sorted(application.inputs))
    return {"connector.class": "io.kafkalineage.demo.ArchiveSinkConnector", "topics": topics}


def is_flowing(admin):
    """Whether every topic has records, and every consumer group has committed in each of its topics."""
    places = [TopicPartition(topic, number) for topic in estate_design.TOPICS for number in range(PARTITIONS)]
    ends = admin.list_offsets(dict.fromkeys(places, OffsetSpec.latest()))
    if {place.topic for place, end in ends.items() if end.result().offset} < set(estate_design.TOPICS):
        return False
    for application in APPLICATIONS:
        for group, topics in application.reads.items():
            if group and "share-group" not in application.traits:
                reply = admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(group)])[group].result()
                if {partition.topic for partition in reply.topic_partitions} < set(topics):
                    return False
    return True


@contextlib.contextmanager
def running_estate(mode, folder):
    source = Path(__file__).with_name("EstateApplication.java")
    libraries = java.kafka_libraries()
    subprocess.run(["javac", "-proc:none", "-nowarn", "-cp", libraries, "-d", folder, source], check=True)
    users = {user: "secret" for application in APPLICATIONS if (user := user_of(application, mode))}
    properties = {"allow.everyone.if.no.acl.found": True}
    broker = new_broker(folder / "kafka", users=users, authorizer=True, plugin=mode != "admin", properties=properties)
    with broker, contextlib.ExitStack() as started:
        admin = broker.admin()
        broker.create_topics(*estate_design.TOPICS, estate_design.FORBIDDEN_TOPIC, partitions=PARTITIONS)
        create_acls(admin, [Grant("*", "ALL", "TOPIC", estate_design.FORBIDDEN_TOPIC)], AclPermissionType.DENY)
        connectors = [application for application in APPLICATIONS if application.runtime == "connect"]
        user = user_of(connectors[0], mode)
        worker = ConnectWorker(
            broker=broker,
            folder=folder / "connect",
            user=user,
            group=estate_design.WORKER_GROUP,
            classpath=[java.jar("demo")],
        )
        started.enter_context(worker)
        for connector in connectors:
            worker.put_connector(connector.name, connector_config(connector))
        processes = []
        for application in APPLICATIONS:
            for _ in range(0 if application in connectors else application.instances):
                line = command(application, broker, user_of(application, mode), folder)
                processes.append(Process(application.name, line, folder / f"{application.name}.log"))
                started.callback(processes[-1].stop, grace=0)

        def all_run():
            for process in processes:
                assert process.running, f"{process.name} has stopped:\n{last_lines(process.output())}"
            return True

        wait_for(lambda: all_run() and is_flowing(admin), "every flow to run", timeout=240, interval=2)
        yield broker
        all_run()


def record(mode):
    with tempfile.TemporaryDirectory() as folder, running_estate(mode, Path(folder)) as broker:
        if mode == "admin":
            config = broker.command_config("svc-lag-monitor")
            export = [sys.executable, "-m", "kafka_lineage", "export", f"kafka://{broker.bootstrap}"]
            return subprocess.check_output([*export, "--command-config", config])
        time.sleep(STEADY_SECONDS)
        with AuditFeed(broker) as feed:
            return b"".join(line + b"\n" for line in sorted(feed.to_end(), key=lambda line: json.loads(line)["time"]))


def main(modes):
    if unknown := set(modes) - set(MODES):
        sys.exit(f"Unknown: {', '.join(unknown)}. Choose from {', '.join(MODES)}.")
    truth = ",\n".join(f"  {json.dumps(dataclasses.asdict(application))}" for application in APPLICATIONS)
    (FIXTURES / "truth.json").write_text(f'{{"applications": [\n{truth}\n]}}\n')
    for mode in modes or MODES:
        content = record(mode)
        (FIXTURES / f"{mode}.jsonl.gz").write_bytes(gzip.compress(content, mtime=0))
        print(f"{mode}: {len(content.splitlines())} lines", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
