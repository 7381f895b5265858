"""The demo's topics, users, rights and flows, as data. The local and the Docker demo both load it."""

from dataclasses import dataclass
from typing import Literal

from demo import flink

AUDIT_TOPIC = "confluent-audit-log-events"
TRADES = "stock_trades"
BUYS = "stock_trades_buy"
SELLS = "stock_trades_sell"
UNDER_100 = "stock_trades_under_100"
LARGE_TRADES = "large_trades"
TOPICS = (TRADES, BUYS, SELLS, UNDER_100, LARGE_TRADES)
FLINK_TOPICS = (flink.PAYMENTS_TOPIC, flink.ALERTS_TOPIC)

CONNECT_USER = "connect"
CONNECT_GROUP = "connect-cluster"
LINEAGE_USER = "lineage"
VISITOR = "visitor"
"""May read every demo topic, in any group whose name starts with its own. Nothing runs as it until you do."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Application:
    """It runs as the user, and in the group, of its own name."""

    name: str
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Grant:
    user: str
    operation: Literal["ALL", "READ", "WRITE", "CREATE", "DESCRIBE"]
    resource: Literal["TOPIC", "GROUP", "CLUSTER"]
    name: str
    prefixed: bool = False


SPLITTER = Application(name="trade-splitter", reads=(TRADES,), writes=(BUYS, SELLS, UNDER_100))
PYTHON_CLIENTS = (
    Application(name="portfolio-tracker", reads=(BUYS, SELLS)),
    Application(name="bargain-watch", reads=(UNDER_100,)),
    Application(name="risk-checker", reads=(BUYS,), writes=(LARGE_TRADES,)),
)
INTRUDER = Application(name="intern", writes=(TRADES,))
"""Tries to write, and is refused."""
FRAUD_JOB = Application(name=flink.JOB_NAME, reads=(flink.PAYMENTS_TOPIC,), writes=(flink.ALERTS_TOPIC,))
CARD_TILLS = Application(name="card-tills", writes=(flink.PAYMENTS_TOPIC,))

# The local demo's connectors, from jvm/demo. They run as CONNECT_USER.
SOURCE = Application(name="datagen-trades", writes=(TRADES,))
SINK = Application(name="archive-trades", reads=(LARGE_TRADES,))
CONNECTORS = {
    SOURCE.name: {"connector.class": "io.kafkalineage.demo.TradeSourceConnector", "kafka.topic": TRADES},
    SINK.name: {"connector.class": "io.kafkalineage.demo.ArchiveSinkConnector", "topics": LARGE_TRADES},
}

_PERMITTED = (SPLITTER, *PYTHON_CLIENTS, FRAUD_JOB, CARD_TILLS)
PASSWORDS = {
    user: f"{user}-secret"
    for user in (*(application.name for application in _PERMITTED), INTRUDER.name, CONNECT_USER, LINEAGE_USER, VISITOR)
}


def grants_for(application: Application) -> list[Grant]:
    user = application.name
    return [
        *(Grant(user, "READ", "TOPIC", topic) for topic in application.reads),
        *(Grant(user, "WRITE", "TOPIC", topic) for topic in application.writes),
        *([Grant(user, "READ", "GROUP", user)] if application.reads else []),
    ]


GRANTS = (
    *(grant for application in _PERMITTED for grant in grants_for(application)),
    Grant(INTRUDER.name, "DESCRIBE", "TOPIC", TRADES),
    *(Grant(VISITOR, "READ", "TOPIC", topic) for topic in TOPICS),
    Grant(VISITOR, "READ", "GROUP", VISITOR, prefixed=True),
    Grant(CONNECT_USER, "ALL", "TOPIC", CONNECT_GROUP, prefixed=True),
    Grant(CONNECT_USER, "READ", "GROUP", "connect-", prefixed=True),
    Grant(CONNECT_USER, "WRITE", "TOPIC", TRADES),
    Grant(CONNECT_USER, "READ", "TOPIC", LARGE_TRADES),
    Grant(LINEAGE_USER, "READ", "TOPIC", AUDIT_TOPIC),
    Grant(LINEAGE_USER, "ALL", "TOPIC", "data-lineage", prefixed=True),
    Grant(LINEAGE_USER, "ALL", "TOPIC", "open-lineage-topic"),
    Grant(LINEAGE_USER, "READ", "GROUP", "data-lineage", prefixed=True),
    Grant(LINEAGE_USER, "DESCRIBE", "TOPIC", "*"),
    Grant(LINEAGE_USER, "DESCRIBE", "GROUP", "*"),
    Grant(LINEAGE_USER, "DESCRIBE", "CLUSTER", "kafka-cluster"),
)


def flows(*applications: Application) -> set[tuple[str, str]]:
    """Pairs of names, the way data moves."""
    reads = {(topic, application.name) for application in applications for topic in application.reads}
    return reads | {(application.name, topic) for application in applications for topic in application.writes}


LOCAL_FLOWS = flows(SOURCE, SPLITTER, *PYTHON_CLIENTS, SINK)
FLINK_FLOWS = flows(FRAUD_JOB, CARD_TILLS)
