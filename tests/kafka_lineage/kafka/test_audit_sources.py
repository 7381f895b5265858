from kafka_lineage.kafka.audit_sources import audit_sources
from kafka_lineage.settings import Settings


def outline(**flags):
    sources = audit_sources(Settings.load(bootstrap_server="home:9092", **flags))
    return [(each.connection.bootstrap_servers, each.topics, each.cluster, each.describes_itself) for each in sources]


def test_the_default_is_confluent_s_topic_beside_ours():
    assert outline() == [("home:9092", ("confluent-audit-log-events",), "", True)]


def test_a_cluster_that_keeps_the_logs_of_others_does_not_name_their_events():
    assert outline(audit_bootstrap_server="logs:9092", audit_topics="a,b") == [("logs:9092", ("a", "b"), "", False)]


def test_the_file_replaces_the_default_topic_but_not_one_that_was_asked_for(tmp_path):
    config = tmp_path / "lineage.toml"
    config.write_text('[[clusters]]\nid = "east"\nbrokers = ["east:9092"]\naudit_topics = ["audit"]\n')
    assert outline(config=config) == [("east:9092", ("audit",), "east", True)]
    assert [each[0] for each in outline(config=config, audit_topics="own")] == ["east:9092", "home:9092"]
