"""MirrorMaker 2 and Confluent's Replicator, which copy topics from one cluster to another."""

from collections.abc import Callable, Iterator

from kafka_lineage.definitions import Claim, Ref
from kafka_lineage.sources.connect import java
from kafka_lineage.sources.connect.family import (
    ANY,
    Connector,
    ConnectorFamily,
    SourcePlan,
    Stream,
    is_provided,
    is_unresolved,
)

_EXCLUDED_TOPICS = r"mm2.*\.internal, .*\.replica, __.*"
_NEVER_REPLICATED = ("__consumer_offsets", "__transaction_state", "__consumer_timestamps")


class _Link:
    def __init__(self, connector: Connector, source: str = "source.cluster", target: str = "target.cluster") -> None:
        self.connector = connector
        self._target_side = target
        self.source_alias = connector.text("source.cluster.alias", default="source")
        self.target_alias = connector.text("target.cluster.alias", default="target")
        self.separator = connector.text("replication.policy.separator", default=".")
        self.source = self._cluster(source, self.source_alias) or f"kafka://unknown:{connector.name}"
        self.target = self._target()

    def _cluster(self, side: str, alias: str) -> str:
        """By its brokers, unless only its alias is one that `lineage.toml` knows."""
        graph = self.connector.graph
        brokers = self.connector.brokers(f"{side}.bootstrap.servers")
        if not alias or is_unresolved(alias) or not side.endswith(".cluster"):
            return brokers
        if (not brokers or not self.is_known(brokers)) and any(known.alias == alias for known in graph.config.clusters):
            return alias
        return brokers or f"kafka://{alias}"

    def is_known(self, cluster: str) -> bool:
        return not self.connector.graph.cluster(cluster).startswith("kafka://")

    def _target(self) -> str:
        """Copies go through the worker's producer, so to the worker's cluster unless that is overridden."""
        connector, named = self.connector, self._cluster(self._target_side, self.target_alias)
        if connector.get("producer.override.bootstrap.servers"):
            override = connector.brokers("producer.override.bootstrap.servers")
            return named if override == connector.brokers(f"{self._target_side}.bootstrap.servers") else override
        home = connector.graph.cluster(connector.cluster)
        if not named or named.startswith("kafka://unknown:"):
            is_source = home == connector.graph.cluster(self.source)
            return f"kafka://unknown:{connector.name}:target" if is_source else connector.cluster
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


def _readable(connector: Connector, *keys: str, default: str = "") -> list[str]:
    """The entries of a list, less those that a config provider fills in."""
    if is_unresolved(connector.get(*keys)):
        connector.required(*keys)
    return [item for item in connector.items(*keys, default=default) if not is_unresolved(item)]


def _filter(connector: Connector) -> Callable[[str], bool]:
    included = _readable(connector, "topics", default=".*")
    excluded = _readable(connector, "topics.exclude", "topics.blacklist", default=_EXCLUDED_TOPICS)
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
    elif is_unresolved(prefix):
        connector.required(
            "source.cluster.alias" if is_unresolved(link.source_alias) else "replication.policy.separator"
        )
        prefix = None
    wanted = _filter(connector)

    def is_copied(topic: str) -> bool:
        hops = topic.split(link.separator) if link.separator else [topic]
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

    spelled = [java.spelled_out(pattern) for pattern in _readable(connector, "topics", default=".*")]
    named = {name for names in spelled for name in names or ()}
    listed = connector.graph.topics(link.source)
    originals = named.union(connector.known_topics(link.source, ""))
    if prefix:
        originals |= {copy.removeprefix(prefix) for copy in connector.known_topics(link.target, prefix)}
    streams = [stream(topic) for topic in sorted(originals) if is_copied(topic)]
    if None in spelled and not link.is_known(link.source):
        connector.note(
            f"Not every topic of {link.source_alias or 'its source'} is known. Add that cluster to lineage.toml."
        )
    doubtful = _possible_originals(link, is_copied, link.source_alias + link.separator)
    return SourcePlan(streams, discover, plumbing=link.plumbing(), cluster=link.target, doubtful_reads=doubtful)


