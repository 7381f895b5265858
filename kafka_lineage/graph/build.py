"""Makes the graph from the facts. The same facts give the same graph, in whatever order they came."""

from operator import attrgetter

from kafka_lineage.config import Config, Tuning
from kafka_lineage.facts import Action, Activity, FactSet
from kafka_lineage.graph import doubts, flows, labels
from kafka_lineage.graph.declarations import Declarations
from kafka_lineage.graph.groups import listed_groups
from kafka_lineage.graph.internals import mark_internals
from kafka_lineage.graph.model import Estate
from kafka_lineage.graph.permissions import add_permissions
from kafka_lineage.graph.processes import add_processes, handle_id
from kafka_lineage.identity.application import Handle, Strength
from kafka_lineage.identity.joining import name_clients
from kafka_lineage.identity.observed import CLIENT_ACTIONS
from kafka_lineage.pacing import paced


def build_estate(facts: FactSet, config: Config, tuning: Tuning, permissions: bool = False) -> Estate:
    estate = Estate(facts, config, tuning)
    activities: dict[str, list[Activity]] = {}
    for fact in paced(facts.activities(*CLIENT_ACTIONS)):
        activities.setdefault(estate.clusters.of_audit(fact.key.cluster), []).append(fact)
    audited = {estate.clusters.of_audit(f.key.cluster) for f in facts.activities(Action.FEED) if f.key.group == "reads"}
    groups = {
        cluster: {
            name: group for name, group in sorted(listed.items()) if flows.worth_listing(name, cluster in audited)
        }
        for cluster, listed in listed_groups(facts).items()
    }
    parties = {
        cluster: name_clients(
            activities.get(cluster, ()),
            estate.clusters.names(cluster),
            config,
            tuning,
            [group.party(name) for name, group in groups.get(cluster, {}).items()],
        )
        for cluster in sorted({*activities, *groups})
    }
    declarations = Declarations(estate, parties, groups)

    flows.add_stores(estate, declarations)
    add_processes(estate, parties, declarations)
    processes = [(node, node.party) for node in estate.graph if node.party]
    for node, party in paced(processes):
        flows.add_observed(estate, node, party)
    for node in [node for node in estate.graph if node.definitions]:
        flows.add_declared(estate, node)
    for cluster, listed in groups.items():
        for name, group in listed.items():
            flows.add_listed(estate, cluster, estate.by_id[handle_id(cluster, Handle(Strength.GROUP, name))], group)

    doubts.add_crowds(estate, processes)
    mark_internals(estate, processes)
    doubts.add_pools(estate, processes)
    doubts.add_mirror_doubts(estate, processes)
    doubts.add_namesake_doubts(estate)
    if permissions:
        add_permissions(estate)
    _apply_labels(estate)
    # So that of two equally short paths, the same is given whichever fact came first.
    for node in paced(estate.graph):
        node.inputs.sort(key=attrgetter("source.id"))
        node.outputs.sort(key=attrgetter("target.id"))
    return estate


def _apply_labels(estate: Estate) -> None:
    for statement in estate.facts.statements(labels.ASPECT):
        if labelled := estate.by_id.get(statement.key.subject):
            labelled.label_statements.append(statement)
    for node in estate.graph if any(label.internal is not None for label in estate.config.labels) else ():
        if marks := [label.internal for label in labels.matching_labels(estate, node) if label.internal is not None]:
            node.internal = marks[0]
            node.plumbing &= node.internal
