import pytest

from flink_trace.settings import Settings
from flink_trace.worker.sampling import Sampler


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sample": 10}, "from 0 to 1"),
        ({"sample": float("nan")}, "from 0 to 1"),
        ({"sample": 0.1}, "needs sample_by"),
        ({"to": "s3://bucket/traces"}, "a folder, or kafka://"),
        ({"to": "kafka://user:secret@broker:9092/traces"}, "a folder, or kafka://"),
        ({"max_value_bytes": -1}, "max_value_bytes"),
        ({"max_buffer_bytes": 0}, "max_buffer_bytes"),
        ({"mask": frozenset([""])}, "empty field name"),
    ],
)
def test_bad_settings_name_their_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        Settings(**{"to": "traces", **options})


def test_the_topic_has_a_default():
    assert Settings(to="kafka://a:1,b:2").kafka_address == ("a:1,b:2", "data-lineage-flink-traces")


def test_about_the_share_of_keys_is_chosen_whatever_form_a_record_has():
    by_name = Sampler(Settings(to="traces", sample=0.1, sample_by="card"))
    by_position = Sampler(Settings(to="traces", sample=0.1, sample_by=1))
    chosen = [n for n in range(5000) if by_name.chooses({"card": n})]
    assert 400 < len(chosen) < 600
    assert chosen == [n for n in range(5000) if by_name.chooses(f'{{"other": 1, "card": "{n}"}}')]
    assert chosen == [n for n in range(5000) if by_position.chooses(("x", n))]


@pytest.mark.parametrize("record", ["not json", {"other": 1}, {"card": None}, None])
def test_a_record_with_no_key_is_traced(record):
    assert Sampler(Settings(to="traces", sample=0, sample_by="card")).chooses(record)


def test_records_with_no_key_are_reported_once_and_cannot_turn_a_sample_into_everything():
    warnings = []
    sampler = Sampler(Settings(to="traces", sample=0.01, sample_by="card"), warn=warnings.append)
    assert sum(sampler.chooses({"other": n}) for n in range(50_000)) == 1500
    assert ['sample_by finds no "card"' in warning for warning in warnings] == [True]


def test_a_row_that_has_not_been_given_its_names_is_sampled_by_its_types_names():
    sampler = Sampler(Settings(to="traces", sample=0, sample_by="card", always=frozenset("7")), ("id", "card"))
    assert [sampler.chooses((1, card)) for card in (6, 7)] == [False, True]
