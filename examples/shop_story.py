"""What happened in the example's shop: who used Kafka when, and how its systems were set up. It is all invented."""

from datetime import datetime
from typing import Any, NamedTuple

from kafka_lineage.times import DAY, HOUR, MINUTE, to_millis


def march(day: int, clock: str) -> int:
    return to_millis(datetime.fromisoformat(f"2026-03-{day:02}T{clock}:00Z"))


CLUSTER = "Xq3hT9eKc0mW7vLb2NgS1w"
BROKERS = ["kafka-1.shop.example:9092", "kafka-2.shop.example:9092"]
END = march(12, "09:30")
START = END - 40 * DAY
FEED_GAP = range(march(3, "04:00"), march(3, "07:00"))
INCIDENT = march(11, "14:02")
"""A column is left out of change capture. A new schema follows, and then the warehouse's sink fails."""
SINK_FAILS = INCIDENT + 4 * MINUTE
CRM_ENDS = END - 12 * DAY
RISK_BEGINS = march(9, "11:00")

CUSTOMERS, ORDERS, ENRICHED = "shop.public.customers", "shop.public.orders", "orders.enriched"


def between(start: int = START, end: int = END) -> list[int]:
    return list(range(start, end + 1, MINUTE))


def daily(hour: int, minutes: int) -> list[int]:
    return [time for time in between() if 0 <= time % DAY - hour * HOUR < minutes * MINUTE]


class Client(NamedTuple):
    user: str
    client_id: str
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    group: str = ""
    minutes: list[int] = between()
    granted: bool = True


def consumer(user: str, *topics: str, **more: Any) -> Client:
    return Client(user, f"consumer-{user}-1", topics, group=user, **more)


def producer(user: str, *topics: str, **more: Any) -> Client:
    return Client(user, "producer-1", writes=topics, **more)


def sink(name: str, *topics: str, **more: Any) -> Client:
    return Client("connect", f"connector-consumer-{name}-0", topics, group=f"connect-{name}", **more)


def streams(user: str, application: str, reads: tuple[str, ...], output: str, *internal: str) -> list[Client]:
    thread = f"{application}-6f1c2a9e-47b0-4d3a-9c55-0e8b7d21f4a6-StreamThread-1"
    own = tuple(f"{application}-{name}" for name in internal)
    repartitions = tuple(topic for topic in own if topic.endswith("-repartition"))
    return [
        Client(user, f"{thread}-consumer", reads + repartitions, group=application),
        Client(user, f"{thread}-producer", writes=(output, *own)),
    ]


KSQL = "_confluent-ksql-default_query_"
CLIENTS = [
    Client("connect", "connector-producer-shop-cdc-0", writes=(CUSTOMERS, ORDERS)),
    sink("orders-search", ENRICHED),
    Client("connect", "connector-dlq-producer-orders-search-0", writes=("orders.search.dlq",)),
    sink("warehouse", ORDERS, "revenue.hourly", minutes=between(end=SINK_FAILS)),
    sink("crm-export", CUSTOMERS, minutes=between(end=CRM_ENDS - MINUTE)),
    *streams("ksql", f"{KSQL}CSAS_ORDERS_ENRICHED_3", (ORDERS, CUSTOMERS), ENRICHED, "Join-repartition"),
    *streams("ksql", f"{KSQL}CTAS_REVENUE_HOURLY_5", (ENRICHED,), "revenue.hourly", "Aggregate-changelog"),
    *streams("recommender", "recommender", ("page.views", ORDERS), "recommendations", "basket-changelog"),
    producer("storefront", "page.views", "card-payments"),
    consumer("product-api", "recommendations"),
    consumer("billing", ENRICHED, "billing.retry"),
    producer("billing", "invoices", "billing.retry"),
    consumer("mailer", "invoices"),
    producer("mailer", "emails.sent"),
    consumer("ledger-export", "invoices", minutes=daily(2, 12)),
    Client("fraud", "fraud-detection-0", ("card-payments",), group="fraud-detection"),
    producer("fraud", "fraud-alerts"),
    consumer("risk-desk", "fraud-alerts", minutes=between(RISK_BEGINS)),
    producer("order-bridge", "orders.v1", minutes=between(end=END - 38 * DAY)),
    consumer("legacy-reports", "orders.v1", minutes=between(end=END - 23 * DAY)),
    # Two programs under one user, with the default client id: nothing says which of them writes the scores.
    Client("analytics", "rdkafka", ("page.views",), group="funnel"),
    Client("analytics", "rdkafka", (ENRICHED,), group="churn-model"),
    Client("analytics", "rdkafka", writes=("churn.scores",)),
    Client("topic-browser", "topic-browser", ("invoices",), minutes=between(march(10, "15:20"), march(10, "15:24"))),
    Client("intern", "notebook", (CUSTOMERS,), minutes=between(march(10, "10:05"), march(10, "10:11")), granted=False),
    producer("mailer", "emails.bounced", minutes=between(march(11, "17:45")), granted=False),
]

RATES = {
    CUSTOMERS: 1.8, ORDERS: 42.0, ENRICHED: 42.0, "revenue.hourly": 0.6, "orders.search.dlq": 0.1,
    "page.views": 1850.0, "recommendations": 310.0, "card-payments": 64.0, "fraud-alerts": 0.2,
    "invoices": 38.0, "billing.retry": 0.4, "emails.sent": 36.0, "churn.scores": 5.0, "orders.v1": 0.0,
}  # fmt: skip

