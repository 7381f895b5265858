"""`kafka-lineage export`."""

from lineage_cli.asking import Where, with_shared_options
from lineage_cli.output import write


@with_shared_options
def export(where: Where) -> None:
    """Print all facts, as JSON lines. The result is a backup, which `import` restores, and is itself a SOURCE."""
    from lineage_api.tuning import config_of
    from lineage_core.formats.export import export_chunks

    gathering = where.gather()
    if gathering.server:
        chunks = gathering.server.stream("/api/v1/export")
    else:
        loaded = gathering.load(config_of(gathering.settings))
        chunks = export_chunks(loaded.facts, loaded.warnings)
    for chunk in chunks:
        write(chunk)
