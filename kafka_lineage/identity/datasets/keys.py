"""Which names are surely one dataset: those with the same key. A key depends on its own name alone."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from kafka_lineage.definitions import Ref
from kafka_lineage.identity.datasets.spelling import URL, dataset
from kafka_lineage.identity.datasets.systems import SYSTEMS, kind_of, system_of

_REDSHIFT = re.compile(r"([^.]+)\.([^.]+)\.([^.]+)\.redshift(?:-serverless)?\.amazonaws\.com(?:\.cn)?(:\d+)?")
_LOOPBACK = re.compile(r"^(?:127\.0\.0\.1|\[::1\])(?=:|$)")
_DATABASE_AS_PATH = {"postgres", "mysql", "oracle", "db2", "redshift", "clickhouse", "mongodb", "hive", "cassandra"}
_PART = re.compile(r'"[^"]*"|`[^`]*`|\[[^\]]*\]|[^."`\[]+')
_TIME = r"(?:\w*_)?(?:year|month|week|day|hour|minute|date|time|dt|ds|ts|hr|yyyy|mm|dd|hh)"
_PARTITION = re.compile(rf"(?:{_TIME}|partition)=[\d*][\dTZ*:%A_. -]*|\w+=\d{{4}}-\d\d-\d\d", re.I)
"""Slices of time, and Kafka's partitions. `country=de` and `topic=orders` hold other data than their neighbours."""


@lru_cache(maxsize=2**18)
def key_of(ref: Ref) -> Ref:
    """The one form of all the spellings of a dataset's name. A topic's is left as it is."""
    if ref.type == "topic" or ":unresolved:" in ref.namespace:
        return ref
    _, space, name = dataset(ref.namespace, ref.name)
    space = _server(space)
    system = system_of(space)
    if system.holds == "files":
        name = _folder(space, name)
    elif system.holds == "tables":
        space, name = _database_in_name(space, name)
        name = _table(space, name)
    return Ref("dataset", space, name)


def _database_in_name(space: str, name: str) -> tuple[str, str]:
    """A producer that takes its namespace from a connection's URL leaves the database there."""
    kind = kind_of(space)
    found = kind in _DATABASE_AS_PATH and re.fullmatch(r"(\w+://[^/]+)/([^/]+)", space)
    if not found:
        return space, name
    # A MongoDB collection may have dots in its name.
    is_full = kind != "mongodb" and len(_PART.findall(name)) >= system_of(space).parts
    return found[1], name if is_full or name.startswith(f"{found[2]}.") else f"{found[2]}.{name}"


@lru_cache(maxsize=2**14)
def _server(space: str) -> str:
    url = URL.fullmatch(space)
    if not url:
        bare = space.lower().rstrip(":/")
        return bare if bare in SYSTEMS else space
    kind, hosts, path = url["scheme"], url["hosts"], url["path"] or ""
    if kind == "snowflake":
        return f"snowflake://{_snowflake_account(hosts)}"
    if kind in ("wasbs", "abfss"):
        # The two drivers reach the same files of a storage account.
        account = re.sub(r"\.(?:blob|dfs)\.core\.windows\.net$", "", hosts)
        return f"abfss://{account}.dfs.core.windows.net" if "." not in account else f"abfss://{hosts}"
    if kind in ("redshift", "postgres") and (found := _REDSHIFT.fullmatch(hosts)):
        return f"redshift://{found[1]}.{found[3]}{found[4] or ''}{path}"
    if kind == "mssql":
        hosts, path = _sql_server(hosts, path)
    if kind == "file" and hosts == "localhost":
        return "file"
    if kind in ("awsathena", "azurecosmos", "azurekusto"):
        hosts = hosts.removesuffix(":443")
    port = system_of(space).port
    listed = {_LOOPBACK.sub("localhost", re.sub(r"\.(?=:|$)", "", host)) for host in hosts.split(",")}
    full = {f"{host}:{port}" if port and host and not re.search(r":\d+$", host) else host for host in listed}
    return f"{kind}://{','.join(sorted(full))}{path}"


