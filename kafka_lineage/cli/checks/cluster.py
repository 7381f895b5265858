"""Can we sign in, and may we do what each service does?"""

import asyncio
from collections import Counter
from collections.abc import Generator, Iterator

from kafka_lineage.cli.checks import Finding
from kafka_lineage.cli.checks.brokers import Brokers
from kafka_lineage.facts import FactSet
from kafka_lineage.facts.polls import Poll
from kafka_lineage.kafka.security import Connection, SetupError
from kafka_lineage.kafka.security.preflight import DiagnosticClient
from kafka_lineage.kafka.topics import needs
from kafka_lineage.polling.runner import look
from kafka_lineage.settings import Settings
from kafka_lineage.sources.admin.collector import AdminCollector
from kafka_lineage.sources.collector import Collector, PollFailed


def check_connection(connection: Connection) -> Generator[Finding, None, Brokers]:
    """Returns its brokers, or nothing if it does not work."""
    try:
        with DiagnosticClient(connection) as probe:
            cluster = probe.cluster()
    except SetupError as error:
        yield Finding("failed", "connection", str(error))
        return {}
    where = f"{connection.bootstrap_servers} over {connection.protocol} as {connection.principal}"
    yield Finding("ok", "connection", f"Reached cluster {cluster.cluster_id} at {where}.")
    return {str(cluster.cluster_id): {node.id: f"{node.host}:{node.port}" for node in cluster.nodes}}


def check_rights(settings: Settings) -> Iterator[Finding]:
    told: set[str] = set()
    with DiagnosticClient(settings.connection()) as probe:
        for service, wanted in needs(settings).items():
            problems = [*map(str, probe.problems(reads=wanted.reads, writes=wanted.writes, groups=wanted.groups))]
            yield from (Finding("failed", service, problem) for problem in problems if problem not in told)
            told.update(problems)
            if not problems:
                yield Finding("ok", service, "May use its topics, or create those that are missing.")
        topic = settings.openlineage_topic
        if problem := next(probe.problems(reads=[topic], writes=[topic]), None):
            yield Finding("warning", "openlineage", f"OpenLineage events cannot be taken in: {problem}")


def check_describing(connection: Connection, now: int) -> Iterator[Finding]:
    return check_collector(AdminCollector(connection), now, "describe")


def check_collector(collector: Collector, now: int, subject: str = "") -> Iterator[Finding]:
    subject = subject or collector.source.partition(":")[0]
    try:
        poll = asyncio.run(_poll_once(collector, now))
    except PollFailed as failure:
        yield Finding("failed", subject, str(failure))
        return
    counts = Counter(aspect for _, aspect in poll.listing if aspect != "cluster")
    listed = ", ".join(f"{aspect}: {count}" for aspect, count in sorted(counts.items()))
    yield Finding("ok", subject, f"{collector.source.partition(':')[2]} answers ({listed or 'nothing listed'}).")
    yield from (Finding("warning", subject, message) for message in poll.warnings.values())


async def _poll_once(collector: Collector, now: int) -> Poll:
    try:
        return await look(collector, FactSet(), now)
    finally:
        await collector.close()
