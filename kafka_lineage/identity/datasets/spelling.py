"""How sources spell the names of servers, buckets and files.

Ids are made from these spellings, and users keep ids. So a new rule on which names are one belongs in `keys`.
"""

import re
from functools import lru_cache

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

URL = re.compile(r"(?P<scheme>[a-z][\w+.:-]*)://(?P<hosts>[^/;?#]*)(?P<path>/[^;?#]*)?(?P<rest>.*)", re.I | re.S)


@lru_cache(maxsize=2**12)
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
    url = URL.fullmatch(space.strip().removeprefix("jdbc:"))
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
    found = URL.fullmatch(url)
    path = (found["path"] or "/") if found else url.removeprefix("file:")
    path = re.sub("/+", "/", "/".join([path, *filter(None, parts)])).rstrip("/") or "/"
    return dataset(f"{found['scheme']}://{found['hosts']}", path) if found else Ref("dataset", "file", path)
