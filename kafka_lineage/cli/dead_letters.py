import heapq
import json
import sys
from collections.abc import Iterator
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated

import typer

from kafka_lineage.cli.options import BootstrapServer, CommandConfig, OutputFormat
from kafka_lineage.times import format_time

if TYPE_CHECKING:
    from kafka_lineage.kafka.dead_letters import DeadLetter
    from kafka_lineage.settings import Settings


def dead_letters(
    bootstrap_server: BootstrapServer = None,
    command_config: CommandConfig = None,
    replay: Annotated[bool, typer.Option("--replay", help="Try the audit events among them again.")] = False,
    limit: Annotated[int, typer.Option(min=0, help="How many to list, of the newest.")] = 50,
    output: Annotated[OutputFormat, typer.Option("--format", help="JSON also holds each record.")] = OutputFormat.TABLE,
) -> None:
    """List the input that could not be understood, with its origin and the reason; or replay it."""
    from kafka_lineage.settings import Settings

    settings = Settings.load(bootstrap_server=bootstrap_server, command_config=command_config)
    if replay:
        _replay(settings, output)
    else:
        _list(settings, limit, output)


def _letters(settings: "Settings") -> Iterator["DeadLetter"]:
    from confluent_kafka import KafkaException

    from kafka_lineage.kafka.dead_letters import read_letters
    from kafka_lineage.kafka.inspector import Inspector
    from kafka_lineage.kafka.security.preflight import preflight
    from kafka_lineage.kafka.security.remedies import explain
    from kafka_lineage.kafka.topics import client_name

    connection = settings.connection()
    preflight(connection, reads=[settings.dlq_topic])
    try:
        yield from read_letters(Inspector(connection, client_name(settings, "dead-letters")), settings.dlq_topic)
    except (KafkaException, TimeoutError) as error:
        raise explain(error, connection) from None


def _list(settings: "Settings", limit: int, output: OutputFormat) -> None:
    total = 0

    def counted() -> Iterator["DeadLetter"]:
        nonlocal total
        for letter in _letters(settings):
            total += 1
            yield letter

    newest = heapq.nlargest(limit + 1, counted(), key=attrgetter("time", "offset"))[:limit][::-1]
    if output is OutputFormat.JSON:
        print(json.dumps({"rows": list(map(_row, newest)), "omitted": total - len(newest)}, indent=2))
        return
    for letter in newest:
        line = f"{format_time(letter.time):24}  {letter.topic}[{letter.partition}]@{letter.offset}  {letter.reason}"
        print("".join(each if each.isprintable() else " " for each in line))
    print(f"{len(newest):,} of {total:,} dead letters", file=sys.stderr)


def _row(letter: "DeadLetter") -> dict[str, object]:
    return {
        "at": format_time(letter.time),
        "topic": letter.topic,
        "partition": letter.partition,
        "offset": letter.offset,
        "reason": letter.reason,
        "size": letter.size,
        "whole": letter.is_whole,
        "value": letter.value.decode(errors="backslashreplace"),
    }


def _replay(settings: "Settings", output: OutputFormat) -> None:
    from dataclasses import asdict

    from forwarder.replay import replay
    from kafka_lineage.kafka.publisher import Publisher

    done = replay(_letters(settings), Publisher(settings, "dead-letters", timeout=30))
    if output is OutputFormat.JSON:
        print(json.dumps(asdict(done)))
    else:
        print(f"{done.understood:,} understood, {done.still_dead:,} still not, {done.incomplete:,} not kept whole")
