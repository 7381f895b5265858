"""Links that may exist. They are never drawn, and `impact` lists what lies behind them as uncertain."""

from operator import attrgetter, itemgetter

from kafka_lineage.definitions import Ref
from kafka_lineage.facts import Action
from kafka_lineage.graph.applications import fetches_key
from kafka_lineage.graph.clusters import DEFAULT, SCHEME
from kafka_lineage.graph.flows import UNATTRIBUTED_READS
from kafka_lineage.graph.model import Doubt, Node, PossibleFlows
from kafka_lineage.graph.tables import Cause, FetchesKey, Order, Sharer, Tables
from kafka_lineage.identity.application import EvidenceRank
from kafka_lineage.identity.clients import ClientKind
from kafka_lineage.identity.joining import SELF_CONTAINED, may_be_partial
from kafka_lineage.identity.principals import account_of


def offer_for_doubts(tables: Tables, node: Node, order: Order) -> None:
    """Files a process where the steps below look for it."""
    if not (application := node.application):
        return
    for fetches in application.may_read_any:
        tables.fetchers.add(fetches_key(tables, fetches), (order, node))
    if node.type == "connector":
        tables.connectors.add(node.name, node)
    elif not node.hidden and node.type != "ksql-query":
        reads = application.reads and not application.kinds & {ClientKind.CONNECTOR, ClientKind.MIRROR}
        writes = application.writes and not application.kinds & SELF_CONTAINED
        sharer = Sharer(order, node, reads, writes, application.rule is None and may_be_partial(application))
        for account in sorted(set(map(account_of, application.principals))):
            tables.sharers.add((node.namespace, account), sharer)


def add_shared_principal(tables: Tables, key: tuple[str, str]) -> None:
    """Under one principal, a reader and a writer may be one application, unless both are whole as they are."""
    members = sorted(tables.sharers.get(key), key=attrgetter("order"))
    members = members if len(members) > 1 else []
    reason = f"They share {key[1]}, and nothing shows whether they are one application."
    readers, writers = [member for member in members if member.reads], [member for member in members if member.writes]
    unsettled_readers, unsettled_writers = ([each for each in side if each.is_unsettled] for side in (readers, writers))
    for turn, sides in enumerate(((readers, unsettled_writers), (unsettled_readers, writers))):
        near, far = (dict.fromkeys(member.node for member in side) for side in sides)
        _add_possible(tables, (1, key, turn), PossibleFlows(reason, near, far))


def add_unattributed_reads(tables: Tables, key: FetchesKey) -> None:
    """Any group of unattributed clients may read any of their topics that commits do not settle."""
    groups = dict.fromkeys(node for _, node in sorted(tables.fetchers.get(key), key=itemgetter(0)))
    possible = PossibleFlows(UNATTRIBUTED_READS, {}, groups)
    cluster = tables.graph.clusters.resolve(key[0])
    for fetch in (fetch for fetches in tables.fetches.get(key) for fetch in fetches):
        if topic := tables.graph.by_ref.get(Ref("topic", cluster, fetch.key.resource)):
            possible.readers[topic] = None
            possible.fetches.setdefault(topic, []).append(fetch)
    _add_possible(tables, (0, key), possible)


def _add_possible(tables: Tables, order: Order, wanted: PossibleFlows) -> None:
    """The object is kept and changed, or all the nodes that hold it would change whenever one joins them."""
    possible = tables.possible_by_order.pop(order, wanted)
    if wanted.readers and wanted.writers:
        possible.readers, possible.writers, possible.fetches = wanted.readers, wanted.writers, wanted.fetches
        tables.possible_by_order[order] = possible
        tables.editor.touch_possible(possible)
        row = order, possible
        for node in possible.readers | possible.writers:
            tables.possible_flows.add(node, row)


def add_mirror_doubts(tables: Tables, reader: Node) -> None:
    """With no definition to go by, MirrorMaker's reader on one cluster may feed its namesake on another."""
    application = reader.application
    if not application or ClientKind.MIRROR not in application.kinds or not tables.graph.holds(reader):
        return
    if reader.definitions or not application.topics(Action.READ):
        return
    reason = "MirrorMaker 2 runs under this name on both clusters. Pass --connect to see which topic feeds which."
    for name in {key.name.rpartition("|")[2] for key in application.identity_keys if key.rank is EvidenceRank.MIRROR}:
        for writer in tables.connectors.get(name):
            if writer.namespace != reader.namespace:
                tables.doubt(reader.id, writer.id, Cause.MIRROR, Doubt(reason))


def add_namesake_doubts(tables: Tables, name: str) -> None:
    """A topic whose cluster is not known stays its own node, yet may be its namesake on a cluster that is."""
    clusters = tables.clusters
    namesakes = [node for node in tables.graph.by_name.get(name, ()) if node.type == "topic"]
    if any(node.namespace not in clusters.known for node in namesakes):
        # With none in view, one stands for the rest, which spares an edge for each pair.
        in_view = [n for n in namesakes if not n.namespace.startswith(SCHEME) or n.namespace in clusters.known]
        addressed = (n for n in namesakes if not clusters.is_placeholder(n.namespace))
        in_view = in_view or sorted(addressed, key=lambda n: n.namespace)[:1]
        for node in namesakes:
            if clusters.is_placeholder(node.namespace):
                note = f"Its cluster is unresolved: {node.namespace} names no broker. Fix the job's settings."
                tables.notes.add(node.id, (Cause.TOPIC_NAMESAKE, note))
                continue
            if node.namespace in clusters.known:
                continue
            by_brokers = node.namespace.startswith(SCHEME)
            others = [n for n in (in_view if by_brokers else namesakes) if n is not node]
            if others and (by_brokers or node.namespace == DEFAULT):
                reason = f"{name} in {node.namespace} may be on a known cluster. List its brokers in lineage.toml."
                tables.notes.add(node.id, (Cause.TOPIC_NAMESAKE, reason))
                for other in others:
                    tables.doubt(node.id, other.id, Cause.TOPIC_NAMESAKE, Doubt(reason))
                    tables.doubt(other.id, node.id, Cause.TOPIC_NAMESAKE, Doubt(reason))