def _possible_originals(link: _Link, is_copied: Callable[[str], bool], copy_prefix: str) -> list[Ref]:
    """An audit log does not name its brokers, so the cluster in view may be the source and not the target."""
    connector, graph = link.connector, link.connector.graph
    home = graph.cluster("")
    has_written = connector.active_topics or graph.observed(home, Claim("connector", connector.name))[1]
    if connector.cluster or has_written or link.is_known(link.source):
        return []
    if link.target and link.is_known(link.target):
        return []
    copied = filter(is_copied, sorted(graph.topics(home)))
    topics = [topic for topic in copied if not (copy_prefix and topic.startswith(copy_prefix))]
    if topics:
        connector.note("It is not known whether this cluster is its source. List both clusters in lineage.toml.")
    return [Ref("topic", home, topic) for topic in topics]


def replicator(connector: Connector) -> SourcePlan:
    link = _Link(connector, "src.kafka", "dest.kafka")
    named, excluded = _readable(connector, "topic.whitelist"), _readable(connector, "topic.blacklist")
    regex = connector.get("topic.regex") and connector.required("topic.regex")
    rename = connector.text("topic.rename.format", default="${topic}")
    before, variable, after = ("", "", "") if is_provided(rename) else rename.partition("${topic}")

    def is_copied(topic: str) -> bool:
        is_wanted = topic in named or bool(regex and java.pattern(regex).matches(topic))
        return is_wanted and topic not in (*excluded, *_NEVER_REPLICATED)

    def stream(topic: str) -> Stream:
        is_listed = topic in connector.graph.topics(link.source) and topic not in named
        return Stream(Ref("topic", link.source, topic), rename.replace("${topic}", topic), by_pattern=is_listed)

    def discover(copy: str) -> Iterator[Stream]:
        topic = copy.removeprefix(before).removesuffix(after)
        if variable and before + topic + after == copy and is_copied(topic):
            yield stream(topic)

    spelled = java.spelled_out(regex) if regex else ()
    originals = {*named, *(spelled or ()), *(connector.known_topics(link.source, "") if regex else ())}
    if spelled is None and not link.is_known(link.source):
        connector.note("Not every topic that topic.regex matches is known. Add its source cluster to lineage.toml.")
    return SourcePlan(
        [stream(topic) for topic in sorted(originals) if is_copied(topic)],
        discover,
        plumbing={"__consumer_timestamps": False},
        cluster=link.target,
        doubtful_reads=_possible_originals(link, is_copied, before if variable else ""),
    )


def checkpoints(connector: Connector) -> SourcePlan:
    link = _Link(connector)
    own = f"{link.source_alias}{link.separator}checkpoints{link.separator}internal"
    return SourcePlan(plumbing=link.plumbing() | {own: True}, cluster=link.target)


def heartbeats(connector: Connector) -> SourcePlan:
    link = _Link(connector)
    return SourcePlan(plumbing={"heartbeats": connector.flag("emit.heartbeats.enabled", True)}, cluster=link.target)


_MIRRORMAKER = tuple(
    ConnectorFamily(
        classes=(f"org.apache.kafka.connect.mirror.Mirror{role}Connector",),
        keys="""source.cluster.alias target.cluster.alias replication.policy.class replication.policy.separator
            topics.exclude topics.blacklist groups groups.exclude groups.blacklist sync.group.offsets.enabled
            emit.heartbeats.enabled""",
        urls="source.cluster.bootstrap.servers target.cluster.bootstrap.servers",
        source=plan,
    )
    for role, plan in (("Source", source), ("Checkpoint", checkpoints), ("Heartbeat", heartbeats))
)

FAMILIES = (
    *_MIRRORMAKER,
    ConnectorFamily(
        classes=("io.confluent.connect.replicator.ReplicatorSourceConnector",),
        keys="topic.whitelist topic.blacklist topic.regex src.consumer.group.id",
        naming="topic.rename.format",
        urls="src.kafka.bootstrap.servers dest.kafka.bootstrap.servers",
        source=replicator,
    ),
)
