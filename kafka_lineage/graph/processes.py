"""Makes the nodes that move data: each definition with the clients that it claims, and each other application."""

from collections.abc import Iterable, Sequence
from operator import itemgetter

from kafka_lineage.definitions import Definition, NodeType
from kafka_lineage.graph.applications import claimed
from kafka_lineage.graph.ids import identity_id
from kafka_lineage.graph.model import Doubt, make_id
from kafka_lineage.graph.tables import Cause, DefinitionKey, IdRank, Order, Placed, Process, Tables
from kafka_lineage.identity.application import Application, EvidenceRank, IdentityKey, combined
from kafka_lineage.identity.clients import ClientKind, ksql_query_in, without_counters
from kafka_lineage.identity.principals import short_name


def _take_ids(tables: Tables, order: Order, node_id: str, others: Iterable[str]) -> None:
    for wanted in {node_id: None, **dict.fromkeys(others)}:
        tables.ids.add(wanted, (order, node_id))


def _is_free(tables: Tables, order: Order, wanted: str) -> bool:
    return all(other >= order for other, _ in tables.ids.get(wanted))


def _keep_former_ids(tables: Tables, node_id: str, process: Process) -> None:
    for identity_key in sorted(process.application.former_keys) if process.application else ():
        tables.ids.add(identity_id(process.namespace, identity_key), ((IdRank.FORMER, process.order), node_id))


def define_process(tables: Tables, key: DefinitionKey) -> None:
    """A definition takes the clients that it alone claims."""
    rows = sorted(tables.definitions.get(key), key=itemgetter(0))
    if not (definitions := tuple(definition for _, found in rows for definition in found)):
        return
    first, order = definitions[0], (IdRank.DEFINITION, key)
    namespace = first.system if first.type == "job" else tables.resolve(first.cluster)
    node_id = own_id = make_id(*key)
    # A connector keeps the id that its clients gave it, whether or not its Connect cluster is polled.
    if first.type == "connector":
        by_clients = identity_id(namespace, IdentityKey(EvidenceRank.CONNECTOR, first.name))
        node_id = by_clients if _is_free(tables, order, by_clients) else own_id
        if first.earlier_cluster is not None:
            former = identity_id(tables.resolve(first.earlier_cluster), IdentityKey(EvidenceRank.CONNECTOR, first.name))
            tables.ids.add(former, ((IdRank.FORMER, order), node_id))
    claims = {placed[:2]: placed for each in definitions if each.claims for placed in _claims(tables, each)}
    own = []
    for claim, placed in claims.items():
        tables.claimants.add(claim, (key, node_id))
        if all(rival == key for rival, _ in tables.claimants.get(claim)):
            own.append(placed)
    application = combined(placed.application for placed in own) if own else None
    if application:
        application.notes.clear()
        application.why.add(f"Its definition in {first.system or 'a saved file'} names these clients.")
    others = [identity_id(placed.cluster, each) for placed in own for each in sorted(placed.application.identity_keys)]
    _take_ids(tables, order, node_id, [own_id, *others])
    tables.processes.add(
        node_id, process := Process(order, first.type, first.name, namespace, application, definitions)
    )
    _keep_former_ids(tables, node_id, process)


def _claims(tables: Tables, definition: Definition) -> list[Placed]:
    home = tables.resolve(definition.cluster)
    spaces = {flow.ref.namespace for flow in definition.reads if flow.ref.type == "topic"}
    away = set(map(tables.resolve, spaces)) - {home}
    found: list[Placed] = []
    for claim in definition.claims:
        # MirrorMaker 2 reads on one cluster and writes on another, and its twin in the other direction has its name.
        found += (p for p in claimed(tables, home, claim) if not (away and _is_mirror(p) and p.application.reads))
        for cluster in sorted(away):
            found += filter(_is_mirror, claimed(tables, cluster, claim))
    return [p for p in found if p.application.rule is None or p.application.rule.name == definition.name]


def _is_mirror(placed: Placed) -> bool:
    return ClientKind.MIRROR in placed.application.kinds


def name_process(tables: Tables, key: tuple[str, Order]) -> None:
    """An application is a node of its own, unless exactly one definition claims it."""
    for application in tables.applications.get(key):
        if len(rivals := tables.claimants.get(key)) == 1:
            return
        cluster, order = key[0], (IdRank.APPLICATION, key)
        ids = [identity_id(cluster, identity_key) for identity_key in sorted(application.identity_keys)]
        # Rules can part clients that share an identity key, and a contested connector shares one with its definitions.
        by_clients = (*ids, *sorted(application.normalised_ids))
        free = (candidate for candidate in (*ids, make_id(*by_clients)) if _is_free(tables, order, candidate))
        node_id = next(free, None) or make_id(*by_clients, *sorted(application.principals))
        _take_ids(tables, order, node_id, ids)
        process = Process(order, *_identify(application), cluster, application, is_contested=bool(rivals))
        tables.processes.add(node_id, process)
        _keep_former_ids(tables, node_id, process)
        if rivals:
            _contest(tables, node_id, rivals)


def assign_listed_group(tables: Tables, key: tuple[str, str]) -> None:
    cluster, name = key
    for group in tables.listed_groups.get(key):
        _, node_id = min(tables.ids.get(identity_id(cluster, IdentityKey(EvidenceRank.GROUP, name))))
        tables.listings.add(node_id, (cluster, name, group))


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


def _contest(tables: Tables, node_id: str, rivals: Sequence[tuple[DefinitionKey, str]]) -> None:
    names = ", ".join(sorted(name for (_, _, name), _ in rivals))
    reason = f"Several definitions ({names}) claim the same clients, so their traffic cannot be told apart."
    tables.notes.add(node_id, (Cause.CONTEST, reason))
    for _, rival in sorted(rivals):
        tables.doubt(node_id, rival, Cause.CONTEST, Doubt(reason))
        tables.doubt(rival, node_id, Cause.CONTEST, Doubt(reason))
