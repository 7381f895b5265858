"""What the estate runs. A recording saves it as truth.json."""

from dataclasses import dataclass, field

SHARED_USER = "platform-apps"
CONNECT_USER = "svc-connect"
WORKER_GROUP = "estate-workers"
FORBIDDEN_TOPIC = "payroll"


@dataclass(frozen=True)
class Application:
    name: str
    runtime: str
    """java, streams, connect, librdkafka or aiokafka."""
    reads: dict[str, list[str]] = field(default_factory=dict)
    """Topics by group; under "" for a consumer that has none."""
    writes: list[str] = field(default_factory=list)
    traits: list[str] = field(default_factory=list)
    """transactional, new-protocol, share-group, chosen-id, monitor or refused."""
    instances: int = 1

    @property
    def user(self):
        return CONNECT_USER if self.runtime == "connect" else f"svc-{self.name}"

    @property
    def inputs(self):
        return {topic for topics in self.reads.values() for topic in topics}

    @property
    def names_itself(self):
        """Whether its traffic alone ties its reads to its writes, under any principal."""
        return self.runtime in ("streams", "connect") or bool({"transactional", "chosen-id"} & set(self.traits))


APPLICATIONS = [
    Application("crm-export-2", "connect", writes=["customers"]),
    Application("lake-7-eu", "connect", {"connect-lake-7-eu": ["route-stats", "tax-lines"]}),
    Application("checkout", "java", writes=["orders"]),
    Application("order-router", "java", {"order-router": ["orders", "customers"]}, ["orders.routed"], instances=2),
    Application("warehouse", "java", {"picking": ["orders.routed"], "restocking": ["returns"]}, ["shipments"]),
    Application("ledger", "java", {"ledger-v2": ["payments"]}, ["ledger-entries"], ["transactional"]),
    Application("pricing", "java", {"price-feed": ["click-counts"]}, ["prices"], ["chosen-id"]),
    Application("search-indexer", "java", {"search": ["customers", "prices"]}, traits=["new-protocol"]),
    Application("mailer", "java", {"mail-workers": ["notifications"]}, traits=["share-group"]),
    Application("cache-warmer", "java", {"": ["prices"]}),
    Application("route-stats", "streams", {"route-stats": ["shipments"]}, ["route-stats"], ["transactional"]),
    Application("click-counter", "streams", {"click-counter-v3": ["clicks"]}, ["click-counts"]),
    Application("payments-gateway", "librdkafka", {"card-charges": ["orders"]}, ["payments"], ["chosen-id"]),
    Application("notifier", "librdkafka", {"notifier": ["shipments"]}, ["notifications"]),
    Application("web-tracker", "librdkafka", writes=["clicks"]),
    Application("tax-report", "librdkafka", {"tax": ["ledger-entries"]}, ["tax-lines"], ["transactional"]),
    Application("recommender", "librdkafka", {"recommender": ["clicks"]}, traits=["new-protocol"]),
    Application("returns-desk", "aiokafka", {"returns-desk": ["payments"]}, ["returns"]),
    Application("lag-monitor", "librdkafka", traits=["monitor"]),
    Application("curious-intern", "librdkafka", traits=["refused"]),
]
TOPICS = sorted({topic for application in APPLICATIONS for topic in (*application.inputs, *application.writes)})