def _sql_server(hosts: str, path: str) -> tuple[str, str]:
    """A named instance follows a backslash in a JDBC URL, and a slash in OpenLineage. A port of its own says more."""
    if found := re.fullmatch(r"([^,\\]+)\\(\w+):(\d+)", hosts):
        hosts, path = f"{found[1]}:{found[3]}", f"/{found[2]}"
    return hosts, path.lower() if hosts.endswith(":1433") else ""


def _snowflake_account(host: str) -> str:
    """`org-account`, or a locator with the region and cloud that OpenLineage's clients fill in."""
    account = re.sub(r"(\.privatelink)?(\.snowflakecomputing\.(com|cn))?(:\d+)?$", "", host, count=1)
    name, *place = account.split(".")
    if "-" in name and not place:
        return name.replace("_", "-")
    return ".".join([name, *place, *("us-west-1", "aws")[len(place) :]])


def _folder(space: str, name: str) -> str:
    steps = [step for step in name.split("/") if step]
    end = len(steps)
    while end and "=" in steps[end - 1]:
        end -= 1
    steps[end:] = [step for step in steps[end:] if not _PARTITION.fullmatch(step)]
    is_rooted = name.startswith("/") or kind_of(space) in ("hdfs", "dbfs")
    return ("/" if is_rooted else "") + "/".join(steps) or "/"


def _table(space: str, name: str) -> str:
    kind = kind_of(space)
    if kind == "glue":
        return name.lower()
    if kind == "bigquery":
        # `project:dataset.table` is the older form, and `$20260504` picks a partition.
        return re.sub(r"\$\d+$", "", re.sub(r":(?=[^.]+\.[^.]+$)", ".", name.replace("`", "")))
    if kind == "mongodb":
        return name
    parts = _PART.findall(name.replace("..", ".dbo.") if kind == "mssql" else name) or [name]
    if kind == "snowflake":
        return ".".join(map(snowflake_identifier, parts))
    parts = [part[1:-1] if part[:1] in ('"', "`", "[") else part for part in parts]
    if kind in ("oracle", "db2") and len(parts) == 3:
        parts[0] = parts[0].upper()
    return ".".join(parts).lower() if system_of(space).case == "ignored" else ".".join(parts)


def snowflake_identifier(written: str) -> str:
    """In upper case, unless quotes keep it in another. Then it keeps them, as it names another table."""
    bare = written.strip('"')
    return written if written.startswith('"') and bare != bare.upper() else bare.upper()


def distinct(spellings: Collection[Ref]) -> list[list[Ref]]:
    """The datasets among names with one key. It is one, unless they are Redshift's in several AWS accounts."""
    by_account: dict[str, list[Ref]] = {}
    for ref in spellings:
        found = ".redshift" in ref.namespace and _REDSHIFT.fullmatch(ref.namespace.partition("://")[2])
        by_account.setdefault(found[2] if found else "", []).append(ref)
    return list(by_account.values()) if len(by_account.keys() - {""}) > 1 else [list(spellings)]


def shown_name(spellings: Collection[Ref]) -> Ref:
    """Of names with one key, the one that their node takes: as a source spelled it, but never one partition's."""
    key = key_of(next(iter(spellings)))
    best = min(spellings, key=lambda ref: (ref.namespace != key.namespace, ref.name != key.name, ref))
    return best._replace(name=key.name) if is_partition(best) else best


def is_partition(ref: Ref) -> bool:
    """Whether it names one slice of the dataset that its key names."""
    key = key_of(ref)
    sign = "$" if key.namespace == "bigquery" else "="
    return ref.name.count(sign) > key.name.count(sign)


def earlier_names(ref: Ref) -> Iterator[Ref]:
    """What version 0.1 may have called it. It left out a schema that the user implied, and Snowflake's quotes."""
    kind, parts = kind_of(ref.namespace), ref.name.split(".")
    if kind in ("oracle", "db2") and len(parts) == 3:
        yield ref._replace(name=f"{parts[0]}.{parts[2]}")
    elif kind == "snowflake" and '"' in ref.name:
        yield ref._replace(name=ref.name.replace('"', ""))


def published_namespace(ref: Ref) -> str:
    """As other OpenLineage producers spell it, and with one host, as Marquez cannot list a namespace with a comma."""
    key = key_of(ref).namespace
    return (key if kind_of(key) in ("redshift", "snowflake") else ref.namespace).partition(",")[0]
