"""Today's code gives the answers that release 0.1.0 gave, and still has every name that it had."""

import pytest

from tests.compatibility import questions, recorded
from tests.compatibility.product import run
from tests.compatibility.surface import SURFACES


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with questions.demo_server(tmp_path_factory.mktemp("demo")) as service:
        yield service.ready()


@pytest.mark.parametrize("name", questions.COMMANDS)
def test_command(name):
    recorded.check(name, questions.ask(questions.COMMANDS[name]))


@pytest.mark.parametrize("name", questions.ROUTES)
def test_route(server, name):
    recorded.check(name, questions.get(server, questions.ROUTES[name]))


@pytest.mark.parametrize("name", questions.SAME_OVER_HTTP)
def test_route_answers_as_the_command_did(server, name):
    reply = questions.get(server, f"/api/v1/{questions.SAME_OVER_HTTP[name]}")
    assert reply["status"] == 200
    assert list(recorded.differences(recorded.load(name)["answer"], reply["answer"])) == []


def test_served_metrics(server):
    recorded.check("http-metrics", server.metrics())


def test_html_names_every_node():
    status, page, _ = run("graph", "--demo", "--format", "html")
    assert status == 0
    assert [node["name"] for node in recorded.load("graph")["answer"]["nodes"] if node["name"] not in page] == []


@pytest.mark.parametrize("name", SURFACES)
def test_surface(name):
    recorded.check(name, SURFACES[name]())


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda graph: graph["edges"][0].update(requests=1), r"edges\[0\].requests was \d+, and is 1"),
        (lambda graph: graph["nodes"][0].update(internal=0), "internal was False, and is 0"),
        (lambda graph: graph["nodes"][0].pop("owner"), "owner is gone"),
        (lambda graph: graph["edges"].pop(), r"edges had \d+ items"),
    ],
)
def test_a_changed_answer_fails_but_an_added_key_does_not(change, complaint):
    today = recorded.load("graph")
    today["answer"]["nodes"][0]["added"] = True
    recorded.check("graph", today)
    change(today["answer"])
    with pytest.raises(AssertionError, match=complaint):
        recorded.check("graph", today)
