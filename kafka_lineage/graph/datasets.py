"""Makes one node of a dataset's names, and joins by a doubt the topics and datasets that may be one."""

from bisect import bisect_left
from collections.abc import Iterable
from fnmatch import fnmatchcase
from itertools import combinations, product

from networkx.utils import UnionFind

from kafka_lineage.definitions import Alias, Ref
from kafka_lineage.graph.model import Declared, Doubt, LineageGraph, Node, make_id
from kafka_lineage.identity.datasets.keys import distinct, earlier_names, key_of, shown_name
from kafka_lineage.identity.datasets.namesakes import Pair, group_of, is_pattern, namesakes, pattern_matches
from kafka_lineage.pacing import paced


def add_datasets(graph: LineageGraph, refs: Iterable[Ref], aliases: list[Alias]) -> None:
    """A node depends only on the names that have its key, and on the aliases that link those to others."""
    spellings: dict[Ref, set[Ref]] = {}
    for ref in paced({*refs, *(end for alias in aliases for end in (alias.ref, alias.other))}):
        if ref.type == "dataset":
            spellings.setdefault(key_of(ref), set()).add(ref)
    names = {shown_name(same): same for spelled in paced(spellings.values()) for same in distinct(spelled)}
    shown = {ref: name for name, same in names.items() for ref in same}
    linked: UnionFind[Ref] = UnionFind()
    preferred = set()
    for alias in aliases:
        if alias.doubt is None:
            ref, other = (shown.get(end) or graph.settle(end) for end in (alias.ref, alias.other))
            linked.union(ref, other)
            preferred.add(ref)
    for group in sorted(map(sorted, linked.to_sets())):
        # Two topics stay two, though they have a table name in common.
        if sum(ref.type == "topic" for ref in group) <= 1:
            name = min(group, key=lambda ref: (ref.type != "topic", ref not in preferred, ref))
            _add(graph, name, [spelled for ref in group for spelled in (ref, *names.pop(ref, ()))])
    for name in paced(sorted(names)):
        _add(graph, name, names[name])
    # Last, so that a name which a source gives today keeps its own node.
    for name, node in sorted((ref, graph.by_ref[ref]) for ref in shown if next(earlier_names(ref), None)):
        for earlier in earlier_names(name):
            graph.by_id.setdefault(make_id(*earlier), node)
            graph.earlier_names.setdefault(earlier, []).append(node)
            if earlier not in graph.by_ref:
                node.other_names += _names([earlier])


def _names(refs: Iterable[Ref]) -> tuple[str, ...]:
    return tuple(name for ref in sorted(set(refs)) for name in (ref.name, f"{ref.name}@{ref.namespace}"))


def _add(graph: LineageGraph, name: Ref, spellings: list[Ref]) -> None:
    node = graph.topic(name.namespace, name.name) if name.type == "topic" else None
    node = node or graph.add(Node(make_id(*name), name.type, name.name, name.namespace))
    graph.by_ref[name] = node
    node.other_names = _names(ref for ref in spellings if ref != name)
    for ref in spellings:
        if ref != name:
            graph.by_ref[ref] = graph.by_id[make_id(*ref)] = node
        if ref.type == "dataset" and node not in (nodes := graph.by_key.setdefault(key_of(ref), [])):
            nodes.append(node)


def add_dataset_doubts(graph: LineageGraph, aliases: list[Alias]) -> None:
    groups: dict[tuple[str, str], list[Ref]] = {}
    with_patterns: dict[str, list[Ref]] = {key.namespace: [] for key in graph.by_key if is_pattern(key)}
    for key, nodes in paced(graph.by_key.items()):
        groups.setdefault(group_of(key), []).append(key)
        if key.namespace in with_patterns:
            with_patterns[key.namespace].append(key)
        for one, other in combinations(nodes, 2):
            if key.namespace in (one.namespace, other.namespace):
                reason = f"{key.namespace} is the name of a cluster in more than one AWS account."
                _join(graph, one, other, Pair(key, key, reason))
    pairs: list[Pair] = [pair for group in paced(groups.values()) if len(group) > 1 for pair in namesakes(group)]
    pairs += (pair for keys in with_patterns.values() for pair in pattern_matches(keys))
    for pair in paced(sorted(pairs)):
        for one, other in product(graph.by_key[pair.one], graph.by_key[pair.other]):
            _join(graph, one, other, pair)
    for alias in aliases:
        if alias.doubt and (old := graph.data_node(alias.other)) is not (new := graph.data_node(alias.ref)):
            graph.edge(old, new).doubts += (Doubt(alias.doubt),)


def _join(graph: LineageGraph, one: Node, other: Node, pair: Pair) -> None:
    if one is not other and other not in one.targets:
        for edge in (graph.edge(one, other), graph.edge(other, one)):
            edge.doubts, edge.namesakes = (Doubt(pair.reason),), (pair.one, pair.other)


def add_predicted_topics(graph: LineageGraph) -> None:
    """Links what a definition can only predict to the topics that any source names."""
    predicted = [(n, d, p) for n in graph.nodes for d in n.definitions for p in d.predictions if p.shape]
    if not predicted:
        return
    topics = sorted((n.namespace, n.name.casefold(), n.name) for n in graph.nodes if n.type == "topic")
    for process, definition, prediction in paced(predicted):
        cluster, start = graph.clusters.resolve(prediction.cluster), prediction.start.casefold()
        end = start + ("\U0010ffff" if "*" in prediction.shape else "\0")
        period = Declared(definition.since, definition.until)
        for *_, name in topics[bisect_left(topics, (cluster, start)) : bisect_left(topics, (cluster, end))]:
            if (topic := graph.topic(cluster, name)) and not _is_explained(topic):
                _link(graph, process, prediction.shape, topic, period)


def _is_explained(topic: Node) -> bool:
    """Whether a definition says that it writes the topic, as a ksqlDB query does one named in upper case."""
    return topic.internal or any(edge.declared and edge.source.definitions for edge in topic.inputs)


def _link(graph: LineageGraph, process: Node, shape: str, topic: Node, period: Declared) -> None:
    if "*" in shape:
        has_writer = any(edge.traffic for edge in topic.inputs)
        if not has_writer and topic not in process.sources and fnmatchcase(topic.name, shape):
            reason = f"{process.name} writes topics named {shape}, and {topic.name} may be one."
            graph.edge(process, topic).doubts += (Doubt(reason, declared=period),)
    elif (guess := graph.topic(topic.namespace, shape)) and guess is not topic:
        reason = f"{process.name} may write {topic.name}, not {guess.name}: its settings do not give the case."
        graph.edge(guess, topic).doubts += (Doubt(reason, declared=period),)
        for node in (guess, topic):
            node.notes += [reason] if reason not in node.notes else []