# Besides one for each thing that the other users do. Each is a user, an operation, a topic and when it was made.
WIDE_USERS = ("connect", "ksql", "analytics", "topic-browser")
EXTRA_ACLS = [
    ("connect", "ALL", "*", START),
    ("ksql", "ALL", "*", START),
    ("analytics", "READ", "*", START),
    ("analytics", "WRITE", "churn.*", START),
    ("topic-browser", "READ", "*", START),
    ("contractor", "READ", "shop.*", START),
    ("billing", "WRITE", "orders.v1", START),
]

_DATABASE = {
    "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
    "database.hostname": "db.shop.example",
    "database.port": "5432",
    "database.dbname": "shop",
    "topic.prefix": "shop",
    "table.include.list": "public.customers,public.orders",
    "column.exclude.list": "public.customers.password_hash",
    "transforms": "unwrap",
    "transforms.unwrap.type": "io.debezium.transforms.ExtractNewRecordState",
}
_WAREHOUSE = {
    "connector.class": "io.confluent.connect.jdbc.JdbcSinkConnector",
    "connection.url": "jdbc:postgresql://warehouse.shop.example:5432/analytics",
    "topics": f"{ORDERS},revenue.hourly",
    "table.name.format": "public.${topic}",
    "transforms": "short,plain",
    "transforms.short.type": "org.apache.kafka.connect.transforms.RegexRouter",
    "transforms.short.regex": r"shop\.public\.(.*)",
    "transforms.short.replacement": "$1",
    "transforms.plain.type": "org.apache.kafka.connect.transforms.RegexRouter",
    "transforms.plain.regex": r"(.*)\.(.*)",
    "transforms.plain.replacement": "$1_$2",
}
_SEARCH = {
    "connector.class": "io.confluent.connect.elasticsearch.ElasticsearchSinkConnector",
    "connection.url": "http://search.shop.example:9200",
    "topics": ENRICHED,
    "errors.tolerance": "all",
    "errors.deadletterqueue.topic.name": "orders.search.dlq",
}
_CRM = {"connector.class": "io.confluent.connect.s3.S3SinkConnector", "s3.bucket.name": "shop-crm", "topics": CUSTOMERS}
_LEFT_OUT = "public.customers.password_hash,public.orders.currency"
_FAILURE = 'org.postgresql.util.PSQLException: null value in column "currency" violates not-null constraint'

# Each is a time, a connector, its settings (None once it is deleted), and its failure.
CONNECTORS: list[tuple[int, str, dict[str, str] | None, str | None]] = [
    (START, "shop-cdc", _DATABASE, None),
    (START, "warehouse", _WAREHOUSE, None),
    (START, "orders-search", _SEARCH, None),
    (START, "crm-export", _CRM, None),
    (CRM_ENDS, "crm-export", None, None),
    (INCIDENT, "shop-cdc", _DATABASE | {"column.exclude.list": _LEFT_OUT}, None),
    (SINK_FAILS, "warehouse", _WAREHOUSE, _FAILURE),
]

# By name: the kind, the topic, and the columns, of which the first is the key.
KSQL_SOURCES = {
    "CUSTOMERS": ("TABLE", CUSTOMERS, "ID:BIGINT NAME:STRING EMAIL:STRING COUNTRY:STRING"),
    "ORDERS": ("STREAM", ORDERS, "ID:BIGINT CUSTOMER_ID:BIGINT TOTAL:DOUBLE"),
    "ORDERS_ENRICHED": (
        "STREAM",
        ENRICHED,
        "CUSTOMER_ID:BIGINT ORDER_ID:BIGINT TOTAL:DOUBLE EMAIL:STRING COUNTRY:STRING",
    ),
    "REVENUE_HOURLY": ("TABLE", "revenue.hourly", "COUNTRY:STRING REVENUE:DOUBLE ORDERS:BIGINT"),
}
KSQL_QUERIES = {
    "CSAS_ORDERS_ENRICHED_3": f"""CREATE STREAM ORDERS_ENRICHED WITH (KAFKA_TOPIC='{ENRICHED}') AS
  SELECT O.CUSTOMER_ID AS CUSTOMER_ID, O.ID AS ORDER_ID, O.TOTAL AS TOTAL, C.EMAIL AS EMAIL, C.COUNTRY AS COUNTRY
  FROM ORDERS O JOIN CUSTOMERS C ON O.CUSTOMER_ID = C.ID
  EMIT CHANGES;""",
    "CTAS_REVENUE_HOURLY_5": """CREATE TABLE REVENUE_HOURLY WITH (KAFKA_TOPIC='revenue.hourly') AS
  SELECT COUNTRY, SUM(TOTAL) AS REVENUE, COUNT(*) AS ORDERS
  FROM ORDERS_ENRICHED WINDOW TUMBLING (SIZE 1 HOUR)
  GROUP BY COUNTRY
  EMIT CHANGES;""",
}

# Each is a time, a topic, and its value's fields from then on.
SCHEMAS = [
    (START, CUSTOMERS, "id:long name:string email:string country:string"),
    (START, ORDERS, "id:long customer_id:long total:double currency:string"),
    (INCIDENT + MINUTE, ORDERS, "id:long customer_id:long total:double"),
    (START, ENRICHED, "CUSTOMER_ID:long ORDER_ID:long TOTAL:double EMAIL:string COUNTRY:string"),
    (START, "revenue.hourly", "COUNTRY:string REVENUE:double ORDERS:long"),
    (START, "invoices", "invoice_id:string order_id:long amount:double billing_email:string"),
    (START, "page.views", "session:string path:string time:long"),
    (START, "card-payments", "card:string amount:double currency:string status:string"),
]
