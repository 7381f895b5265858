"""`kafka-lineage export`."""

from kafka_lineage.cli.output import write
from kafka_lineage.cli.shared_options import SourceOptions, with_shared_options


@with_shared_options
def export(sources: SourceOptions) -> None:
    """Print all facts, as JSON lines. The result is a backup, which `import` restores, and is itself a SOURCE."""
    from kafka_lineage.files.export import export_chunks

    client = sources.client()
    if client.server:
        chunks = client.server.stream("/api/v1/export")
    else:
        loaded = client.load()
        chunks = export_chunks(loaded.facts, loaded.warnings)
    for chunk in chunks:
        write(chunk)
