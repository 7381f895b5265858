"""`kafka-lineage import`."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from kafka_lineage.cli import options
from kafka_lineage.cli.output import note, warn
from kafka_lineage.errors import BadInput, BadQuestion
from kafka_lineage.facts import Fact
from kafka_lineage.render.text import plural

if TYPE_CHECKING:
    from kafka_lineage.stores.base import Store

BATCH = 5000


def import_(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="An export, or any other file that is a SOURCE.")],
    bootstrap_server: options.BootstrapServer = None,
    command_config: options.CommandConfig = None,
    data_dir: options.DataDir = None,
) -> None:
    """Load an export into a cluster or a data folder. It merges with what is there, so doing it twice is harmless."""
    from kafka_lineage.cli.progress import read_files
    from kafka_lineage.graph_settings import config_of
    from kafka_lineage.settings import Settings
    from kafka_lineage.stores.directory import DirectoryStore

    if bootstrap_server and data_dir:
        raise BadQuestion("give --bootstrap-server or --data-dir, not both")
    settings = Settings.load(bootstrap_server=bootstrap_server, command_config=command_config, data_dir=data_dir)
    store: Store
    if settings.data_dir and (data_dir or not (settings.bootstrap_server or settings.command_config)):
        store = DirectoryStore(settings.data_dir)
    elif settings.bootstrap_server or settings.command_config:
        from kafka_lineage.stores.changelog import ChangelogStore

        store = ChangelogStore(settings)
    else:
        raise BadQuestion("say where to import to, with --bootstrap-server or --data-dir")
    loaded = read_files(files, config_of(settings).connectors)
    if loaded.skipped:
        # Once stored, nothing would tell that these facts have holes.
        raise BadInput("nothing was imported, as part of the input is damaged; to go on without it, export it first")
    warn(loaded.warnings)
    facts = list(loaded.facts)
    asyncio.run(_publish(store, facts))
    note(f"Imported {plural(len(facts), 'fact')}.")


async def _publish(store: "Store", facts: list[Fact]) -> None:
    await store.start()
    try:
        for start in range(0, len(facts), BATCH):
            await store.publish(facts[start : start + BATCH])
    finally:
        await store.stop()
