"""Names of tables, buckets and files, by OpenLineage's conventions.

Every format names its datasets here, so that a table which a connector fills and a batch job reads is one node.
"""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from kafka_lineage.definitions import Ref

_SCHEMES = {
    "postgresql": "postgres",
    "sqlserver": "mssql",
    "mariadb": "mysql",
    "mongodb+srv": "mongodb",
    "hive2": "hive",
    "s3a": "s3",
    "s3n": "s3",
    "gcs": "gs",
    "wasb": "wasbs",
    "abfs": "abfss",
}
_PORTS = {
    "postgres": 5432,
    "mysql": 3306,
    "mssql": 1433,
    "oracle": 1521,
    "mongodb": 27017,
    "redshift": 5439,
    "db2": 50000,
}
_OBJECT_STORES = {"s3", "gs", "wasbs", "abfss"}
# What stands before the @ in these is a container, not a user.
_CONTAINER_SCHEMES = {"wasbs", "abfss"}
_DEFAULT_SCHEMAS = {"postgres": "public", "redshift": "public", "mssql": "dbo"}
_WITHOUT_SCHEMAS = {"mysql", "mongodb", "clickhouse", "hive", "sqlite"}

_URL = re.compile(r"(?P<scheme>[a-z][\w+.:-]*)://(?P<hosts>[^/;?#]*)(?P<path>/[^;?#]*)?(?P<rest>.*)", re.I | re.S)
_ORACLE = re.compile(r"(?://)?(?P<hosts>[^/:?]+(?::\d+)?(?:,[^/:?]+(?::\d+)?)*)(?:[/:](?P<service>[^?:]+))?")


def namespace(scheme: str, hosts: str, port: str = "") -> str:
    """`hosts` may list several. They are sorted, as their order means nothing."""
    scheme = _SCHEMES.get(scheme.lower(), scheme.lower())
    if scheme not in _CONTAINER_SCHEMES:
        hosts = hosts.rpartition("@")[2]
    if scheme == "wasbs":
        hosts = hosts.replace(".dfs.core.", ".blob.core.")
    default = port or _PORTS.get(scheme)
    listed = {host.strip().lower() for host in hosts.split(",") if host.strip()}
    full = {f"{host}:{default}" if default and not re.search(r":\d+$", host) else host for host in listed}
    return f"{scheme}://{','.join(sorted(full))}"


def dataset(space: str, name: str) -> Ref:
    """A dataset as a producer spelled it, in the one spelling that we use. A namespace that is no URL is kept."""
    url = _URL.fullmatch(space.strip().removeprefix("jdbc:"))
    if not url:
        return Ref("dataset", space, name)
    scheme = _SCHEMES.get(url["scheme"].lower(), url["scheme"].lower())
    path = (url["path"] or "").rstrip("/")
    if scheme in _OBJECT_STORES:
        return Ref("dataset", namespace(scheme, url["hosts"]), f"{path}/{name.strip('/')}".strip("/") or "/")
    if scheme in ("file", "hdfs"):
        name = name.rstrip("/") or "/"
    if scheme == "file" and not url["hosts"]:
        return Ref("dataset", "file", name)
    return Ref("dataset", namespace(scheme, url["hosts"]) + path, name)


def location(url: str, *parts: str) -> Ref:
    """A file or folder, given as a URL or a local path, with more path parts after it."""
    found = _URL.fullmatch(url)
    path = (found["path"] or "/") if found else url.removeprefix("file:")
    path = re.sub("/+", "/", "/".join([path, *filter(None, parts)])).rstrip("/") or "/"
    return dataset(f"{found['scheme']}://{found['hosts']}", path) if found else Ref("dataset", "file", path)


@dataclass(frozen=True, slots=True)
class Database:
    """Where a connection leads, and what it takes for the parts that a table's name leaves out."""

    namespace: str
    name: str = ""
    schema: str = ""

    @property
    def kind(self) -> str:
        return self.namespace.partition(":")[0]

    def table(self, written: str) -> Ref:
        """`written` is `table`, `schema.table` or `database.schema.table`, each part quoted or not."""
        return self.table_of(*split_name(written))

    def table_of(self, *parts: str) -> Ref:
        schema = self.schema or _DEFAULT_SCHEMAS.get(self.kind, "")
        context = [self.name] if self.kind in _WITHOUT_SCHEMAS else [self.name, schema]
        missing = context[: max(0, len(context) + 1 - len(parts))]
        return Ref("dataset", self.namespace, ".".join(filter(None, [*missing, *parts])))


def split_name(written: str) -> list[str]:
    parts = re.findall(r'"([^"]*)"|`([^`]*)`|\[([^\]]*)\]|([^."`\[]+)', written.strip())
    return ["".join(part) for part in parts]


def jdbc_database(url: str) -> Database | None:
    """None if the URL names no server or file."""
    url = re.sub(r"^jdbc:(?:jtds:|aws-wrapper:)?", "", url.strip(), flags=re.I)
    if url.lower().startswith("oracle:") and not url.lower().startswith("oracle://"):
        return _oracle(url.rpartition("@")[2])
    found = _URL.fullmatch(url)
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
