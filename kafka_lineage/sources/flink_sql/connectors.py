"""The topics or dataset behind a table, by its connector's options."""

import re
from collections.abc import Collection, Mapping

from kafka_lineage.definitions import Flow, GraphContext, Ref
from kafka_lineage.facts import FactSet
from kafka_lineage.identity import datasets
from kafka_lineage.sources.admin.statements import CLUSTERS
from kafka_lineage.sources.connect import java
from kafka_lineage.sources.connect.statements import CONFIGS
from kafka_lineage.sources.flink_sql.catalog import CatalogTable
from kafka_lineage.sources.ksqldb.text import VARIABLE, names_like

_BROKERS = "properties.bootstrap.servers"
_NO_DATA = ("datagen", "faker", "print", "blackhole")
_CDC = {"mysql-cdc": "mysql", "postgres-cdc": "postgresql", "sqlserver-cdc": "sqlserver", "db2-cdc": "db2"}


class Places:
    """Finds where the rows of tables lie."""

    def __init__(self, tables: Collection[CatalogTable], facts: FactSet, graph: GraphContext) -> None:
        self._graph = graph
        lists = [hosts for table in tables if (hosts := _hosts(table.options))]
        self._in_view = set().union(*lists) if _is_the_only_cluster(lists, facts, graph) else set()

    def cluster(self, table: CatalogTable) -> str:
        hosts = _hosts(table.options)
        return "" if hosts <= self._in_view else f"kafka://{','.join(sorted(hosts))}"

    def named_topics(self, table: CatalogTable) -> list[Ref]:
        return [Ref("topic", self.cluster(table), name) for name in _topics(table) if not VARIABLE.search(name)]

    def flows(self, table: CatalogTable, notes: list[str]) -> list[Flow]:
        name, options, cluster = table.name[-1], table.options, self.cluster(table)
        if not table.is_certain:
            notes.append(f"Several files make the table {name}, each in its own way. Give only this job's files.")
        if options.get("connector") in _NO_DATA:
            return []
        if is_kafka(table):
            flows = [Flow(ref, certain=table.is_certain) for ref in self.named_topics(table)]
            for topic in _topics(table):
                if variable := VARIABLE.search(topic):
                    notes.append(f"The topic of {name} is not known, as {variable[0]} has no value.")
                    flows += self._alike(cluster, topic)
            return flows if _topics(table) else self._matching(table, notes)
        if "connector" not in options and table.catalog is None:
            remedy = "it has no 'connector'" if table.is_declared else "give its CREATE TABLE too"
            notes.append(f"What lies behind the table {name} is not known; {remedy}.")
            return self._alike(cluster, name)
        if (ref := _dataset(table)) is None:
            kind = options.get("connector") or (table.catalog or {}).get("type", "catalog")
            notes.append(f"The options of {name} do not tell its {kind} dataset, so it goes by the table's name.")
            ref = datasets.dataset(f"flink-sql:{kind}", name if table.catalog is None else ".".join(table.name))
        return [Flow(ref, certain=table.is_certain)]

    def _alike(self, cluster: str, written: str) -> list[Flow]:
        names = sorted(names_like(written, self._graph.topics(cluster)))
        return [Flow(Ref("topic", cluster, name), by_pattern=True, certain=False) for name in names]

    def _matching(self, table: CatalogTable, notes: list[str]) -> list[Flow]:
        cluster, pattern = self.cluster(table), table.options.get("topic-pattern", "")
        try:
            names = sorted(filter(java.pattern(pattern).matches, self._graph.topics(cluster)))
            # The cluster in view may be this one under another address.
            maybe = sorted(filter(java.pattern(pattern).matches, self._graph.topics(""))) if not names else []
        except java.BadPattern as error:
            notes.append(f"The topics of {table.name[-1]} are not known: {error}.")
            return []
        if not names:
            notes.append(f"No known topic matches {pattern}." if pattern else f"{table.name[-1]} names no topic.")
        return [
            *(Flow(Ref("topic", cluster, name), by_pattern=True, certain=table.is_certain) for name in names),
            *(Flow(Ref("topic", "", name), by_pattern=True, certain=False) for name in maybe),
        ]


def is_kafka(table: CatalogTable) -> bool:
    return table.options.get("connector") in ("kafka", "upsert-kafka") or _is_confluent(table)


def _is_confluent(table: CatalogTable) -> bool:
    """In Confluent Cloud a table is the topic of its name, and needs no connector."""
    has_signs = table.catalog is None and table.options.keys() & {"changelog.mode", "value.format"}
    return table.options.get("connector", "confluent" if has_signs else "") == "confluent"


def _topics(table: CatalogTable) -> list[str]:
    if not is_kafka(table):
        return []
    listed = [table.name[-1]] if _is_confluent(table) else table.options.get("topic", "").split(";")
    return [topic.strip() for topic in listed if topic.strip()]


def _hosts(options: Mapping[str, str]) -> set[str]:
    brokers = options.get(_BROKERS, "")
    listed = [] if re.search(r"[${\[]", brokers) else brokers.lower().split(",")
    return {host.strip().rpartition("://")[2] for host in listed if host.strip()}


def _is_the_only_cluster(lists: list[set[str]], facts: FactSet, graph: GraphContext) -> bool:
    """Other files name no brokers. One cluster is taken to be theirs, unless some source knows clusters by address."""
    if not lists or not set.intersection(*lists):
        return False
    if CLUSTERS.all(facts) or any(cluster.brokers for cluster in graph.config.clusters):
        return False
    settings = (each for config in CONFIGS.all(facts) if config.value for each in config.value.settings.items())
    return not any(key.endswith("cluster.bootstrap.servers") for key, _ in settings)


def _dataset(table: CatalogTable) -> Ref | None:
    options, catalog = table.options, table.catalog or {}
    connector = options.get("connector", "")

    def has(*keys: str) -> bool:
        """Each is given, and is neither a variable nor a pattern."""
        return all(options.get(key) and not re.search(r"[{*|(+]|\[hidden", options[key]) for key in keys)

    if connector == "jdbc" and has("url", "table-name") and (database := datasets.jdbc_database(options["url"])):
        return database.table(options["table-name"])
    if not connector and catalog.get("type") == "jdbc":
        database = datasets.jdbc_database(f"{catalog.get('base-url', '').rstrip('/')}/{table.name[1]}")
        return database.table(table.name[2]) if database else None
    if connector in _CDC and has("hostname", "database-name", "table-name"):
        port = f":{options['port']}" if has("port") else ""
        database = datasets.jdbc_database(
            f"jdbc:{_CDC[connector]}://{options['hostname']}{port}/{options['database-name']}"
        )
        schema = [options["schema-name"]] if has("schema-name") else []
        return database.table(".".join([*schema, options["table-name"]])) if database else None
    if connector == "filesystem" and has("path"):
        return datasets.location(options["path"])
    if connector.startswith(("elasticsearch", "opensearch")) and has("hosts", "index"):
        hosts = ",".join(host.rpartition("://")[2] for host in options["hosts"].split(","))
        return datasets.dataset(f"{connector.partition('-')[0]}://{hosts}", options["index"])
    if connector in ("mongodb", "mongodb-cdc") and has("database", "collection") and (has("uri") or has("hosts")):
        hosts = (options.get("uri") or options["hosts"]).rpartition("://")[2].partition("/")[0]
        return datasets.dataset(f"mongodb://{hosts}", f"{options['database']}.{options['collection']}")
    return None
