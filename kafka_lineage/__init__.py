"""Who writes each Kafka topic, who reads it, and what breaks if it changes.

`load` is the whole public interface; docs/python.md describes it. Every module below is internal.
"""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kafka_lineage.loading.python import LoadedLineage

__all__ = ["load"]


def load(*sources: str | os.PathLike[str], config: str | os.PathLike[str] | None = None) -> "LoadedLineage":
    """Read files, folders, `kafka://HOST:PORT` or a server's URL, as the command does. `config` is a lineage.toml."""
    # Imported late, as every service and the command's help import this package first.
    from kafka_lineage.loading.python import LoadedLineage

    return LoadedLineage(sources, config)
