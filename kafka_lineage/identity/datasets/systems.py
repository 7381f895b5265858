"""What each system on OpenLineage's naming page, and a few beside, takes to be the same name."""

from typing import Literal, NamedTuple


class System(NamedTuple):
    """The naming rules of one kind of data store."""

    holds: Literal["tables", "files", "other"] = "other"
    case: Literal["ignored", "kept", "unsure"] = "kept"
    """`unsure` where it depends on quotes, which producers drop, or on a setting of the server."""
    parts: int = 0
    """How many a table's full name has."""
    port: int | None = None
    """The default, if `spelling` does not fill it in."""


_FILES = System("files")
SYSTEMS = {
    "postgres": System("tables", "unsure", 3),
    "oracle": System("tables", "unsure", 3),
    "db2": System("tables", "unsure", 3),
    "informix": System("tables", "unsure", 3),
    "crate": System("tables", "unsure", 3),
    "mysql": System("tables", "unsure", 2),
    "oceanbase": System("tables", "unsure", 2, 2881),
    "cassandra": System("tables", "unsure", 2, 9042),
    "iceberg": System("tables", "unsure", 2),
    "jdbc": System("tables", "unsure", 3),
    "mssql": System("tables", "ignored", 3),
    "redshift": System("tables", "ignored", 3),
    "snowflake": System("tables", "ignored", 3),
    "spanner": System("tables", "ignored", 3),
    "trino": System("tables", "ignored", 3),
    "awsathena": System("tables", "ignored", 3),
    "unitycatalog": System("tables", "ignored", 3, 443),
    "hive": System("tables", "ignored", 2),
    "teradata": System("tables", "ignored", 2, 1025),
    "glue": System("tables", "ignored", 2),
    "bigquery": System("tables", "kept", 3),
    "fabric-warehouse": System("tables", "kept", 3, 1433),
    "clickhouse": System("tables", "kept", 2),
    "milvus": System("tables", "kept", 2, 19530),
    "mongodb": System("tables", "kept", 2),
    **dict.fromkeys(("s3", "gs", "abfss", "hdfs", "dbfs", "file", "box", "filenet", "mssharepoint"), _FILES),
    **dict.fromkeys(("sftp", "ftp"), _FILES),
}
_OTHER = System()


def kind_of(namespace: str) -> str:
    return "glue" if namespace.startswith("arn:aws:glue:") else namespace.partition(":")[0]


def system_of(namespace: str) -> System:
    return SYSTEMS.get(kind_of(namespace), _OTHER)
