"""The audit plugin gives the transactional id, which tells one `rdkafka` producer from another."""

from tests.support.log import Log, scope


def test_two_transactional_librdkafka_applications_under_one_user_each_have_their_own_certain_path():
    log = Log()
    for group, source, target in [("tax", "sales", "vat"), ("stock", "picks", "levels")]:
        log.client("apps").joins(group).reads(source)
        producer = log.client("apps", transactional_id=f"{target}-writer").writes(target)
        producer.does("TxnOffsetCommit", "Read", "Group", group)
        producer.does("TxnOffsetCommit", "Read", "Topic", source, group_id=group)
    log.client("apps").writes("clicks")

    affected = log.ask().lineage.impact(scope(), "topic:sales")["affected"]
    assert {hit["node"]["name"] for hit in affected if hit["certain"]} == {"tax", "vat"}
    assert "clicks" in {hit["node"]["name"] for hit in affected}
