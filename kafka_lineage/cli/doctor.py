"""`kafka-lineage doctor`."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from kafka_lineage import clock
from kafka_lineage.cli import options
from kafka_lineage.cli.checks import Finding
from kafka_lineage.cli.options import OutputFormat
from kafka_lineage.errors import BadInput, LineageError

if TYPE_CHECKING:
    from kafka_lineage.settings import Settings

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


def doctor(
    source: Annotated[
        str | None, typer.Argument(metavar="[kafka://HOST:PORT]", help="Check only what `serve kafka://…` needs.")
    ] = None,
    bootstrap_server: options.BootstrapServer = None,
    command_config: options.CommandConfig = None,
    config: options.ConfigFile = None,
    connect: options.Connect = None,
    ksqldb: options.Ksqldb = None,
    schema_registry: options.SchemaRegistry = None,
    flink: options.Flink = None,
    format: Annotated[OutputFormat, typer.Option(help="How to print the findings.")] = OutputFormat.TABLE,
) -> None:
    """Check each connection, right and audit route, and print the remedy. Changes nothing.

    Give it the flags and variables that you give `serve`. The exit status is 1 if a check failed.
    """
    from kafka_lineage.settings import Settings

    if source and not source.lower().startswith("kafka://"):
        raise BadInput("doctor takes a cluster as kafka://HOST:PORT, or --bootstrap-server HOST:PORT")
    settings = Settings.load(
        bootstrap_server=source or bootstrap_server,
        command_config=command_config,
        config=config,
        connect=connect,
        ksqldb=ksqldb,
        schema_registry=schema_registry,
        flink=flink,
    )
    findings = []
    for finding in _examine(settings, describe_only=bool(source)):
        findings.append(finding)
        if format == OutputFormat.TABLE:
            status = typer.style(f"{finding.status:8}", fg=_COLOURS[finding.status])
            # Names come from the cluster, and must not steer the terminal.
            message = "".join(character if character.isprintable() else " " for character in finding.message)
            typer.echo(f"{status} {finding.subject:16} {message}")
    if format == OutputFormat.JSON:
        print(json.dumps({"checks": [finding._asdict() for finding in findings]}, indent=2))
    raise typer.Exit(int(any(finding.status == "failed" for finding in findings)))


def _examine(settings: "Settings", *, describe_only: bool) -> Iterator[Finding]:
    from kafka_lineage.cli.checks.cluster import check_collector
    from kafka_lineage.graph_settings import config_of
    from kafka_lineage.polling.collectors import configured_collectors

    now = clock.now()
    collectors = configured_collectors(settings, config_of(settings))
    names_a_cluster = settings.bootstrap_server or settings.command_config
    if not (names_a_cluster or collectors):
        raise BadInput("nothing to check; give --bootstrap-server HOST:PORT, or kafka://HOST:PORT")
    if names_a_cluster:
        try:
            yield from _examine_kafka(settings, now, describe_only=describe_only)
        except LineageError as error:
            yield Finding("failed", "connection", str(error))
    for collector in collectors:
        yield from check_collector(collector, now)


def _examine_kafka(settings: "Settings", now: int, *, describe_only: bool) -> Iterator[Finding]:
    from kafka_lineage.cli.checks.audit import check_audit
    from kafka_lineage.cli.checks.brokers import check_replicas
    from kafka_lineage.cli.checks.cluster import check_connection, check_describing, check_rights
    from kafka_lineage.kafka.audit_sources import audit_sources
    from kafka_lineage.kafka.topics import changelog_topic, client_name, fact_topics

    home = settings.connection()
    if not (home_brokers := (yield from check_connection(home))):
        return
    yield from check_describing(home, now)
    if describe_only:
        return
    yield from check_rights(settings)
    if any(len(nodes) > 1 for nodes in home_brokers.values()):
        yield from check_replicas(home, [*fact_topics(settings), changelog_topic(settings), settings.dlq_topic])
    for source in audit_sources(settings):
        is_home = (source.connection.bootstrap_servers, source.connection.principal) == (
            home.bootstrap_servers,
            home.principal,
        )
        if brokers := home_brokers if is_home else (yield from check_connection(source.connection)):
            yield from check_audit(source, client_name(settings, "forwarder"), {**home_brokers, **brokers}, now)
            if any(len(nodes) > 1 for nodes in brokers.values()):
                yield from check_replicas(source.connection, source.topics)
