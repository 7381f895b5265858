"""One Kafka cluster goes by many names: its id, an alias, and any list of its brokers."""

import copy
import re
from collections.abc import Iterable
from functools import lru_cache

from networkx.utils import UnionFind

from kafka_lineage.config import Config
from kafka_lineage.facts import Action, FactSet
from kafka_lineage.sources.admin.statements import ADMIN_DIALECT, CLUSTERS, cluster_of

DEFAULT = "default"
"""Stands for a cluster that nothing names."""
SCHEME = "kafka://"

_NOBODY = re.compile(r"(null|unknown|none)?(:.*)?|.*:(-1|unknown)|.*[${}].*")


@lru_cache(maxsize=4096)
def brokers_in(namespace: str) -> tuple[str, ...]:
    """Empty for a placeholder such as `kafka://null:-1`."""
    listed = re.split(r"[,;]", namespace.removeprefix(SCHEME).lower())
    hosts = {host.strip().rpartition("://")[2].rstrip("/") for host in listed}
    return tuple(sorted(host for host in hosts if not _NOBODY.fullmatch(host)))


class Clusters:
    """Resolves any name of a Kafka cluster to the one that its topics are filed under."""

    def __init__(self, facts: FactSet, config: Config) -> None:
        feeds = facts.activities(Action.FEED)
        audited = {feed.key.cluster for feed in feeds if feed.key.resource != ADMIN_DIALECT}
        self._names: dict[str, str] = {}
        self._by_broker: dict[str, str] = {}
        self.aliases: dict[str, str] = {}
        self.known = {feed.key.cluster for feed in feeds} - {""}
        self._bootstrap: dict[str, list[str]] = {}
        reached: dict[str, set[str]] = {}
        for statement in CLUSTERS.sorted(facts):
            self.known.add(cluster := cluster_of(statement.key.source))
            for _, _, value in statement.periods():
                self._add_brokers(cluster, value.brokers)
                self._bootstrap[cluster] = [host for address in value.bootstrap for host in brokers_in(address)]
                for host in self._bootstrap[cluster]:
                    reached.setdefault(host, set()).add(cluster)
        self._add_configured(config)
        # An address that has led to two clusters, as after a failover, names neither.
        self._by_broker = {host: min(ends) for host, ends in reached.items() if len(ends) == 1} | self._by_broker
        only = next(iter(self.known)) if len(self.known) == 1 else None
        self.unnamed_audit = only if only and only not in audited else DEFAULT
        """The cluster of audit events that name none. Not one that has an audit log of its own, which is another."""
        if "" in audited:
            self.known.add(self.unnamed_audit)
        self._by_broker |= {cluster.lower(): cluster for cluster in self.known}
        self._in_view = next(iter(self.known)) if len(self.known) == 1 else DEFAULT
        self.reads_audited = {self.of_audit(feed.key.cluster) for feed in feeds if feed.key.group == "reads"}

    def same_as(self, other: "Clusters") -> bool:
        return vars(self) == vars(other)

    def _add_configured(self, config: Config) -> None:
        observed = set(self.known)
        for entry in config.clusters:
            hosts = brokers_in(",".join(entry.brokers))
            cluster = entry.id or next((self._by_broker[host] for host in hosts if host in self._by_broker), "")
            if not cluster and len(config.clusters) == 1 and len(observed) == 1:
                cluster = next(iter(observed))
            cluster = cluster or entry.alias or SCHEME + ",".join(hosts)
            self._add_brokers(cluster, hosts)
            if entry.alias:
                self._names[entry.alias] = self._by_broker[entry.alias.lower()] = cluster
                self.aliases[cluster] = entry.alias
                self.known.discard(entry.alias)
            self.known.add(cluster)

    def _add_brokers(self, cluster: str, brokers: Iterable[str]) -> None:
        for host in brokers_in(",".join(brokers)):
            self._by_broker[host] = min(cluster, self._by_broker.get(host, cluster))

    def knowing(self, namespaces: Iterable[str]) -> "Clusters":
        """A copy in which lists that share a broker are one cluster, whether or not it is one that we know."""
        strangers: UnionFind[str] = UnionFind()
        for namespace in namespaces:
            strangers.union(*brokers_in(namespace))
        wiser = copy.copy(self)
        wiser._names = dict(self._names)
        for hosts in map(sorted, strangers.to_sets()):
            wiser._names |= {SCHEME + host: self._owner(hosts) or SCHEME + hosts[0] for host in hosts}
        return wiser

    def _owner(self, hosts: Iterable[str]) -> str | None:
        for host in hosts:
            if cluster := self._by_broker.get(host) or self._by_broker.get(host.removesuffix(":9092")):
                return cluster
            if cluster := self._by_broker.get(f"{host}:9092"):
                return cluster
        return None

    def resolve(self, namespace: str) -> str:
        if not namespace:
            return self._in_view
        if namespace.startswith(SCHEME) and (hosts := brokers_in(namespace)):
            return self._owner(hosts) or self._names.get(SCHEME + hosts[0], SCHEME + hosts[0])
        return self._names.get(namespace, namespace)

    def of_audit(self, cluster: str) -> str:
        return self._names.get(cluster, cluster) if cluster else self.unnamed_audit

    def names(self, cluster: str) -> tuple[str, ...]:
        return (cluster, self.aliases[cluster]) if cluster in self.aliases else (cluster,)

    def brokers(self, cluster: str) -> list[str]:
        """Its addresses. Those that we bootstrap from come first, as other clients are likely to use them too."""
        names = {name.lower() for name in self.names(cluster)}
        hosts = sorted(host for host, owner in self._by_broker.items() if owner == cluster and host not in names)
        return list(dict.fromkeys([*(host for host in self._bootstrap.get(cluster, ()) if host in hosts), *hosts]))

    def is_placeholder(self, namespace: str) -> bool:
        return namespace.startswith(SCHEME) and not brokers_in(namespace)
