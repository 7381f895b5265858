"""Links that may exist. They are never drawn, and `impact` lists what lies behind them as uncertain."""

from kafka_lineage.facts import Action
from kafka_lineage.graph.clusters import DEFAULT, SCHEME
from kafka_lineage.graph.flows import UNATTRIBUTED_READS
from kafka_lineage.graph.model import Doubt, LineageGraph, Node, PossibleFlows
from kafka_lineage.identity.application import Application, EvidenceRank
from kafka_lineage.identity.clients import ClientKind
from kafka_lineage.identity.joining import may_be_partial
from kafka_lineage.identity.principals import account_of
from kafka_lineage.pacing import paced

_SELF_CONTAINED = {ClientKind.CONNECTOR, ClientKind.MIRROR, ClientKind.STREAMS}


def add_shared_principals(graph: LineageGraph, processes: list[tuple[Node, Application]]) -> None:
    """Under one principal, a reader and a writer may be one application, unless both are whole as they are."""
    by_account: dict[tuple[str, str], list[tuple[Node, Application]]] = {}
    for node, application in paced(processes):
        if not node.internal and node.type not in ("connector", "ksql-query"):
            for account in {
                account_of(principal) for principal in {fact.key.principal for fact in application.activities}
            }:
                by_account.setdefault((node.namespace, account), []).append((node, application))
    for (_, account), members in by_account.items():
        if len(members) < 2:
            continue
        reason = f"They share {account}, and nothing shows whether they are one application."
        readers = [(n, p) for n, p in members if p.reads and not p.kinds & {ClientKind.CONNECTOR, ClientKind.MIRROR}]
        writers = [(n, p) for n, p in members if p.writes and not p.kinds & _SELF_CONTAINED]
        _add_possible(
            PossibleFlows(reason, {n: None for n, _ in readers}, {n: None for n, p in writers if _unsettled(p)})
        )
        _add_possible(
            PossibleFlows(reason, {n: None for n, p in readers if _unsettled(p)}, {n: None for n, _ in writers})
        )


def add_unattributed_reads(graph: LineageGraph, processes: list[tuple[Node, Application]]) -> None:
    """Any group of unattributed clients may read any of their topics that commits do not settle."""
    possible_flows: dict[int, PossibleFlows] = {}
    for node, application in paced(processes):
        for fetches in application.may_read_any:
            if id(fetches) not in possible_flows:
                possible = possible_flows[id(fetches)] = PossibleFlows(UNATTRIBUTED_READS, {}, {})
                for fetch in sorted(fetches, key=lambda fact: fact.key):
                    if topic := graph.topic(graph.clusters.of_audit(fetch.key.cluster), fetch.key.resource):
                        possible.readers[topic] = None
                        possible.fetches.setdefault(topic, []).append(fetch)
            possible_flows[id(fetches)].writers[node] = None
    for possible in possible_flows.values():
        _add_possible(possible)


def _unsettled(application: Application) -> bool:
    return application.rule is None and may_be_partial(application)


def _add_possible(possible: PossibleFlows) -> None:
    if possible.readers and possible.writers:
        for node in possible.readers | possible.writers:
            node.possible_flows.append(possible)


def add_mirror_doubts(graph: LineageGraph, processes: list[tuple[Node, Application]]) -> None:
    """With no definition to go by, MirrorMaker's reader on one cluster may feed its namesake on another."""
    reason = "MirrorMaker 2 runs under this name on both clusters. Pass --connect to see which topic feeds which."
    readers = [
        (n, p) for n, p in processes if ClientKind.MIRROR in p.kinds and not n.definitions and p.topics(Action.READ)
    ]
    for reader, application in readers:
        names = {
            identity_key.name.rpartition("|")[2]
            for identity_key in application.identity_keys
            if identity_key.rank is EvidenceRank.MIRROR
        }
        for writer, _ in paced(processes):
            if writer.type == "connector" and writer.name in names and writer.namespace != reader.namespace:
                graph.edge(reader, writer).doubts += (Doubt(reason),)


def add_namesake_doubts(graph: LineageGraph) -> None:
    """A topic whose cluster is not known stays its own node, yet may be its namesake on a cluster that is."""
    clusters = graph.clusters
    by_name: dict[str, list[Node]] = {}
    for node in graph.nodes:
        if node.type == "topic":
            by_name.setdefault(node.name, []).append(node)
    for name, namesakes in by_name.items():
        # With none in view, one stands for the rest, which spares an edge for each pair.
        in_view = [n for n in namesakes if not n.namespace.startswith(SCHEME) or n.namespace in clusters.known]
        addressed = (n for n in namesakes if not clusters.is_placeholder(n.namespace))
        in_view = in_view or sorted(addressed, key=lambda n: n.namespace)[:1]
        for node in namesakes:
            if clusters.is_placeholder(node.namespace):
                node.notes.append(
                    f"Its cluster is unresolved: {node.namespace} names no broker. Mend the job's settings."
                )
                continue
            if node.namespace in clusters.known:
                continue
            by_brokers = node.namespace.startswith(SCHEME)
            others = [n for n in (in_view if by_brokers else namesakes) if n is not node]
            if others and (by_brokers or node.namespace == DEFAULT):
                reason = f"{name} in {node.namespace} may be on a cluster in view. List its brokers in lineage.toml."
                node.notes.append(reason)
                for other in others:
                    graph.edge(node, other).doubts += (Doubt(reason),)
                    graph.edge(other, node).doubts += (Doubt(reason),)
