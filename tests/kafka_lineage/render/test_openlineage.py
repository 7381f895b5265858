import json

from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from kafka_lineage.config import Cluster, Config, Label
from kafka_lineage.facts import Action, Activity, ActivityKey, FactSet, History
from kafka_lineage.render.openlineage import events_of, render
from testbed.openlineage import NOON, Asked, ask, dataset, event, sample_events, schema

CONFIG = Config(
    clusters=(Cluster(id="c1", brokers=("b1:9092",)),), labels=(Label(match="*", owner="shop", tags=("pii", "a=b")),)
)


def seen(user, client, action, name, granted=True):
    return Activity(ActivityKey("c1", f"User:{user}", client, action, name, granted=granted), History(NOON, NOON))


def traffic():
    return [
        seen("billing", "billing", Action.READ, "orders"),
        seen("billing", "billing", Action.WRITE, "invoices"),
        seen("billing", "billing", Action.WRITE, "secret", granted=False),
        seen("ANONYMOUS", "rdkafka", Action.READ, "invoices"),
        seen("ANONYMOUS", "rdkafka", Action.WRITE, "clicks"),
    ]


def test_flows_become_events_and_a_refusal_does_not():
    events = events_of(Asked(FactSet(traffic()), CONFIG).graph(include="denied"))
    [billing] = [each for each in events if each["job"]["name"] == "billing"]
    names = [[(d["namespace"], d["name"]) for d in billing[side]] for side in ("inputs", "outputs")]
    assert names == [[("kafka://b1:9092", "orders")], [("kafka://b1:9092", "invoices")]]


def test_our_events_give_the_same_paths_when_read_back():
    lines = render(Asked(FactSet(traffic()), CONFIG).graph()).encode().splitlines()
    affected = ask(*lines).affected("orders")
    assert {"billing", "invoices"} < affected.keys()
    assert "clicks" not in affected


def test_all_that_we_write_is_valid_by_the_specification(samples):
    schemas = [json.loads(path.read_text()) for path in (samples / "openlineage-spec").rglob("*.json")]
    registry = Registry().with_resources((each["$id"], Resource.from_contents(each)) for each in schemas)

    def check(value, url):
        checker = Draft202012Validator.FORMAT_CHECKER
        Draft202012Validator({"$ref": url}, registry=registry, format_checker=checker).validate(value)

    lines = [line for listed in sample_events(samples).values() for line in listed]
    kinds = set()
    for each in events_of(ask(*lines, others=traffic(), config=CONFIG).graph(include="columns,removed")):
        check(each, each["schemaURL"])
        for holder in (each["job"], *each["inputs"], *each["outputs"]):
            kinds |= holder["facets"].keys()
            for facet in holder["facets"].values():
                check(facet, facet["_schemaURL"])
    assert kinds == {"jobType", "ownership", "tags", "schema", "columnLineage"}


def test_marquez_gets_a_type_for_each_field_and_namespaces_that_it_can_list():
    sent = {
        "elasticsearch://es2:9200,es1:9200": "elasticsearch://es1:9200",
        "postgres://[::1]:5432": "postgres://_::1_:5432",
        "jdbc:unresolved:my sink": "jdbc:unresolved:my_sink",
        "redshift://dw.abc1.eu-west-1.redshift.amazonaws.com:5439": "redshift://dw.eu-west-1:5439",
        "snowflake://xy123.eu-west-1": "snowflake://xy123.eu-west-1.aws",
    }
    outputs = [dataset(f"t{number}", space, schema=schema("id")) for number, space in enumerate(sent)]
    [ours] = events_of(ask(event(outputs=outputs)).graph(include="columns"))
    assert {output["namespace"] for output in ours["outputs"]} == set(sent.values())
    assert [bool(f["type"]) for output in ours["outputs"] for f in output["facets"]["schema"]["fields"]] == [True] * 5
