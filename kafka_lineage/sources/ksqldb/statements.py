"""ksqlDB's replies as statements.

Push and pull queries end with their client, and are not kept. Neither are a query's overridden properties, which may
be secret.
"""

import re
from collections.abc import Iterator

import msgspec

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Json
from kafka_lineage.facts.typed import Aspect
from kafka_lineage.secrets import first_line
from kafka_lineage.sources.ksqldb.text import split_statements

SOURCE_PREFIX = "ksql:"
SAVED = f"{SOURCE_PREFIX}saved"
SERVER, SOURCE, QUERY, STATE, SCRIPT = "ksql-server", "ksql-source", "ksql-query", "ksql-state", "ksql-script"


class ServerInfo(msgspec.Struct, frozen=True):
    """A ksqlDB server's service id and Kafka cluster. The subject is empty."""

    service: str = ""
    cluster_id: str = ""
    cluster: str = ""
    """The one that the user gave."""


class ColumnInfo(msgspec.Struct, frozen=True, array_like=True):
    """A column of a stream or table, or a member of a struct."""

    name: str
    type: str
    is_key: bool
    members: "tuple[ColumnInfo, ...]"


class RelationInfo(msgspec.Struct, frozen=True):
    """A stream or table as the server describes it. The subject is its name."""

    topic: str
    kind: str
    windowed: bool
    timestamp: str
    columns: tuple[ColumnInfo, ...]


class QueryInfo(msgspec.Struct, frozen=True, kw_only=True):
    """A persistent query as the server describes it. The subject is its id."""

    sql: str
    sources: tuple[str, ...]
    sinks: tuple[str, ...] = ()
    sink_topics: tuple[str, ...] = ()
    read_topics: tuple[str, ...]
    application_id: str


class QueryState(msgspec.Struct, frozen=True):
    """A query's state, and the first line of its newest error. The subject is its id."""

    state: str | None = None
    error: str | None = None


SERVERS = Aspect(SERVER, ServerInfo)
RELATIONS = Aspect(SOURCE, RelationInfo)
QUERIES = Aspect(QUERY, QueryInfo)
STATES = Aspect(STATE, QueryState)
SCRIPTS = Aspect(SCRIPT, tuple[str, ...])
"""By a file's name, its SQL statements that make or drop something, with variables filled in.

Also those that set or unset the prefix of output topics.
"""
VALUE_TYPES = (SERVERS, RELATIONS, QUERIES, STATES, SCRIPTS)

Said = tuple[str, str, Json]
"""A subject, an aspect and a value."""

_PAYLOADS = {
    "queries": "queries",
    "query_descriptions": "queryDescriptions",
    "queryDescription": "queryDescription",
    "streams": "streams",
    "tables": "tables",
    "source_descriptions": "sourceDescriptions",
    "sourceDescription": "sourceDescription",
}
_WORST_FIRST = ("ERROR", "UNRESPONSIVE", "PAUSED")
_OWN_TOPIC = re.compile(r".*-(repartition|changelog|topic)")


def is_reply(entity: Json) -> bool:
    kind = entity.get("@type") if isinstance(entity, dict) else None
    return isinstance(kind, str) and (kind in _PAYLOADS or kind.endswith("_error"))


def read_reply(entity: Json) -> list[Said]:
    """One element of the array that `POST /ksql` gives."""
    kind = entity["@type"]
    if kind not in _PAYLOADS:
        raise BadInput(f"ksqlDB answered with an error: {first_line(str(entity.get('message')))}")
    if re.match(r"\s*EXPLAIN\s+(CREATE|INSERT|SELECT)\s", str(entity.get("statementText")), re.I):
        return []  # a plan, and nothing that runs
    payload = entity.get(_PAYLOADS[kind]) or []
    read = _query if "quer" in kind else _source
    try:
        return [said for entry in (payload if isinstance(payload, list) else [payload]) for said in read(entry)]
    except (LookupError, TypeError, AttributeError, RecursionError):
        raise BadInput(f"ksqlDB's `{kind}` reply is not in the documented shape") from None


def read_info(info: Json) -> Json:
    """From the reply to `GET /info`."""
    server = info.get("KsqlServerInfo") if isinstance(info, dict) else None
    if not isinstance(server, dict):
        raise BadInput("the reply has no KsqlServerInfo")
    return {"service": str(server.get("ksqlServiceId") or ""), "cluster_id": str(server.get("kafkaClusterId") or "")}


def _query(entry: Json) -> Iterator[Said]:
    if entry.get("queryType") not in (None, "PERSISTENT"):
        return
    query_id = str(entry["id"]["id"] if isinstance(entry["id"], dict) else entry["id"])
    text = str(entry.get("statementText") or entry.get("queryString") or "")
    yield (
        query_id,
        QUERY,
        {
            "sql": next((statement for _, statement in split_statements(text)), ""),
            "sources": _names(entry.get("sources")),
            "sinks": _names(entry.get("sinks")),
            "sink_topics": _names(entry.get("sinkKafkaTopics")),
            "read_topics": _topology_inputs(entry.get("topology") or ""),
            "application_id": str(entry.get("consumerGroupId") or ""),
        },
    )
    # `state` is only ever RUNNING or ERROR. The other states are given for each server.
    states = {name for name, servers in (entry.get("statusCount") or {}).items() if servers}
    states |= {*(entry.get("ksqlHostQueryStatus") or {}).values(), entry.get("state")} - {None, ""}
    state = next((name for name in _WORST_FIRST if name in states), min(states, default=None))
    errors = sorted(entry.get("queryErrors") or (), key=lambda error: error.get("timestamp") or 0)
    if state:
        error = first_line(str(errors[-1].get("errorMessage"))) if errors and state != "RUNNING" else None
        yield query_id, STATE, {"state": str(state), "error": error}


def _source(entry: Json) -> Iterator[Said]:
    is_old = "format" in entry
    columns = [
        _column(field, is_key=field.get("type") == "KEY" or (is_old and field["name"] == "ROWKEY"))
        for field in entry.get("fields") or ()
        if field["name"] != "ROWTIME"
    ]
    yield (
        str(entry["name"]),
        SOURCE,
        {
            "topic": str(entry["topic"]),
            "kind": str(entry.get("type") or "STREAM"),
            "windowed": bool(entry.get("isWindowed") or entry.get("windowType")),
            "timestamp": str(entry.get("timestamp") or ""),
            "columns": columns,
        },
    )
    for query in (*(entry.get("readQueries") or ()), *(entry.get("writeQueries") or ())):
        yield from _query(query)


def _column(field: Json, is_key: bool = False) -> Json:
    schema, texts = field["schema"], []
    while schema.get("memberSchema"):
        texts.append("MAP<STRING, " if schema["type"] == "MAP" else f"{schema['type']}<")
        schema = schema["memberSchema"]
    text = "".join(texts) + str(schema["type"]) + ">" * len(texts)
    return [str(field["name"]), text, is_key, [_column(member) for member in schema.get("fields") or ()]]


def _names(listed: Json) -> list[str]:
    return sorted(map(str, listed or ()))


def _topology_inputs(topology: str) -> list[str]:
    """Less the topics between its own parts, which it also writes."""
    read = {
        topic.strip() for listed in re.findall(r"\(topics: \[([^\]\n]*)\]", topology) for topic in listed.split(",")
    }
    written = set(re.findall(r"\(topic: ([^)\n]*)\)", topology))
    return sorted(topic for topic in read if topic and not (topic in written and _OWN_TOPIC.fullmatch(topic)))
