"""Against a stand-in that answers in the documented shapes."""

import contextlib
import json
from urllib.parse import parse_qs, unquote

import pytest

from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.sources.collector import PollFailed
from kafka_lineage.sources.schema_registry.collector import SchemaRegistryCollector
from kafka_lineage.times import format_time
from testbed.traffic import START, facts_of, write
from tests.support.rest import Polling, RestServer


class Registry:
    """Cuts its pages at two, as one with a low limit does."""

    def __init__(self, lists_schemas=True):
        self.subjects = {}
        self.lists_schemas = lists_schemas
        self.fault = None
        self.add("a/money", "Money", {"cents": "long"})
        self.add("a/money", "Money", {"newer": "long"})
        self.add("other-value", "Other", {})
        self.add("orders-value", "Order", {"price": "Money"}, [{"name": "Money", "subject": "a/money", "version": 1}])

    def add(self, subject, name, fields, references=None):
        schema = {
            "type": "record",
            "name": name,
            "fields": [{"name": key, "type": kind} for key, kind in fields.items()],
        }
        versions = self.subjects.setdefault(subject, [])
        reply = {"subject": subject, "version": len(versions) + 1, "id": 1, "schema": json.dumps(schema)}
        versions.append(reply | ({"references": references} if references else {}))

    def __call__(self, path, _):
        if self.fault is not None:
            return self.fault() if callable(self.fault) else self.fault
        path, _, query = path.partition("?")
        match [unquote(part) for part in path.split("/")[1:]]:
            case ["schemas"] if self.lists_schemas:
                return [versions[-1] for versions in self.subjects.values()][int(parse_qs(query)["offset"][0]) :][:2]
            case ["subjects"]:
                return [*self.subjects, "just-deleted"]
            case ["subjects", subject, "versions", number] if subject in self.subjects:
                return self.subjects[subject][-1 if number == "latest" else int(number) - 1]
        return 404, {"error_code": 40401, "message": "not found"}


@contextlib.contextmanager
def watching(registry, **options):
    with RestServer(registry) as server:
        collector = SchemaRegistryCollector(server.url, "", 1, **options)
        with Polling(collector, facts_of([write("app", "orders")]), START) as polling:
            yield server, polling


def fields(polling, at=None):
    scope = QueryScope(now=polling.now, live=True, at=at and format_time(at))
    return [field["name"] for field in Lineage(polling.facts).details(scope, "orders")["schema"]]


@pytest.mark.parametrize("lists_schemas", [True, False])
def test_fields_and_versions_follow_the_registry_and_keep_their_past(lists_schemas):
    registry = Registry(lists_schemas)
    with watching(registry) as (server, polling):
        polling.poll()
        first = polling.now
        assert fields(polling) == ["price", "price.cents"]
        server.requests.clear()
        assert polling.poll() == []
        assert not any(path.endswith("/versions/1") for path in server.requests)

        registry.add("orders-value", "Order", {"total": "long"})
        polling.poll()
        assert (fields(polling), fields(polling, first)) == (["total"], ["price", "price.cents"])
        changed = Lineage(polling.facts).diff(QueryScope(now=polling.now, live=True), format_time(first))["changed"]
        assert [change["name"] for change in changed if change["what"] == "schema"] == ["orders"]

        registry.subjects.clear()
        polling.poll()
        assert fields(polling) == []


@pytest.mark.parametrize("fault", [(500, {}), (401, {}), (404, {}), b"<html>", {}, [{"subject": "a"}]])
def test_a_failing_registry(fault):
    registry = Registry()
    registry.fault = fault
    with watching(registry) as (_, polling), pytest.raises(PollFailed, match="Schema Registry"):
        polling.poll()


def test_a_slow_registry():
    registry = Registry()
    with watching(registry, timeout=0.05) as (server, polling):
        registry.fault = server.released.wait
        with pytest.raises(PollFailed, match="did not answer"):
            polling.poll()


def test_apicurio_lists_schemas_without_their_subjects():
    registry = Registry()

    def answer(path, body):
        return [{"schema": '"string"', "schemaType": "AVRO"}] if path.startswith("/schemas") else registry(path, body)

    with watching(answer) as (_, polling):
        polling.poll()
        assert fields(polling) == ["price", "price.cents"]


@pytest.mark.parametrize(("live_versions", "expected"), [(1, ["price", "price.cents"]), (0, [])])
def test_karapace_lists_soft_deleted_versions_unless_asked_for_them(live_versions, expected):
    registry, with_deleted = Registry(), Registry()
    with_deleted.add("orders-value", "Order", {"rolled_back": "long"})
    if not live_versions:
        del registry.subjects["orders-value"]

    def answer(path, body):
        if not path.startswith("/schemas"):
            return registry(path, body)
        latest = [versions[-1] for versions in with_deleted.subjects.values()]
        return [one for one in latest if one["subject"] != "orders-value"] if "deleted=true" in path else latest

    with watching(answer) as (_, polling):
        polling.poll()
        assert fields(polling) == expected
