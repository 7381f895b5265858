"""Schemathesis makes requests, valid and not, from the API's own description, and holds each reply against it."""

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from lineage_api.web.app import create_app
from tests.lineage_api.web.conftest import service_of
from tests.support import capped

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
DESCRIPTION = create_app(service_of()).openapi()
OPERATIONS = [(path, method) for path, methods in DESCRIPTION["paths"].items() for method in methods]
NEVER_ENDS = ("/api/v1/changes", "get")
# Made-up names would all be answered with 404.
KNOWN = {"node": "topic:invoices", "id": "topic:invoices", "focus": "topic:invoices", "from": "1h"}
KNOWN_TO_FLINK = {"job": "fraud-detection", "id": "310b1170598b778a"}


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with capped.served(tmp_path_factory.mktemp("server") / "log", "--demo") as client:
        yield str(client.base_url)


@pytest.mark.parametrize(("path", "method"), [each for each in OPERATIONS if each != NEVER_ENDS])
def test_every_reply_is_as_described(address, path, method):
    operation = schemathesis.openapi.from_dict(DESCRIPTION)[path][method]
    known = KNOWN_TO_FLINK if "/flink/" in path else {"id": "topic:payments"} if method == "delete" else KNOWN

    @settings(max_examples=15, phases=[Phase.generate])
    @given(st.one_of([operation.as_strategy(mode) for mode in schemathesis.GenerationMode]), st.booleans())
    def check(case, names_are_known):
        for parameters in (case.query, case.path_parameters) if names_are_known else ():
            parameters.update({name: known[name] for name in parameters if name in known})
        case.call_and_validate(base_url=address, checks=CHECKS, timeout=60)

    check()
