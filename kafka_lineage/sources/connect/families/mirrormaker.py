"""MirrorMaker 2, which copies topics, and the offsets of groups, from one cluster to another."""

from collections.abc import Callable, Iterator

from kafka_lineage.definitions import Claim, Ref
from kafka_lineage.sources.connect import java
from kafka_lineage.sources.connect.family import ANY, Connector, Family, SourcePlan, Stream

_EXCLUDED_TOPICS = r"mm2.*\.internal, .*\.replica, __.*"


class _Link:
    def __init__(self, connector: Connector) -> None:
        self.connector = connector
        self.source_alias = connector.get("source.cluster.alias", default="source")
        self.target_alias = connector.get("target.cluster.alias", default="target")
        self.separator = connector.get("replication.policy.separator", default=".")
        self.source = self._cluster("source", self.source_alias)
        self.target = self._target()

    def _cluster(self, side: str, alias: str) -> str:
        """By its brokers, unless only its alias is one that `lineage.toml` knows."""
        graph = self.connector.graph
        brokers = self.connector.brokers(f"{side}.cluster.bootstrap.servers")
        if (not brokers or not self.is_known(brokers)) and any(known.alias == alias for known in graph.config.clusters):
            return alias
        return brokers or f"kafka://{alias}"

    def is_known(self, cluster: str) -> bool:
        return not self.connector.graph.cluster(cluster).startswith("kafka://")

    def _target(self) -> str:
        """Copies go through the worker's producer, so to the worker's cluster unless that is overridden."""
        connector, named = self.connector, self._cluster("target", self.target_alias)
        if connector.get("producer.override.bootstrap.servers"):
            override = connector.brokers("producer.override.bootstrap.servers")
            return named if override == connector.brokers("target.cluster.bootstrap.servers") else override
        home = connector.graph.cluster(connector.cluster)
        has_home = bool(connector.cluster or connector.graph.topics(home)) and home != connector.graph.cluster(
            self.source
        )
        return connector.cluster if has_home and not self.is_known(named) else named

    def plumbing(self) -> dict[str, bool]:
        source, target, dot = self.source_alias, self.target_alias, self.separator
        names = (f"mm2-offset-syncs{dot}{source}{dot}internal", f"mm2-offset-syncs{dot}{target}{dot}internal")
        return dict.fromkeys(
            (*names, f"{source}{dot}checkpoints{dot}internal", "heartbeats", f"{source}{dot}heartbeats"), False
        )


def _filter(connector: Connector) -> Callable[[str], bool]:
    included = connector.items("topics", default=".*")
    excluded = connector.items("topics.exclude", "topics.blacklist", default=_EXCLUDED_TOPICS)
    return lambda name: (
        java.pattern("|".join(included)).matches(name) and not java.pattern("|".join(excluded)).matches(name)
    )


def source(connector: Connector) -> SourcePlan:
    link = _Link(connector)
    policy = connector.get("replication.policy.class", default="DefaultReplicationPolicy").rpartition(".")[2]
    prefixes = {"DefaultReplicationPolicy": link.source_alias + link.separator, "IdentityReplicationPolicy": ""}
    prefix = prefixes.get(policy)
    if prefix is None:
        connector.note(f"The replication policy {policy} is not known, so neither are the names of the copies.")
    wanted = _filter(connector)

    def is_copied(topic: str) -> bool:
        hops = topic.split(link.separator)
        is_internal = (
            topic.startswith(("__", ".")) or hops[-1] == "heartbeats" or hops[-2:] == ["checkpoints", "internal"]
        )
        is_cycle = bool(prefix) and link.target_alias in hops[:-1]
        return not is_internal and not is_cycle and wanted(topic)

    def stream(topic: str) -> Stream:
        copy = f"{ANY}{topic}{ANY}" if prefix is None else prefix + topic
        return Stream(Ref("topic", link.source, topic), copy, by_pattern=topic in listed and topic not in named)

    def discover(copy: str) -> Iterator[Stream]:
        if prefix is not None and copy.startswith(prefix) and is_copied(topic := copy.removeprefix(prefix)):
            yield stream(topic)

    spelled = [java.spelled_out(pattern) for pattern in connector.items("topics", default=".*")]
    named = {name for names in spelled for name in names or ()}
    listed = connector.graph.topics(link.source)
    originals = named.union(connector.known_topics(link.source, ""))
    if prefix:
        originals |= {copy.removeprefix(prefix) for copy in connector.known_topics(link.target, prefix)}
    streams = [stream(topic) for topic in sorted(originals) if is_copied(topic)]
    if None in spelled and not link.is_known(link.source):
        connector.note(f"Not every topic of {link.source_alias} is known. Add that cluster to lineage.toml.")
    doubtful = _possible_originals(link, is_copied)
    return SourcePlan(streams, discover, plumbing=link.plumbing(), cluster=link.target, doubtful_reads=doubtful)


def _possible_originals(link: _Link, is_copied: Callable[[str], bool]) -> list[Ref]:
    """An audit log does not name its brokers, so the cluster in view may be the source and not the target."""
    connector, graph = link.connector, link.connector.graph
    home = graph.cluster("")
    has_written = connector.active_topics or graph.observed(home, Claim("connector", connector.name))[1]
    if connector.cluster or has_written or link.is_known(link.source):
        return []
    if link.target and link.is_known(link.target):
        return []
    copy_prefix = link.source_alias + link.separator
    topics = [topic for topic in sorted(graph.topics(home)) if is_copied(topic) and not topic.startswith(copy_prefix)]
    if topics:
        connector.note("It is not known whether the cluster in view is its source. List both clusters in lineage.toml.")
    return [Ref("topic", home, topic) for topic in topics]


def checkpoints(connector: Connector) -> SourcePlan:
    link = _Link(connector)
    own = f"{link.source_alias}{link.separator}checkpoints{link.separator}internal"
    return SourcePlan(plumbing=link.plumbing() | {own: True}, cluster=link.target)


def heartbeats(connector: Connector) -> SourcePlan:
    link = _Link(connector)
    return SourcePlan(plumbing={"heartbeats": connector.flag("emit.heartbeats.enabled", True)}, cluster=link.target)


FAMILIES = tuple(
    Family(
        classes=(f"org.apache.kafka.connect.mirror.Mirror{role}Connector",),
        keys="""source.cluster.alias target.cluster.alias replication.policy.class replication.policy.separator
            topics.exclude topics.blacklist groups groups.exclude groups.blacklist sync.group.offsets.enabled
            emit.heartbeats.enabled""",
        urls="source.cluster.bootstrap.servers target.cluster.bootstrap.servers",
        source=plan,
    )
    for role, plan in (("Source", source), ("Checkpoint", checkpoints), ("Heartbeat", heartbeats))
)
