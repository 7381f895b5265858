"""Copies between clusters: those that `lineage.toml` lists, and what MirrorMaker tells of its workers' cluster."""

from collections.abc import Callable, Collection, Iterator, Mapping

from kafka_lineage.config import Mirror, listed, matches
from kafka_lineage.definitions import ColumnLink, Definition, Flow, GraphContext, Ref
from kafka_lineage.prefix_index import PrefixIndex, starts_of
from kafka_lineage.sources.connect.family import is_unresolved


def configured_mirrors(graph: GraphContext, topics: Callable[[str], Collection[str]]) -> Iterator[Definition]:
    pairs: dict[tuple[str, str], dict[tuple[Ref, Ref], bool]] = {}
    for mirror in graph.config.mirrors:
        routes = pairs.setdefault((mirror.source, mirror.target), {})
        patterns = (mirror.topics,) if isinstance(mirror.topics, str) else mirror.topics
        named = {pattern for pattern in patterns if not set(pattern) & set("*?[")}
        for topic in sorted(named | _matching(mirror, graph, topics)):
            copy = Ref("topic", mirror.target, mirror.prefix + topic)
            routes[Ref("topic", mirror.source, topic), copy] = (
                topic in graph.topics(mirror.source) and topic not in named
            )
    for (source, target), routes in pairs.items():
        yield Definition(
            type="connector",
            name=f"{source}->{target}",
            system="lineage.toml",
            cluster=target,
            reads=tuple(Flow(original, by_pattern=matched) for (original, _), matched in routes.items()),
            writes=tuple(Flow(copy) for _, copy in routes),
            routes=tuple(routes),
            columns=tuple(ColumnLink(original, "*", copy, "*") for original, copy in routes),
            columns_known=frozenset(copy for _, copy in routes),
            details={"kind": "mirror"},
            notes=() if routes else (f"No known topic of {source} matches this mirror's topics.",),
        )


def _matching(mirror: Mirror, graph: GraphContext, topics: Callable[[str], Collection[str]]) -> set[str]:
    """A copy on the target shows that its original exists, and no mirror copies a topic back to where it came from."""
    copies = topics(mirror.target) if mirror.prefix else ()
    originals = {copy.removeprefix(mirror.prefix) for copy in copies if copy.startswith(mirror.prefix)}
    back = tuple(other.prefix for other in graph.config.mirrors if other.source == mirror.target and other.prefix)
    patterns = PrefixIndex((pattern, starts_of(pattern)) for pattern in listed(mirror.topics))
    return {
        topic
        for topic in originals.union(topics(mirror.source))
        if matches(tuple(patterns.candidates(topic)), topic) and not topic.startswith(("__", *back))
    }


def workers_cluster(connectors: Collection[Mapping[str, str]], graph: GraphContext) -> str:
    """MirrorMaker writes through its worker's producer, so its target is the cluster of the connectors beside it.

    That only matters where no single cluster is in view.
    """
    targets = {
        settings.get("target.cluster.bootstrap.servers", "")
        for settings in connectors
        if "MirrorSource" in settings.get("connector.class", "")
        and "producer.override.bootstrap.servers" not in settings
    }
    if len(targets) != 1 or graph.topics(""):
        return ""
    return f"kafka://{target}" if (target := targets.pop()) and not is_unresolved(target) else ""
