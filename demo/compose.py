"""Loads the demo into the Docker stack: `topics` once the broker runs, then `pipeline`. Both are safe to repeat.

`flows` then waits until the graph shows the demo.
"""

import argparse
import os
import sys
from collections.abc import Mapping

import httpx
from confluent_kafka import KafkaError
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

from demo import scenario
from demo.clients import sign_in
from demo.local.process import LaunchError, wait_for
from demo.readiness import RECENT_SECONDS, FlowCheck
from demo.rights import create_acls
from demo.scenario import Grant

WINDOWED = "stock_trades_windowed"
SPLINE_TOPIC = "spline-lineage-topic"

GRANTS = (
    *scenario.GRANTS,
    Grant(scenario.LINEAGE_USER, "ALL", "TOPIC", "spline-", prefixed=True),
    Grant(scenario.LINEAGE_USER, "READ", "GROUP", "spline-", prefixed=True),
    Grant("spline", "READ", "TOPIC", SPLINE_TOPIC),
    Grant("spline", "READ", "GROUP", "spline"),
)
# So that the connectors that people add, ActiveMQ's among them, work without more ACLs.
CONFLUENT_GRANTS = (Grant(scenario.CONNECT_USER, "ALL", "TOPIC", "*"),)

CONFLUENT_CONNECTORS = {
    scenario.SOURCE.name: {
        "connector.class": "io.confluent.kafka.connect.datagen.DatagenConnector",
        "kafka.topic": scenario.TRADES,
        "quickstart": "stock_trades",
        "max.interval": "400",
        # The demo's other clients read plain JSON.
        "value.converter": "org.apache.kafka.connect.json.JsonConverter",
        "value.converter.schemas.enable": "false",
    },
    "elasticsearch-trades": {
        "connector.class": "io.confluent.connect.elasticsearch.ElasticsearchSinkConnector",
        "topics": WINDOWED,
        "connection.url": "http://elasticsearch:9200",
        "key.ignore": "true",
        "schema.ignore": "true",
        "behavior.on.null.values": "ignore",
    },
}
STATEMENTS = (
    f"""CREATE STREAM IF NOT EXISTS stock_trades
        (side STRING, quantity INT, symbol STRING, price INT, account STRING, userid STRING)
        WITH (KAFKA_TOPIC='{scenario.TRADES}', VALUE_FORMAT='JSON');""",
    f"""CREATE TABLE IF NOT EXISTS stock_trades_windowed WITH (KAFKA_TOPIC='{WINDOWED}', VALUE_FORMAT='AVRO') AS
        SELECT symbol, AS_VALUE(symbol) AS ticker, WINDOWSTART AS minute_start,
            COUNT(*) AS trades, SUM(quantity) AS shares
        FROM stock_trades WINDOW TUMBLING (SIZE 1 MINUTE) GROUP BY symbol EMIT CHANGES;""",
)
# ksqlDB chooses its query's name, so the query is not here. The sink's topic exists only if it runs.
CONFLUENT_FLOWS = scenario.flows(
    scenario.SOURCE,
    scenario.SPLITTER,
    *scenario.PYTHON_CLIENTS,
    scenario.Application(name="elasticsearch-trades", reads=(WINDOWED,)),
)


def admin_client(bootstrap: str) -> AdminClient:
    login = {"sasl.username": "admin", "sasl.password": "admin-secret"}
    return AdminClient(sign_in(bootstrap, scenario.VISITOR) | login)


def load_topics(bootstrap: str, *, confluent: bool, flink: bool) -> None:
    admin = admin_client(bootstrap)
    admin.list_topics(timeout=120)
    create_acls(admin, GRANTS + (CONFLUENT_GRANTS if confluent else ()))
    # The broker makes the audit topic too, but the forwarder may start before it has.
    names = (scenario.AUDIT_TOPIC, *scenario.TOPICS, *(scenario.FLINK_TOPICS if flink else ()), SPLINE_TOPIC)
    for creation in admin.create_topics([NewTopic(name, 1) for name in names], operation_timeout=60).values():
        if (error := creation.exception()) and error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
            raise LaunchError(f"A topic could not be created: {error}")


def load_pipeline(connect: str, ksqldb: str | None) -> None:
    if ksqldb:
        for statement in STATEMENTS:
            _send("ksqlDB", "POST", f"{ksqldb}/ksql", {"ksql": statement})
    connectors = CONFLUENT_CONNECTORS if ksqldb else scenario.CONNECTORS
    for name, config in connectors.items():
        _send(f"Connect, for {name},", "PUT", f"{connect}/connectors/{name}/config", config)
    wait_for(lambda: all(_is_running(connect, name) for name in connectors), "the connectors", 300, 0.5)


def wait_for_flows(check: FlowCheck, timeout: float) -> None:
    try:
        wait_for(check.passes, "the demo's flows", timeout, 1)
    except TimeoutError:
        raise LaunchError(check.diagnose()) from None


def _send(who: str, method: str, url: str, body: Mapping[str, str]) -> None:
    def accepted() -> bool:
        reply = httpx.request(method, url, json=body, timeout=120, trust_env=False)
        # 409 is a rebalance, and 503 a server that is not ready yet.
        if not reply.is_success and reply.status_code not in (409, 503):
            raise LaunchError(f"{who} answered {reply.status_code}: {reply.text}")
        return reply.is_success

    wait_for(accepted, url, 300, 1)


def _is_running(connect: str, name: str) -> bool:
    reply = httpx.get(f"{connect}/connectors/{name}/status", timeout=120, trust_env=False)
    parts = [reply.json()["connector"], *reply.json()["tasks"]] if reply.is_success else []
    for part in parts:
        if part["state"] == "FAILED":
            raise LaunchError(f"The connector {name} failed: {part.get('trace', '').partition(chr(10))[0]}")
    return len(parts) > 1 and all(part["state"] in ("RUNNING", "PAUSED") for part in parts)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m demo.compose", description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    topics, pipeline = steps.add_parser("topics"), steps.add_parser("pipeline")
    topics.add_argument("--bootstrap-server", required=True)
    topics.add_argument("--confluent", action="store_true")
    pipeline.add_argument("--connect", required=True)
    pipeline.add_argument("--ksqldb", help="with it, Confluent's connectors; without it, the local demo's")
    flows = steps.add_parser("flows")
    flows.add_argument("--bootstrap-server", required=True)
    flows.add_argument("--page", required=True)
    flows.add_argument("--variant", required=True, choices=("confluent", "open-source"))
    flows.add_argument("--timeout", type=float, default=180, help="seconds to wait")
    flows.add_argument("--recent", type=float, default=RECENT_SECONDS, help="seconds for which earlier traffic counts")
    options = parser.parse_args()
    flink = bool(os.environ.get("LINEAGE_DEMO_FLINK"))
    try:
        if options.step == "topics":
            load_topics(options.bootstrap_server, confluent=options.confluent, flink=flink)
        elif options.step == "pipeline":
            load_pipeline(options.connect, options.ksqldb)
        else:
            expected = CONFLUENT_FLOWS if options.variant == "confluent" else scenario.LOCAL_FLOWS
            expected = expected | (scenario.FLINK_FLOWS if flink else set())
            check = FlowCheck(options.page, admin_client(options.bootstrap_server), expected, options.recent)
            wait_for_flows(check, options.timeout)
    except (LaunchError, TimeoutError, httpx.TransportError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
