"""Naming, over recordings of real clients. `python -m tests.estate.record` makes them anew."""

import functools

import pytest

from testbed import estate_design
from testbed.audit import scope
from testbed.estate_scoring import AUDITED, dependants, recorded, stands_for, steps, true_flows, truth

TRUTH = truth()
lineage = functools.cache(recorded)


@functools.cache
def found(mode):
    return dependants(lineage(mode), TRUTH)


def named_edges(graph, name):
    nodes = {node["id"]: name(node) for node in graph["nodes"]}
    return sorted((nodes[edge["source"]], nodes[edge["target"]]) for edge in graph["edges"])


def test_the_recordings_are_of_the_estate_as_it_is_designed():
    assert TRUTH == estate_design.APPLICATIONS


@pytest.mark.parametrize("mode", AUDITED)
def test_no_certain_path_is_false(mode):
    assert found(mode).certain - found(mode).true == set()
    assert found(mode).certain_steps - found(mode).true_steps == set()


@pytest.mark.parametrize("mode", AUDITED)
def test_impact_misses_no_dependant(mode):
    assert found(mode).true - found(mode).listed == set()


@pytest.mark.parametrize("mode", AUDITED)
def test_what_names_itself_is_certain(mode):
    assert steps([each for each in TRUTH if each.names_itself]) - found(mode).certain_steps == set()


@pytest.mark.parametrize("mode", AUDITED)
def test_the_topics_are_those_in_use_and_no_others(mode):
    nodes = lineage(mode).graph(scope())["nodes"]
    assert {node["name"] for node in nodes if node["type"] == "topic"} - {estate_design.FORBIDDEN_TOPIC} == set(
        estate_design.TOPICS
    )


@pytest.mark.parametrize("mode", AUDITED)
def test_a_refusal_is_no_flow_but_is_shown_on_request(mode):
    def touching(graph):
        topics = {node["id"] for node in graph["nodes"] if node["name"] == estate_design.FORBIDDEN_TOPIC}
        return [edge["evidence"] for edge in graph["edges"] if {edge["source"], edge["target"]} & topics]

    assert touching(lineage(mode).graph(scope())) == []
    refusals = touching(lineage(mode).graph(scope(include="denied")))
    assert refusals
    assert all(evidence == ["denied"] for evidence in refusals)


def test_with_a_user_each_nodes_and_edges_equal_the_truth():
    def name(node):
        (only,) = stands_for(node, TRUTH)
        return only

    graph, flows = lineage("own").graph(scope()), true_flows(TRUTH)
    assert sorted(name(node) for node in graph["nodes"] if node["name"] != estate_design.FORBIDDEN_TOPIC) == sorted(
        flows
    )
    assert named_edges(graph, name) == sorted(flows.edges)
    assert found("own").certain == found("own").true


def test_without_the_plugin_the_admin_collector_gives_every_consumer_groups_edges():
    graph = lineage("admin").graph(scope())
    nodes = {node["id"]: node for node in graph["nodes"]}
    reads = {
        (nodes[edge["source"]]["name"], group) for edge in graph["edges"] for group in nodes[edge["target"]]["groups"]
    }
    assert reads == {
        (topic, group)
        for application in TRUTH
        for group, topics in application.reads.items()
        for topic in topics
        if group and "share-group" not in application.traits
    }
    assert [(coverage["readers"], coverage["writers"]) for coverage in graph["coverage"]] == [("groups", "none")]


def test_the_admin_collector_says_that_it_cannot_see_into_a_share_group():
    assert any("mail-workers" in warning["message"] for warning in lineage("admin").graph(scope())["warnings"])
