"""`kafka-lineage spline`: OpenLineage events as Spline's plans and events."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer
from typer import Argument, Option

from kafka_lineage.cli import options
from kafka_lineage.cli.output import note, write
from kafka_lineage.cli.shared_options import SourceOptions
from kafka_lineage.errors import BadInput, LineageError
from kafka_lineage.files.documents import read_objects
from kafka_lineage.files.loader import list_files
from kafka_lineage.questions.requests import GraphRequest
from kafka_lineage.render.openlineage import events_of
from kafka_lineage.sources.openlineage import Event, parse_event

if TYPE_CHECKING:
    from kafka_lineage.settings import Settings
    from kafka_lineage.spline.plans import Execution

DEFAULT_BROKER = "localhost:9092"


def spline(
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILE]...", help="Events to convert, with no broker.", show_default=False)
    ] = None,
    observed: Annotated[
        list[str] | None, Option(metavar="SOURCE", help="Convert the flows on Kafka that this source shows.")
    ] = None,
    bootstrap_server: options.BootstrapServer = None,
    command_config: options.CommandConfig = None,
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="Spline's REST gateway, instead of a topic.")
    ] = None,
    api_version: Annotated[str | None, Option(metavar="1.1|1.2", help="By default, 1.1.")] = None,
    input_topic: Annotated[str | None, Option(metavar="NAME", help="By default, open-lineage-topic.")] = None,
    output_topic: Annotated[str | None, Option(metavar="NAME", help="By default, spline-lineage-topic.")] = None,
    data_dir: options.DataDir = None,
) -> None:
    """Run the bridge from OpenLineage to Spline.

    With FILE or --observed it converts those and ends. It prints one plan and event a line, unless --url or
    --bootstrap-server says where to send them.
    """
    from kafka_lineage.settings import Settings

    settings = Settings.load(
        bootstrap_server=bootstrap_server,
        command_config=command_config,
        spline_url=url,
        spline_api_version=api_version and api_version.removeprefix("v"),
        openlineage_topic=input_topic,
        spline_topic=output_topic,
        data_dir=data_dir,
    )
    if not (files or observed):
        from kafka_lineage.spline.service import run

        if not (settings.bootstrap_server or settings.client_properties().get("bootstrap.servers")):
            settings = settings.model_copy(update={"bootstrap_server": DEFAULT_BROKER})
        raise typer.Exit(run(settings))
    found = _convert([*_read(files or []), *(_observe(observed, command_config) if observed else ())], settings)
    if url or bootstrap_server:
        _send(found, settings if url else settings.model_copy(update={"spline_url": None}))
    else:
        write(b"".join(msgspec.json.encode(execution._asdict()) + b"\n" for execution in found))


def _read(sources: list[Path]) -> Iterator[Event]:
    count = 0
    for path in (path for source in sources for path in list_files(source)):
        for line, document in read_objects(path):
            try:
                if isinstance(document, BadInput):
                    raise document
                yield parse_event(msgspec.json.encode(document))
                count += 1
            except BadInput as error:
                note(f"skipped {path}:{line}: {error}")
    if sources and not count:
        raise BadInput("found no OpenLineage event; for any other source, use --observed")


def _observe(sources: list[str], command_config: Path | None) -> Iterator[Event]:
    """Less the jobs, which reach Spline by their own events."""
    graph = SourceOptions(sources=sources, command_config=command_config).answer(GraphRequest(include=["columns"]))
    for event in events_of(graph, exact_addresses=True):
        if event["job"]["facets"]["jobType"]["jobType"] != "JOB":
            yield parse_event(msgspec.json.encode(event))


def _convert(events: Iterable[Event], settings: "Settings") -> "list[Execution]":
    from kafka_lineage.spline.plans import executions
    from kafka_lineage.spline.runs import merged_runs

    found = []
    for run in merged_runs(events):
        if run.fits():
            found += executions(run, settings.spline_api_version, failures=settings.spline_failures)
        else:
            note(f"skipped the run {run.id}: it has too many datasets for Spline")
    if not found:
        note("nothing to convert: Spline needs a run that has an output, and that has ended or is streaming")
    return sorted(found, key=lambda each: (each.event["timestamp"], each.plan["id"], each.event["extra"]["runId"]))


def _send(found: "list[Execution]", settings: "Settings") -> None:
    from kafka_lineage.spline.senders import RestSender, sender_for

    sender = sender_for(settings)
    for execution in found:
        sender.send(execution)
    sender.flush()
    if isinstance(sender, RestSender) and sender.refused:
        raise LineageError(f"Spline refused {sender.refused} of {len(found)} executions")
    note(f"sent {len(found)} executions")
