"""The steps that put what the others have worked out into the graph."""

from dataclasses import replace
from operator import attrgetter, itemgetter

from kafka_lineage.definitions import Ref
from kafka_lineage.facts import Action
from kafka_lineage.graph.flows import OwnEdges
from kafka_lineage.graph.internals import stores_of_worker
from kafka_lineage.graph.labels import SOURCE, STORED_LABELS
from kafka_lineage.graph.model import Edge, Hidden, Node, make_id
from kafka_lineage.graph.tables import Addition, IdRank, Process, Tables
from kafka_lineage.graph.work import Table

_EVIDENCE = attrgetter("traffic", "other_activity", "declared", "refusals", "doubts")


def place_data(tables: Tables, name: Ref) -> None:
    parts = sorted(tables.data.get(name), key=attrgetter("order"))
    node = tables.editor.data_node(name) if parts else tables.graph.by_id.own.get(make_id(*name))
    if node is None:
        return
    node.descriptions = tuple(description for part in parts for description in part.descriptions)
    node.other_names = tuple(other for part in parts for other in part.other_names)
    activities = [fact for part in parts for fact in part.activities]
    node.creations, node.deletions, node.other_activity = (
        tuple(fact for fact in activities if fact.key.action is action)
        for action in (Action.CREATE, Action.DELETE, Action.GROW)
    )
    tables.editor.touch(node)
    tables.editor.data_changed.send(node)


def place_spelling(tables: Tables, ref: Ref) -> None:
    by_ref = tables.graph.by_ref
    if by_ref.pop(ref, None):
        tables.editor.note_renaming()
    for name in tables.name_of_spelling.get(ref):
        by_ref[ref] = tables.editor.data_node(name)


def place_names(table: Table[Ref, Ref], index: dict[Ref, list[Node]], tables: Tables, ref: Ref) -> None:
    if index.pop(ref, None):
        tables.editor.note_renaming()
    if names := table.get(ref):
        index[ref] = [tables.editor.data_node(name) for name in sorted(names)]


def place_process(tables: Tables, node_id: str) -> None:
    """A process owns its edges to topics and datasets."""
    editor, node = tables.editor, tables.graph.by_id.own.get(node_id)
    if processes := tables.processes.get(node_id):
        (process,) = processes
        node = node or editor.add(Node(node_id, process.type, process.name, process.namespace))
        edges = _fill(tables, node, process)
        _replace_edges(tables, node, edges.sources, writes=False)
        _replace_edges(tables, node, edges.targets, writes=True)
    elif node:
        for edge in node.own_edges:
            editor.data_changed.send(edge.other(node))
        editor.remove(node)
    if node:
        editor.touch(node)
        tables.process_changed.send(node)


def _fill(tables: Tables, node: Node, process: Process) -> OwnEdges:
    if node.name != process.name:
        tables.editor.rename(node, process.name)
    node.type, node.namespace, node.definitions = process.type, process.namespace, process.definitions
    node.application = application = process.application
    node.other_activity = tuple({id(d.seen): d.seen for d in node.definitions if d.seen}.values())
    activities = application.activities if application else ()
    node.leaves = tuple(fact for fact in activities if fact.key.action is Action.LEAVE and fact.key.granted)
    listings = sorted(tables.listings.get(node.id), key=itemgetter(0, 1))
    node.group_ids = tuple(group_id for _, _, group in listings for group_id in sorted(group.ids))
    edges = OwnEdges(tables, node)
    if application:
        edges.add_observed(application)
        for topic in stores_of_worker(application, edges.sources.values()):
            tables.hiding.add(topic, Hidden.INFRASTRUCTURE)
    for definition in node.definitions:
        edges.add_declared(definition)
    for cluster, _, group in listings:
        edges.add_listed(cluster, group)
    for topic in edges.internal:
        tables.hiding.add(topic, Hidden.INTERNAL)
    for topic in edges.copies():
        tables.copiers.add(topic, node)
    return edges


def _replace_edges(tables: Tables, node: Node, edges: dict[Node, Edge], writes: bool) -> None:
    """An edge that is as it was is left alone, and so is all that depends on it."""
    editor, present = tables.editor, node.targets if writes else node.sources
    trusts_equality = tables.additions.work.trusts_equality
    gone = {end: None for end, edge in present.items() if edge.is_owned and end not in edges}
    for end, edge in (*edges.items(), *gone.items()):
        if old := present.get(end):
            own = old.before_additions or old
            if edge and old.is_owned and trusts_equality and _EVIDENCE(own) == _EVIDENCE(edge):
                continue
            if old.before_additions or not old.is_owned:
                tables.additions.send((old.source.id, old.target.id))
        if writes:
            editor.put(node, end, edge)
        else:
            editor.put(end, node, edge)
        editor.data_changed.send(end)


def place_additions(tables: Tables, ends: tuple[str, str]) -> None:
    source, target = map(tables.graph.by_id.own.get, ends)
    if source is None or target is None:
        return
    old = source.targets.get(target)
    edge = own = (old.before_additions or old) if old and old.is_owned else None
    if additions := sorted(tables.additions.get(ends), key=_precedence):
        edge = replace(own, before_additions=own) if own else Edge(source, target, is_owned=False)
        for addition in additions:
            # One pair of keys is enough to say that two datasets may be one.
            if not (addition.namesakes and edge.doubts):
                edge.doubts += addition.doubts
                edge.declared += addition.declared
                edge.namesakes = edge.namesakes or addition.namesakes
    if edge is not old:
        tables.editor.put(source, target, edge)


def _precedence(addition: Addition) -> tuple[int, tuple[Ref, ...], tuple[int, ...], str]:
    ended = tuple(period.since for period in addition.declared)
    return addition.cause, addition.namesakes, ended, addition.doubts[0].reason


def place_notes(tables: Tables, node_id: str) -> None:
    if node := tables.graph.by_id.own.get(node_id):
        node.notes = tuple(note for _, note in sorted(set(tables.notes.get(node_id))))
        tables.editor.touch(node)


def place_possible_flows(tables: Tables, node: Node) -> None:
    node.possible_flows = tuple(flows for _, flows in sorted(tables.possible_flows.get(node), key=itemgetter(0)))
    tables.editor.touch(node)


def place_id(tables: Tables, wanted: str) -> None:
    by_id = tables.graph.by_id
    by_id.others.pop(wanted, None)
    by_id.former.discard(wanted)
    if rows := tables.ids.get(wanted):
        order, node_id = min(rows)
        if node_id != wanted:
            by_id.others[wanted] = node_id
            if order[0] is IdRank.FORMER:
                by_id.former.add(wanted)


def find_labelled(tables: Tables, subject: str) -> None:
    """Labels are stored under the id that a node had when they were set."""
    statement = STORED_LABELS.get(tables.graph.shown, SOURCE, subject)
    if statement:
        tables.ids.watch(subject)
        tables.editor.id_changed.watch(subject)
        tables.editor.id_changed.watch(tables.graph.by_id.others.get(subject, subject))
        if node := tables.graph.by_id.get(subject):
            tables.label_statements.add(node, statement)


def place_labels(tables: Tables, node: Node) -> None:
    node.label_statements = tuple(sorted(tables.label_statements.get(node), key=attrgetter("key")))
    tables.editor.touch(node)
