"""Where a connection leads, and the full names of the tables there."""

import re
from dataclasses import dataclass, replace
from urllib.parse import unquote

from kafka_lineage.definitions import Ref
from kafka_lineage.identity.datasets.spelling import URL, namespace

_DEFAULT_SCHEMAS = {"postgres": "public", "redshift": "public", "mssql": "dbo"}
_WITHOUT_SCHEMAS = {"mysql", "mongodb", "clickhouse", "hive", "sqlite", "cassandra", "oceanbase", "teradata", "milvus"}
_DRIVERS = {"ch": "clickhouse", "informix-sqli": "informix", "pgsql": "postgresql"}
SEARCH_PATH = re.compile(r"[?&]options=[^&]{0,500}?search_path(?:=|%3D)(\w+)(?=$|[,&+ ]|%2[0C])", re.I)
"""The first schema that PostgreSQL looks in, where a URL sets it for the session."""
_ORACLE = re.compile(r"(?://)?(?P<hosts>[^/:?]+(?::\d+)?(?:,[^/:?]+(?::\d+)?)*)(?:[/:](?P<service>[^?:]+))?")


@dataclass(frozen=True, slots=True)
class Database:
    """Where a connection leads, and what it takes for the parts that a table's name leaves out."""

    namespace: str
    name: str = ""
    schema: str = ""

    def for_user(self, user: str) -> "Database":
        """In Oracle and Db2, a table with no schema is in that of the user who connects."""
        # `proxy[owner]` connects as the owner.
        found = re.fullmatch(r'(?:[^\[]+\[)?(?:"([^"]+)"|([\w$#]+))\]?', user.strip())
        if self.schema or self.kind not in ("oracle", "db2") or not found:
            return self
        return replace(self, schema=found[1] or found[2].upper())

    @property
    def kind(self) -> str:
        return self.namespace.partition(":")[0]

    def table(self, written: str) -> Ref:
        """`written` is `table`, `schema.table` or `database.schema.table`, each part quoted or not."""
        return self.table_of(*split_name(written))

    def table_of(self, *parts: str) -> Ref:
        schema = self.schema or _DEFAULT_SCHEMAS.get(self.kind, "")
        context = [self.name] if self.kind in _WITHOUT_SCHEMAS else [self.name, schema]
        if len(parts) == 3 and not parts[1]:
            parts = (parts[0], _DEFAULT_SCHEMAS.get(self.kind, ""), parts[2])
        missing = context[: max(0, len(context) + 1 - len(parts))]
        return Ref("dataset", self.namespace, ".".join(filter(None, [*missing, *parts])))


def split_name(written: str) -> list[str]:
    """The schema that `database..table` leaves out is an empty part."""
    parts = re.findall(r'"([^"]*)"|`([^`]*)`|\[([^\]]*)\]|([^."`\[]+)|(?<=\.)(?=\.)', written.strip())
    return ["".join(part) for part in parts]


def jdbc_database(url: str) -> Database | None:
    """None if the URL names no server or file."""
    url = re.sub(r"^jdbc:(?:datadirect:)?([\w-]+)", lambda m: f"jdbc:{_DRIVERS.get(m[1].lower(), m[1])}", url.strip())
    database = plain_jdbc_database(url)
    if database is None:
        return None
    if database.kind in ("trino", "presto") and "/" in database.name:
        catalog, _, schema = database.name.partition("/")
        return replace(database, name=catalog, schema=schema)
    if database.kind == "postgres" and not database.schema and (found := SEARCH_PATH.search(url)):
        return replace(database, schema=found[1].lower())
    instance = database.kind == "mssql" and re.search(r";instance(?:Name)?=(\w+)", url, re.I)
    # The driver ignores an instance's name if it is given a port.
    if instance and not re.search(r"//[^;]*[:\\]|;port(?:Number)?=", url, re.I):
        host = database.namespace.partition("://")[2].rpartition(":")[0]
        return replace(database, namespace=namespace("mssql", f"{host}\\{instance[1]}"))
    return database


def plain_jdbc_database(url: str) -> Database | None:
    """By what most drivers' URLs have in common. Version 0.1 knew no more, so its ids come from this."""
    url = re.sub(r"^jdbc:(?:jtds:|aws-wrapper:)?", "", url.strip(), flags=re.I)
    if url.lower().startswith("oracle:") and not url.lower().startswith("oracle://"):
        return _oracle(url.rpartition("@")[2])
    found = URL.fullmatch(url)
    if not found:
        embedded = re.fullmatch(r"(sqlite|h2|derby|duckdb):([^;?]+).*", url, re.I | re.S)
        return Database(f"{embedded[1].lower()}:{embedded[2]}") if embedded else None
    scheme = found["scheme"].partition(":")[0].lower()
    path, _, db2_options = (found["path"] or "").strip("/").partition(":")
    pairs = re.findall(r"[?&;](\w+)=([^&;]*)", f"{found['rest']};{db2_options}")
    options = {key.lower(): unquote(value) for key, value in pairs}
    hosts = found["hosts"] or options.get("servername", "")
    if not hosts:
        return None
    name = unquote(path) or options.get("databasename") or options.get("database") or options.get("db", "")
    schema = (options.get("currentschema") or options.get("schema", "")).partition(",")[0]
    if scheme == "snowflake":
        return Database(snowflake_namespace(hosts), name.upper(), schema.upper())
    return Database(namespace(scheme, hosts, options.get("portnumber") or options.get("port", "")), name, schema)


def snowflake_namespace(url: str) -> str:
    host = url.rpartition("//")[2].rpartition("@")[2].partition("/")[0].partition(":")[0]
    return namespace("snowflake", re.sub(r"(\.privatelink)?\.snowflakecomputing\.(com|cn)$", "", host, flags=re.I))


def _oracle(address: str) -> Database | None:
    if not address.startswith("("):
        found = _ORACLE.match(re.sub(r"^tcps?:", "", address, flags=re.I))
        return Database(namespace("oracle", found["hosts"]), found["service"] or "") if found else None

    def values(key: str) -> list[str]:
        return re.findall(rf"\(\s*(?:{key})\s*=\s*([^()\s]+)", address, re.I)

    hosts, ports = values("HOST"), values("PORT")
    listed = [f"{host}:{port}" for host, port in zip(hosts, ports, strict=True)] if len(hosts) == len(ports) else hosts
    service = next(iter(values("SERVICE_NAME|SID")), "")
    return Database(namespace("oracle", ",".join(listed)), service) if hosts else None
