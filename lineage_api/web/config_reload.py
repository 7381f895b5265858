"""Reads `lineage.toml` again when it changes."""

import asyncio
import logging
from pathlib import Path

import msgspec

from kafka_lineage.answers import Caveat
from kafka_lineage.config import Config
from kafka_lineage.errors import LineageError
from kafka_lineage.graph_settings import config_of
from lineage_api.web.service import Service

LOOK_INTERVAL = 1.0

log = logging.getLogger(__name__)


async def reload_config(service: Service) -> None:
    """Polls, as file events do not cross every mount, and miss a link that is swapped further up the path."""
    path = service.settings.config
    # A pipe, as in `--config <(…)`, can be read only once.
    if path is None or (await asyncio.to_thread(lambda: path.exists() and not path.is_file())):
        return
    loaded: object = None
    while True:
        before = await asyncio.to_thread(_stamp, path)
        await asyncio.sleep(LOOK_INTERVAL)
        if before == loaded:
            continue
        try:
            found: Config | LineageError = await asyncio.to_thread(config_of, service.settings)
        except LineageError as error:
            found = error
        # An editor empties the file before it writes, and an empty file is valid. So it must have stood still.
        if before == await asyncio.to_thread(_stamp, path):
            await _apply(service, path, found)
            loaded = before


def _stamp(path: Path) -> tuple[int, ...]:
    """Of the file that the path leads to now."""
    try:
        stat = path.stat()
    except OSError:
        return ()
    return stat.st_dev, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


async def _apply(service: Service, path: Path, found: Config | LineageError) -> None:
    warnings = []
    if isinstance(found, LineageError):
        cause = str(found).replace(str(path), path.name)
        message = f"The configuration cannot be read, so the last good one still holds: {cause}"
        warnings.append(Caveat(code="config-invalid", message=message))
    elif found != service.config:
        await service.graph_cache.reconfigure(found)
        service.config = found
        log.info("Read %s again", path)
    if _connections(service.config) != _connections(service.first_config):
        message = f"{path.name} now names other systems to connect to, which takes a restart. Its other changes hold."
        warnings.append(Caveat(code="config-restart", message=message))
    for warning in warnings:
        log.warning("%s", warning["message"])
    service.config_warnings = tuple(warnings)


def _connections(config: Config) -> set[bytes]:
    """What collectors and forwarders are started from. They know a cluster by its id, or failing that its alias."""
    return {
        msgspec.json.encode(msgspec.structs.replace(each, alias="") if each.id else each, order="sorted")
        for each in config.clusters
        if each.brokers or each.audit_topics or each.connect or each.ksqldb or each.schema_registry or each.flink
    }
