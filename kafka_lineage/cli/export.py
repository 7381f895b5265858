"""`kafka-lineage export`."""

from kafka_lineage.cli.asking import Where, with_shared_options
from kafka_lineage.cli.output import write


@with_shared_options
def export(where: Where) -> None:
    """Print all facts, as JSON lines. The result is a backup, which `import` restores, and is itself a SOURCE."""
    from kafka_lineage.files.export import export_chunks
    from kafka_lineage.graph_settings import config_of

    gathering = where.gather()
    if gathering.server:
        chunks = gathering.server.stream("/api/v1/export")
    else:
        loaded = gathering.load(config_of(gathering.settings))
        chunks = export_chunks(loaded.facts, loaded.warnings)
    for chunk in chunks:
        write(chunk)
