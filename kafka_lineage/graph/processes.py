"""Makes the nodes that move data: each definition with the clients that it claims, and each other application."""

from dataclasses import dataclass, field

from kafka_lineage.definitions import Definition, NodeType
from kafka_lineage.graph.declarations import Declarations
from kafka_lineage.graph.model import Doubt, LineageGraph, Node, make_id
from kafka_lineage.identity.application import Application, EvidenceRank, IdentityKey
from kafka_lineage.identity.clients import ClientKind, ksql_query_in, without_counters
from kafka_lineage.identity.principals import short_name
from kafka_lineage.pacing import paced


def identity_id(cluster: str, identity_key: IdentityKey) -> str:
    name = "" if identity_key.rank is EvidenceRank.PRINCIPAL else identity_key.name
    # Ids are released, so this rank keeps the word that they were first made with.
    rank = "CROWD" if identity_key.rank is EvidenceRank.UNATTRIBUTED else identity_key.rank.name
    return make_id(cluster, rank, name, identity_key.account)


@dataclass(slots=True, eq=False)
class _Declared:
    definitions: list[Definition] = field(default_factory=list)
    applications: dict[Application, str] = field(default_factory=dict)
    """With the cluster of each."""


def add_processes(graph: LineageGraph, applications: dict[str, list[Application]], declarations: Declarations) -> None:
    declared: dict[tuple[NodeType, str, str], _Declared] = {}
    for definition in declarations.all_definitions:
        entry = declared.setdefault((definition.type, definition.system, definition.name), _Declared())
        entry.definitions.append(definition)
        entry.applications |= _claims(graph, definition, declarations)
    claimants: dict[Application, list[_Declared]] = {}
    for entry in declared.values():
        for application in entry.applications:
            claimants.setdefault(application, []).append(entry)
    nodes = {
        entry: _add_declared(graph, entry, {p: c for p, c in entry.applications.items() if len(claimants[p]) == 1})
        for _, entry in sorted(declared.items())
    }
    for cluster, members in applications.items():
        for application in paced(members):
            rivals = claimants.get(application, [])
            if len(rivals) != 1:
                _contest(graph, _add_application(graph, cluster, application), [nodes[entry] for entry in rivals])


def _claims(graph: LineageGraph, definition: Definition, declarations: Declarations) -> dict[Application, str]:
    home = graph.clusters.resolve(definition.cluster)
    away = {graph.settle(flow.ref).namespace for flow in definition.reads if flow.ref.type == "topic"} - {home}
    claims: dict[Application, str] = {}
    for claim in definition.claims:
        # MirrorMaker 2 reads on one cluster and writes on another, and its twin in the other direction has its name.
        claims |= {
            p: home
            for p in declarations.claimed(home, claim)
            if not (away and ClientKind.MIRROR in p.kinds and p.reads)
        }
        for cluster in sorted(away):
            claims |= {p: cluster for p in declarations.claimed(cluster, claim) if ClientKind.MIRROR in p.kinds}
    return {
        application: cluster
        for application, cluster in claims.items()
        if application.rule is None or application.rule.name == definition.name
    }


def _add_declared(graph: LineageGraph, entry: _Declared, applications: dict[Application, str]) -> Node:
    first = entry.definitions[0]
    namespace = first.system if first.type == "job" else graph.clusters.resolve(first.cluster)
    own_id = make_id(first.type, first.system, first.name)
    # A connector keeps the id that its clients gave it, whether or not its Connect cluster is polled.
    node_id = (
        identity_id(namespace, IdentityKey(EvidenceRank.CONNECTOR, first.name)) if first.type == "connector" else own_id
    )
    node = Node(own_id if node_id in graph.by_id else node_id, first.type, first.name, namespace)
    node.definitions = entry.definitions
    node.internal = all(definition.internal for definition in entry.definitions)
    node.other_activity = list({id(d.seen): d.seen for d in entry.definitions if d.seen}.values())
    if applications:
        node.application = Application(set(), set())
        for application in applications:
            node.application.absorb(application)
        node.application.notes.clear()
        node.application.why.add(f"Its definition in {first.system or 'a saved file'} names these clients.")
    other_ids = [
        identity_id(cluster, identity_key)
        for application, cluster in applications.items()
        for identity_key in application.identity_keys
    ]
    return graph.add(node, own_id, *other_ids)


def _add_application(graph: LineageGraph, cluster: str, application: Application) -> Node:
    ids = [identity_id(cluster, identity_key) for identity_key in sorted(application.identity_keys)]
    # Rules can part clients that share an identity key, and a contested connector shares one with its definitions.
    free = (candidate for candidate in ids if candidate not in graph.by_id)
    node_id = next(free, None) or make_id(*ids, *sorted(application.normalised_ids))
    node_type, name = _identify(application)
    return graph.add(Node(node_id, node_type, name, cluster, application=application), *ids)


def _identify(application: Application) -> tuple[NodeType, str]:
    identity_keys = sorted(application.identity_keys)
    best = identity_keys[0]
    name = best.name
    groups = [identity_key for identity_key in identity_keys if identity_key.rank is EvidenceRank.GROUP]
    if best.rank is EvidenceRank.GROUP and len(groups) > 1:
        name = next((h.name for h in identity_keys if h.rank in (EvidenceRank.CLIENT, EvidenceRank.PRINCIPAL)), name)
    elif best.rank is EvidenceRank.CLIENT:
        siblings = [identity_key for identity_key in identity_keys if identity_key.rank is EvidenceRank.CLIENT]
        name = without_counters(name) if len(siblings) > 1 or name[-1] in "*#" else name
    elif best.rank is EvidenceRank.UNATTRIBUTED:
        name = f"{short_name(best.account)}: {name}"
    if application.kinds & {ClientKind.CONNECTOR, ClientKind.MIRROR}:
        return "connector", name
    if best.rank is EvidenceRank.QUERY or ksql_query_in(best.name):
        return "ksql-query", ksql_query_in(name) or name
    if ClientKind.STREAMS in application.kinds:
        return "streams-app", name
    return "flink-job" if ClientKind.FLINK in application.kinds else "application", name


def _contest(graph: LineageGraph, node: Node, rivals: list[Node]) -> None:
    if not rivals:
        return
    names = ", ".join(sorted(rival.name for rival in rivals))
    reason = f"Several definitions ({names}) claim the same clients, so their traffic cannot be told apart."
    node.notes.append(reason)
    for rival in rivals:
        graph.edge(node, rival).doubts += (Doubt(reason),)
        graph.edge(rival, node).doubts += (Doubt(reason),)
