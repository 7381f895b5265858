"""Spline joins lineage on the exact text of a URI, so these are spelled as its Spark agent spells them."""

from kafka_lineage.definitions import Ref

_JDBC = {
    "postgres": "jdbc:postgresql://{hosts}/{database}:{table}",
    "redshift": "jdbc:redshift://{hosts}/{database}:{table}",
    "mysql": "jdbc:mysql://{hosts}/{database}:{table}",
    "mssql": "jdbc:sqlserver://{hosts};databaseName={database}:{table}",
    "oracle": "jdbc:oracle:thin:@//{hosts}/{database}:{table}",
}


def uri_of(ref: Ref) -> str:
    if ref.type == "topic":
        return f"kafka:{ref.name}"
    scheme, is_url, hosts = ref.namespace.partition("://")
    if is_url and scheme in _JDBC:
        has_database = ref.name.count(".") >= (1 if scheme == "mysql" else 2)
        database, _, table = ref.name.partition(".") if has_database else ("", "", ref.name)
        return _JDBC[scheme].format(hosts=hosts, database=database, table=table)
    if ":" not in ref.namespace:
        return f"{ref.namespace}:{ref.name}"
    return f"{ref.namespace.rstrip('/')}/{ref.name.removeprefix('/')}"


def format_of(ref: Ref) -> str:
    scheme = ref.namespace.partition(":")[0]
    return "jdbc" if scheme in _JDBC else scheme
