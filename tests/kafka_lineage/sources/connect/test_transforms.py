import pytest

from kafka_lineage.sources.connect import java
from tests.support.definitions import connector, routes, transforms

S3 = {"s3.bucket.name": "b", "topics.dir": ""}
UNWRAP = "io.debezium.transforms.ExtractNewRecordState"
PREDICATES = {
    "predicates": "isA,dead",
    "predicates.isA.type": "org.apache.kafka.connect.transforms.predicates.TopicNameMatches",
    "predicates.isA.pattern": "a.*",
    "predicates.dead.type": "org.apache.kafka.connect.transforms.predicates.RecordIsTombstone",
}


def router(regex, replacement, **more):
    return "RegexRouter", {"regex": regex, "replacement": replacement, **more}


def landing(topic, **steps):
    made = connector("S3SinkConnector", {"topics": topic} | S3 | PREDICATES | transforms(**steps))
    return {target.removeprefix("s3://b ") for _, target in routes(made)}, made.notes


@pytest.mark.parametrize(
    ("topic", "steps", "folders"),
    [
        ("orders_v1", [router("orders", "sales")], {"orders_v1"}),
        ("a.b", [router(r"(\w)\.(?<last>\w)", "${last}-$1$0")], {"b-aa.b"}),
        ("ab", [router("(.*)", "$12")], {"ab2"}),
        ("ab", [router(".*", "x")], {"x"}),
        ("ab", [router("a|ab", "x")], {"xb"}),
        ("ab", [router("(x)?(ab)", r"$1\$$2")], {"$ab"}),
        ("a.b", [router(r"\Qa.\E(\p{Lower}++)", "$1")], {"b"}),
        ("ab", [router("[a-z&&[^b]]+", "x")], {"ab"}),
        ("AB", [router("(?i)ab", "x")], {"x"}),
        ("a", [router("a", "b"), router("b", "c")], {"c"}),
        ("a", [router("(.*)", "x$1", predicate="isA"), router("(.*)", "y$1", predicate="isA")], {"xa"}),
        ("a", [router("(.*)", "x$1", predicate="isA", negate="true")], {"a"}),
        ("a", [router("(.*)", "x$1", predicate="dead")], {"a", "xa"}),
        ("a", [("Filter", {"predicate": "isA"})], set()),
        ("b", [("Filter", {"predicate": "isA"})], {"b"}),
        ("a", [("Filter", {"predicate": "dead"})], {"a"}),
        ("a", [("io.debezium.transforms.Filter", {})], {"a"}),
        ("a", [("TimestampRouter", {}), router("a-(.*)", "b-$1")], {"b-*"}),
    ],
)
def test_routing(topic, steps, folders):
    assert landing(topic, **{f"t{n}": step for n, step in enumerate(steps)})[0] == folders


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (router("(", "x"), "not a valid regular expression"),
        (router("(.*)", "$2"), "lacks a group"),
        (router("(a|aa)+\\1b", "x"), "takes too long"),
        (router("((a{999}){999}){999}", "x"), "too large"),
        (("com.acme.TenantRouter", {}), "is not known"),
        (("io.confluent.connect.transforms.ExtractTopic$Value", {}), "depends on each record"),
    ],
)
def test_a_route_that_cannot_be_told_is_a_note_and_no_guess(step, said):
    folders, notes = landing("a" * 200, t=step)
    assert folders == set()
    assert said in " ".join(notes)


@pytest.mark.parametrize(("text", "hashed"), [("", 0), ("hello", 99162322), ("polygenelubricants", -(2**31))])
def test_string_hash(text, hashed):
    assert java.string_hash(text) == hashed


def links(made):
    return {(link.source_column, link.target_column, link.kind, *link.unless) for link in made.columns}


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([], {("*", "*", "direct")}),
        (
            [(UNWRAP, {"add.fields": "op,table"})],
            {("after.*", "*", "direct"), ("op", "__op", "direct"), ("source.table", "__table", "direct")},
        ),
        (
            [("ReplaceField$Value", {"exclude": "a", "renames": "b:c"})],
            {("*", "*", "direct", "a", "b"), ("b", "c", "direct")},
        ),
        ([(UNWRAP, {}), ("ReplaceField$Value", {"include": "a"})], {("after.a", "a", "direct")}),
        ([("ReplaceField$Key", {"include": "a"}), ("Cast$Value", {})], {("*", "*", "direct")}),
        ([("MaskField$Value", {"fields": "a"})], {("*", "*", "direct", "a"), ("a", "a", "indirect")}),
        (
            [("ValueToKey", {"fields": "a"}), ("ReplaceField$Value", {"exclude": "a"})],
            {("*", "*", "direct", "a"), ("a", "a", "direct")},
        ),
        ([("HoistField$Value", {"field": "row"})], {("*", "row.*", "direct")}),
        ([("Flatten$Value", {"delimiter": "_"})], {("after.a", "after_a", "direct"), ("op", "op", "direct")}),
    ],
)
def test_fields_through_a_sink(steps, expected):
    chain = transforms(**{f"t{n}": step for n, step in enumerate(steps)})
    made = connector("S3SinkConnector", {"topics": "t"} | S3 | chain, columns={"t": ["after", "after.a", "op"]})
    assert links(made) == expected
    assert len(made.columns_known) == 1


def test_an_unknown_transform_leaves_columns_unknown():
    made = connector("S3SinkConnector", {"topics": "t"} | S3 | transforms(t=("com.acme.Encrypt$Value", {})))
    assert (routes(made), made.columns_known) == ({("t", "s3://b t")}, frozenset())


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, {("*", "before.*", "direct"), ("*", "after.*", "direct")}),
        (transforms(u=(UNWRAP, {})), {("*", "*", "direct")}),
        (
            transforms(u=(UNWRAP, {})) | {"column.exclude.list": r"s.t.ssn,s.other.x,.*\.pin"},
            {("*", "*", "direct", "pin", "ssn")},
        ),
        ({"column.include.list": "s.t.id"}, {("id", "before.id", "direct"), ("id", "after.id", "direct")}),
    ],
)
def test_debeziums_envelope(settings, expected):
    base = {"database.hostname": "db", "topic.prefix": "p", "table.include.list": "s.t"}
    assert links(connector("MySqlConnector", base | settings)) == expected
