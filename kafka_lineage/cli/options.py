"""Arguments and options that several commands take."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class OutputFormat(StrEnum):
    """The `--format` of commands that print either a table or JSON."""

    TABLE = "table"
    JSON = "json"


SourceList = Annotated[
    list[str] | None,
    Argument(
        metavar="[SOURCE]...",
        help="A file, a folder, -, kafka://HOST:PORT, or a server's URL (by default LINEAGE_URL, or localhost:8080).",
        show_default=False,
    ),
]
Demo = Annotated[bool, Option("--demo", help="Use the embedded example as a source.")]
ConfigFile = Annotated[Path | None, Option("--config", metavar="FILE", help="A lineage.toml: rules, owners and tags.")]
CommandConfig = Annotated[Path | None, Option(metavar="FILE", help="Java client properties for Kafka.")]
BootstrapServer = Annotated[str | None, Option(metavar="HOST:PORT", help="The cluster that holds our topics.")]
DataDir = Annotated[Path | None, Option(metavar="DIR", help="Where to keep facts between runs.")]
Host = Annotated[str | None, Option(metavar="ADDRESS", help="Where to listen. By default, on loopback.")]
Port = Annotated[int | None, Option(metavar="N", help="By default, 8080.")]
MetricsPort = Annotated[int | None, Option(metavar="N", help="Serve /healthz, /readyz and /metrics on this port.")]
Window = Annotated[str | None, Option(metavar="DURATION", help="How long a silent flow stays active. By default, 10m.")]

Connect = Annotated[list[str] | None, Option(metavar="URL", help="A Kafka Connect cluster to poll.")]
Ksqldb = Annotated[list[str] | None, Option(metavar="URL", help="A ksqlDB server to poll.")]
SchemaRegistry = Annotated[list[str] | None, Option(metavar="URL", help="A Schema Registry to poll.")]
Flink = Annotated[list[str] | None, Option(metavar="URL", help="A Flink cluster to poll.")]
