"""Formats one operator instance's events. Text is put together by hand, as this is most of what tracing costs."""

import base64
import logging
import secrets
import zlib
from dataclasses import dataclass
from itertools import count
from time import time_ns
from typing import Any

import orjson
from pyflink.common import Row

from flink_trace.settings import FORMAT_VERSION, GRAPH_PARAMETER, RUN_PARAMETER, Settings, UnsupportedError
from flink_trace.worker import writer
from flink_trace.worker.values import MAX_SAFE_INTEGER, ValueWriter

# The id that travels with a record that is not traced.
NO_ID = ""


@dataclass(frozen=True)
class Step:
    """What a worker needs to know of an operator. `fields` names the columns of the rows that it gives out."""

    settings: Settings
    op: str
    type: str
    fields: tuple[str, ...] = ()


def members(**fields: object) -> str:
    """JSON members, each after a comma, to go inside an event."""
    return "," + orjson.dumps(fields).decode()[1:-1] if fields else ""


class Events:
    def __init__(self, step: Step, runtime_context: Any) -> None:
        self.run: str = runtime_context.get_job_parameter(RUN_PARAMETER, "")
        if not self.run:
            raise UnsupportedError("a traced job must be started by the environment that trace() returned")
        self.values = ValueWriter(step.settings)
        self._fields = step.fields
        self._ids = count(secrets.randbits(62))
        self._common = members(run=self.run, op=step.op, subtask=runtime_context.get_index_of_this_subtask())
        if attempt := runtime_context.get_attempt_number():
            self._common += members(attempt=attempt)
        header = zlib.decompress(base64.b64decode(runtime_context.get_job_parameter(GRAPH_PARAMETER, "")))
        self.writer = writer.acquire(step.settings, self.run, header)
        self.operator_lines = [line for line in map(orjson.loads, header.splitlines()) if line.get("op") == step.op]

    def warn(self, text: str) -> None:
        """Goes to the worker's log, and into the trace, where more people look."""
        line = self.operator_lines[0]
        logging.getLogger("flink_trace").warning("Operator %s: %s", line["name"], text)
        self.writer.send(orjson.dumps(line | {"warning": text}, option=orjson.OPT_APPEND_NEWLINE).decode())

    def start(self, kind: str, event_time: int | None) -> tuple[str, str]:
        """A new event's id, and its line so far."""
        event_id = f"{next(self._ids):016x}"
        line = f'{{"v":{FORMAT_VERSION},"kind":"{kind}"{self._common},"id":"{event_id}","time":{time_ns() // 1_000_000}'
        if event_time is not None and abs(event_time) <= MAX_SAFE_INTEGER:
            return event_id, f'{line},"event_time":{event_time}'
        return event_id, line

    def send(self, kind: str, event_time: int | None, encoded: bytes, parent: str, further: str = "") -> str:
        """Write an event that has at most one parent, and return its id."""
        event_id, line = self.start(kind, event_time)
        parents = f',"parents":["{parent}"]' if parent else ""
        self.writer.send(f"{line}{self.values.members(encoded)}{parents}{further}}}\n")
        return event_id

    def encode_output(self, value: Any) -> bytes:
        if self._fields and isinstance(value, Row | tuple) and not getattr(value, "_fields", None):
            value = dict(zip(self._fields, value, strict=False))
        return self.values.encode(value)
