import pytest

from kafka_lineage.facts.client_ids import normalise_client_id, proves_nothing
from kafka_lineage.identity.principals import short_name

UUID = "0b96eef5-29bc-489f-9955-d4e29b7cbddd"


@pytest.mark.parametrize(
    ("client_id", "normalised_id"),
    [
        ("shop-1", "shop-1"),
        ("producer-shop-1", "producer-shop-1"),
        ("sync-123456789012", "sync-123456789012"),
        ("consumer-shop-1-12", "consumer-shop-1-#"),
        ("connector-consumer-s3-7-eu-10", "connector-consumer-s3-7-eu-#"),
        (f"stats-{UUID}-StreamThread-3-0_11-producer", "stats-*-StreamThread-#-producer"),
        ("billing-7d9f8b6c5d-x2x4z", "billing-*"),
        ("billing-ip-10-0-3-17", "billing-ip-*"),
        ("billing-1767600000000", "billing-*"),
        ("producer-sink-3-9041", "producer-sink-3-#"),
        ("consumer-console-consumer-48211-1", "consumer-console-consumer-#-#"),
        (
            "east->west|MirrorSourceConnector-2|replication-consumer",
            "east->west|MirrorSourceConnector-#|replication-consumer",
        ),
    ],
)
def test_only_what_differs_between_instances_is_masked(client_id, normalised_id):
    assert normalise_client_id(client_id) == normalised_id


@pytest.mark.parametrize(
    "client_id",
    [
        "",
        "rdkafka",
        "sarama",
        "producer-7",
        "consumer-3",
        "consumer-null-1",
        "aiokafka-0.14.0",
        "kafka-python-producer-2",
        UUID,
        f"client-{UUID}",
    ],
)
def test_a_default_or_random_id_proves_nothing(client_id):
    assert proves_nothing(normalise_client_id(client_id))


@pytest.mark.parametrize(
    ("principal", "name"),
    [
        ("User:billing", "billing"),
        ("User:OU=Apps,CN=billing\\, EU,O=Example", "billing, EU"),
        ("User:billing/host1.example.com@EXAMPLE.COM", "billing"),
        ("User:billing@EXAMPLE.COM", "billing"),
        ("User:billing@example.com", "billing@example.com"),
        ("User:arn:aws:sts::000000000000:assumed-role/billing/i-01", "billing"),
    ],
)
def test_principals_are_shown_by_their_short_name(principal, name):
    assert short_name(principal) == name
