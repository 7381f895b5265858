"""Makes the nodes that move data: each definition with the clients that it claims, and each other party."""

from dataclasses import dataclass, field

from kafka_lineage.definitions import Definition, NodeType
from kafka_lineage.graph.declarations import Declarations
from kafka_lineage.graph.model import Doubt, Estate, Node, make_id
from kafka_lineage.identity.application import Handle, Party, Strength
from kafka_lineage.identity.clients import Kind, ksql_query_in, without_counters
from kafka_lineage.identity.principals import short_name
from kafka_lineage.pacing import paced


def handle_id(cluster: str, handle: Handle) -> str:
    name = "" if handle.strength is Strength.PRINCIPAL else handle.name
    return make_id(cluster, handle.strength.name, name, handle.account)


@dataclass(slots=True, eq=False)
class _Declared:
    definitions: list[Definition] = field(default_factory=list)
    parties: dict[Party, str] = field(default_factory=dict)
    """With the cluster of each."""


def add_processes(estate: Estate, parties: dict[str, list[Party]], declarations: Declarations) -> None:
    declared: dict[tuple[NodeType, str, str], _Declared] = {}
    for definition in declarations.all_definitions:
        entry = declared.setdefault((definition.type, definition.system, definition.name), _Declared())
        entry.definitions.append(definition)
        entry.parties |= _claims(estate, definition, declarations)
    claimants: dict[Party, list[_Declared]] = {}
    for entry in declared.values():
        for party in entry.parties:
            claimants.setdefault(party, []).append(entry)
    nodes = {
        entry: _add_declared(estate, entry, {p: c for p, c in entry.parties.items() if len(claimants[p]) == 1})
        for _, entry in sorted(declared.items())
    }
    for cluster, members in parties.items():
        for party in paced(members):
            rivals = claimants.get(party, [])
            if len(rivals) != 1:
                _contest(estate, _add_party(estate, cluster, party), [nodes[entry] for entry in rivals])


def _claims(estate: Estate, definition: Definition, declarations: Declarations) -> dict[Party, str]:
    home = estate.clusters.resolve(definition.cluster)
    away = {estate.settle(flow.ref).namespace for flow in definition.reads if flow.ref.type == "topic"} - {home}
    claims: dict[Party, str] = {}
    for anchor in definition.claims:
        # MirrorMaker 2 reads on one cluster and writes on another, and its twin in the other direction has its name.
        claims |= {
            p: home for p in declarations.claimed(home, anchor) if not (away and Kind.MIRROR in p.kinds and p.reads)
        }
        for cluster in sorted(away):
            claims |= {p: cluster for p in declarations.claimed(cluster, anchor) if Kind.MIRROR in p.kinds}
    return {
        party: cluster for party, cluster in claims.items() if party.rule is None or party.rule.name == definition.name
    }


def _add_declared(estate: Estate, entry: _Declared, parties: dict[Party, str]) -> Node:
    first = entry.definitions[0]
    namespace = first.system if first.type == "job" else estate.clusters.resolve(first.cluster)
    own_id = make_id(first.type, first.system, first.name)
    # A connector keeps the id that its clients gave it, whether or not its Connect cluster is polled.
    node_id = handle_id(namespace, Handle(Strength.CONNECTOR, first.name)) if first.type == "connector" else own_id
    node = Node(own_id if node_id in estate.by_id else node_id, first.type, first.name, namespace)
    node.definitions = entry.definitions
    node.internal = all(definition.internal for definition in entry.definitions)
    node.signs = list({id(d.seen): d.seen for d in entry.definitions if d.seen}.values())
    if parties:
        node.party = Party(set(), set())
        for party in parties:
            node.party.absorb(party)
        node.party.notes.clear()
        node.party.why.add(f"Its definition in {first.system or 'a saved file'} names these clients.")
    other_ids = [handle_id(cluster, handle) for party, cluster in parties.items() for handle in party.handles]
    return estate.add(node, own_id, *other_ids)


def _add_party(estate: Estate, cluster: str, party: Party) -> Node:
    ids = [handle_id(cluster, handle) for handle in sorted(party.handles)]
    # Rules can part clients that share a handle, and a contested connector shares one with its definitions.
    free = (candidate for candidate in ids if candidate not in estate.by_id)
    node_id = next(free, None) or make_id(*ids, *sorted(party.stems))
    node_type, name = _identify(party)
    return estate.add(Node(node_id, node_type, name, cluster, party=party), *ids)


def _identify(party: Party) -> tuple[NodeType, str]:
    handles = sorted(party.handles)
    best = handles[0]
    name = best.name
    groups = [handle for handle in handles if handle.strength is Strength.GROUP]
    if best.strength is Strength.GROUP and len(groups) > 1:
        name = next((h.name for h in handles if h.strength in (Strength.CLIENT, Strength.PRINCIPAL)), name)
    elif best.strength is Strength.CLIENT:
        siblings = [handle for handle in handles if handle.strength is Strength.CLIENT]
        name = without_counters(name) if len(siblings) > 1 or name[-1] in "*#" else name
    elif best.strength is Strength.CROWD:
        name = f"{short_name(best.account)}: {name}"
    if party.kinds & {Kind.CONNECTOR, Kind.MIRROR}:
        return "connector", name
    if best.strength is Strength.QUERY or ksql_query_in(best.name):
        return "ksql-query", ksql_query_in(name) or name
    if Kind.STREAMS in party.kinds:
        return "streams-app", name
    return "flink-job" if Kind.FLINK in party.kinds else "application", name


def _contest(estate: Estate, node: Node, rivals: list[Node]) -> None:
    if not rivals:
        return
    names = ", ".join(sorted(rival.name for rival in rivals))
    reason = f"Several definitions ({names}) claim the same clients, so their traffic cannot be told apart."
    node.notes.append(reason)
    for rival in rivals:
        estate.edge(node, rival).doubts += (Doubt(reason),)
        estate.edge(rival, node).doubts += (Doubt(reason),)
