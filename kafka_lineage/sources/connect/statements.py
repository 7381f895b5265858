"""Connect's replies as statements, whose subject is the connector's name. Nothing secret gets past here."""

from collections.abc import Mapping, Sequence

import msgspec

from kafka_lineage.config import ConnectorRow
from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Json
from kafka_lineage.facts.typed import Aspect
from kafka_lineage.secrets import first_line
from kafka_lineage.sources.connect.settings import as_text, harmless, secrets_in

SOURCE_PREFIX = "connect:"
SAVED = f"{SOURCE_PREFIX}saved"
"""Starts the source of what was read from files."""
CONFIG, STATE, TOPICS = "connector", "connector-state", "connector-topics"


class ConnectorConfig(msgspec.Struct, frozen=True):
    """A connector's harmless settings."""

    cluster: str
    """Spelled as a topic's namespace."""
    kind: str
    """`source`, `sink`, or empty if Connect did not say."""
    settings: dict[str, str]


class TaskState(msgspec.Struct, frozen=True, kw_only=True):
    """The state of one of a connector's tasks."""

    id: Json = None
    state: str


class ConnectorState(msgspec.Struct, frozen=True, kw_only=True):
    """The state of a connector and of its tasks."""

    state: str | None = None
    tasks: tuple[TaskState, ...]
    error: str | None
    """The first line of a failure."""


CONFIGS = Aspect(CONFIG, ConnectorConfig)
STATES = Aspect(STATE, ConnectorState)
ACTIVE_TOPICS = Aspect(TOPICS, tuple[str, ...])
VALUE_TYPES = (CONFIGS, STATES, ACTIVE_TOPICS)


def describe(
    name: str, info: Json, status: Json, cluster: str = "", own_rows: Sequence[ConnectorRow] = ()
) -> dict[str, Json]:
    """By aspect, from the replies to `GET /connectors/<name>` and `…/status`. Either may be None."""
    aspects: dict[str, Json] = {}
    secrets: list[str] = []
    if info is not None:
        if not isinstance(info, dict) or not isinstance(info.get("config"), dict):
            raise BadInput(f"the connector {name!r} has no `config` object")
        config = as_text(info["config"])
        kept = harmless(config, own_rows)
        secrets += secrets_in(config, kept)
        kinds = (reply.get("type") for reply in (info, status) if isinstance(reply, dict))
        kind = next((kind for kind in kinds if kind in ("source", "sink")), "")
        aspects[CONFIG] = {"cluster": cluster, "kind": kind, "settings": kept}
    if isinstance(status, dict) and isinstance(status.get("connector"), dict):
        aspects[STATE] = _state(status, secrets)
    return aspects


def active_topics(reply: Json) -> dict[str, list[str]] | None:
    """By connector, from a reply to `GET /connectors/<name>/topics`. None if it is not one."""
    if not isinstance(reply, dict) or not all(
        isinstance(entry, dict) and entry.keys() == {"topics"} and isinstance(entry["topics"], list)
        for entry in reply.values()
    ):
        return None
    return {name: sorted({t for t in entry["topics"] if isinstance(t, str)}) for name, entry in reply.items()}


def _state(status: Mapping[str, Json], secrets: list[str]) -> Json:
    listed = status.get("tasks")
    tasks = [task for task in listed if isinstance(task, dict)] if isinstance(listed, list) else []
    tasks.sort(key=lambda task: str(task.get("id")).zfill(9))
    trace = next((str(part["trace"]) for part in (status["connector"], *tasks) if part.get("trace")), None)
    return {
        "state": str(status["connector"].get("state", "UNKNOWN")),
        "tasks": [{"id": task.get("id"), "state": str(task.get("state", "UNKNOWN"))} for task in tasks],
        "error": trace and first_line(trace, secrets),
    }
