"""What a principal, a client id or a lookup of offsets does not prove alone."""

import pytest

from kafka_lineage.graph.ids import identity_id
from kafka_lineage.identity.application import EvidenceRank, IdentityKey
from tests.support.log import CLUSTER, Log, scope

KAFKA_GO = "main@{} (github.com/segmentio/kafka-go)"


@pytest.fixture
def log():
    return Log()


def looks_up(client, group, topic, correlation, plugin=False):
    client.does("OffsetFetch", "Describe", "Group", group, correlation_id=str(correlation))
    told = {"group_id": group} if plugin else {}
    client.does("OffsetFetch", "Describe", "Topic", topic, correlation_id=str(correlation), **told)


def resolves(log, rank, name, user):
    return log.ask().lineage.details(scope(), identity_id(CLUSTER, IdentityKey(rank, name, f"User:{user}")))["name"]


@pytest.mark.parametrize("plugin", [False, True])
@pytest.mark.parametrize(
    ("member", "monitor"),
    [("data-lineage-forwarder", "data-lineage-admin"), ("lin", "lin-admin"), ("rdkafka", "rdkafka")],
)
def test_a_monitor_with_a_group_of_its_own_depends_on_nothing_that_it_watches(log, member, monitor, plugin):
    log.client("billing", "consumer-billing-1").reads("orders")
    log.client("watch", member).joins("watchers").reads("confluent-audit-log-events")
    looks_up(log.client("watch", monitor), "billing", "orders", 1, plugin)
    looks_up(log.client("watch", monitor), "watchers", "confluent-audit-log-events", 2, plugin)
    assert log.ask().affected("orders", include="internal") == {"billing": True}


@pytest.mark.parametrize("plugin", [False, True])
def test_an_idle_consumer_is_not_missed_though_it_also_watches_others(log, plugin):
    client = log.client("idle").joins("idle")
    looks_up(client, "idle", "orders", 1, plugin)
    looks_up(client, "other", "carts", 2, plugin)
    log.client("shop").writes("orders").writes("carts")
    assert (log.ask().affected("orders"), log.ask().affected("carts")) == ({"idle": False}, {})


def test_a_named_client_that_both_consumes_and_watches_stays_a_doubt_where_the_log_does_not_name_the_group(log):
    client = log.client("lag", "lag").joins("lag")
    looks_up(client, "billing", "orders", 1)
    log.client("shop").writes("orders")
    assert log.ask().affected("orders") == {"lag": False}


def test_we_are_behind_no_doubt_under_another_name_and_no_authentication(log):
    log.client("ANONYMOUS", "consumer-billing-1").reads("orders")
    ours = log.client("ANONYMOUS", "lin-api").joins("lin-api").reads("data-lineage-facts")
    ours.writes("data-lineage-facts").writes("lin-api-facts-changelog")
    assert log.ask().affected("orders") == {"billing": True}


@pytest.mark.parametrize(
    ("user", "producer", "address", "certain"),
    [
        ("team", "kafka-python-producer-1", "192.0.2.1", False),
        ("team", "rdkafka", "192.0.2.2", False),
        ("team", "rdkafka", "192.0.2.1", True),
        ("peek", "kafka-python-producer-1", "192.0.2.2", True),
    ],
)
def test_a_principal_alone_joins_neither_two_libraries_nor_two_hosts(log, user, producer, address, certain):
    log.client(user).joins("peek").reads("a")
    log.client(user, producer, address=address).writes("b")
    assert log.ask().affected("a")["b"] is certain
    assert resolves(log, EvidenceRank.PRINCIPAL, "", user) == "peek"


@pytest.mark.parametrize("client_id", ["vector", "some-new-framework", KAFKA_GO])
def test_one_id_in_unrelated_groups_is_several_applications(log, client_id):
    for host, name in enumerate(["web", "db"], 1):
        client = log.client("logs", client_id.format(name), address=f"192.0.2.{host}")
        client.joins(f"ship-{name}").reads(f"{name}-logs").writes(f"{name}-clean")
    affected = log.ask().affected("web-logs")
    assert {name for name, certain in affected.items() if certain} == {"ship-web"}
    assert "web-clean" in affected
    assert client_id == KAFKA_GO or resolves(log, EvidenceRank.CLIENT, client_id, "logs") == "ship-db"


def test_one_id_that_reads_on_one_host_and_writes_on_another_is_a_doubt(log):
    log.client("team", KAFKA_GO.format("a")).joins("mail").reads("a")
    log.client("team", KAFKA_GO.format("b"), address="192.0.2.2").writes("b")
    assert log.ask().affected("a") == {
        "mail": True,
        "team: main@random id (github.com/segmentio/kafka-go) (writers)": False,
        "b": False,
    }


@pytest.mark.parametrize(("address", "certain"), [("192.0.2.1", True), ("192.0.2.2", False)])
def test_ids_named_after_channels_are_default_ids(log, address, certain):
    log.client("pricing", "kafka-consumer-requests").joins("quotes").reads("requests")
    for topic in ("prices", "rejects"):
        log.client("pricing", f"kafka-producer-{topic}", address=address).writes(topic)
    affected = log.ask().affected("requests")
    assert (affected["quotes"], affected["prices"], affected["rejects"]) == (True, certain, certain)


def test_a_client_that_joined_an_application_still_finds_it_on_its_cluster(log):
    log.client("pricing", "kafka-consumer-requests").joins("quotes").reads("requests")
    log.client("pricing", "kafka-producer-prices").writes("prices")
    asked = log.ask()
    cluster = asked.lineage.details(scope(), "quotes")["namespace"]
    assert asked.lineage.details(scope(), f"application:kafka-producer-prices@{cluster}")["name"] == "quotes"


def test_an_instance_number_in_the_middle_splits_nothing(log):
    for number in (1, 2, 3):
        log.client("all", f"orders-worker{number}-in").joins("orders").reads("a")
        log.client("all", f"orders-worker{number}-out").writes("b")
    log.client("all", "team1-mail").reads("c")
    log.client("all", "team1-pay").writes("d")
    assert log.ask().flows() == {("a", "orders"), ("orders", "b"), ("c", "team1-mail"), ("team1-pay", "d")}


@pytest.mark.parametrize(("types", "ids"), [(["streams", "classic"], []), (["streams"], ["rdkafka"])])
def test_a_plain_consumer_is_no_streams_application(log, types, ids):
    for at, kind in enumerate(types):
        log.lists("group", "billing", {"topics": ["orders"], "type": kind, "client_ids": ids}, at)
    assert log.ask().nodes()["billing"]["type"] == "application"


@pytest.mark.parametrize("workspace", ["", "acme-prod-"])
def test_quix_streams_topics_are_folded_in_unless_someone_else_uses_them(log, workspace):
    own = [f"{workspace}{kind}__sums--a--default" for kind in ("changelog", "repartition")]
    log.client("sums").joins(f"{workspace}sums").reads("a").writes("b").writes(own[0]).writes(own[1]).reads(own[1])
    assert log.ask().affected("a") == {f"{workspace}sums": True, "b": True}
    log.client("peeker").reads(own[0])
    assert own[0] in log.ask().nodes()


def test_no_grant_is_proposed_that_covers_others_names(log):
    uuid = "0b1c2d3e-1111-4222-8333-444455556666"
    log.client("a").joins(uuid).joins(f"shop-{uuid}").joins(f"own-{uuid}")
    log.client("b").joins("shop-mail")
    commands = {row["resource"]: bool(row["command"]) for row in log.ask().rows("grants")}
    assert commands == {"(no fixed name)": False, "shop-": False, "own-": True, "shop-mail": True}
