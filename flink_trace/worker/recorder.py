"""Follows one instance of one operator: what the current call has read, and the events that it causes."""

import base64
import secrets
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice
from time import perf_counter_ns, time_ns
from typing import Any
from weakref import WeakSet

import orjson
from pyflink.common import Row
from pyflink.datastream import OutputTag

from flink_trace.settings import FORMAT_VERSION, GRAPH_PARAMETER, RUN_PARAMETER, Settings, UnsupportedError
from flink_trace.worker import writer
from flink_trace.worker.values import ValueWriter

# The id that travels with a record that is not traced.
NO_ID = ""
NO_KEY = object()

_open_recorders: "WeakSet[Recorder]" = WeakSet()


@dataclass(frozen=True)
class Step:
    """What a worker needs to know of an operator. `fields` names the columns of the rows that it gives out."""

    settings: Settings
    op: str
    type: str
    fields: tuple[str, ...] = ()


class Recorder:
    def __init__(self, step: Step, runtime_context: Any) -> None:
        self.run: str = runtime_context.get_job_parameter(RUN_PARAMETER, "")
        if not self.run:
            raise UnsupportedError("a traced job must be started by the environment that trace() returned")
        self.values = ValueWriter(step.settings)
        self.traces_everything = step.settings.sample == 1
        self._step = step
        self._ids = count(secrets.randbits(62))
        self._common = {"run": self.run, "op": step.op, "subtask": runtime_context.get_index_of_this_subtask()}
        if attempt := runtime_context.get_attempt_number():
            self._common["attempt"] = attempt
        header = zlib.decompress(base64.b64decode(runtime_context.get_job_parameter(GRAPH_PARAMETER, "")))
        self._writer = writer.acquire(step.settings, self.run, header)
        # The newest event is held until its call ends, to be given the call's duration.
        self._held: dict[str, Any] | None = None
        self.begin(NO_ID, None, None)
        _open_recorders.add(self)

    def close(self) -> None:
        if self in _open_recorders:
            _open_recorders.discard(self)
            writer.release(self.run)

    def begin(self, cause: str, value: object, event_time: int | None, key: object = NO_KEY) -> None:
        """Start a call, for the input or timer whose id is `cause`."""
        self.cause = cause
        self.recording = bool(cause)
        self.input = value
        self.drop_reason: str | None = "filtered" if self._step.type == "filter" else "no_output"
        self.window: dict[str, int] | None = None
        self._event_time = event_time
        self._key = key
        self._key_text: str | None = None
        self._input_json = self.values.encode(value) if cause and key is not NO_KEY else b""
        # State values as they were when read, by state; and list elements with their marks, by identity.
        self.snapshots: dict[str, bytes] = {}
        self.elements: dict[int, tuple[object, str]] = {}
        self.forget_reads()

    def forget_reads(self) -> None:
        self._reads = {self.cause: None} if self.cause else {}
        self._gaps: set[str] = set()
        self.loop_element: str | None = None

    def read(self, version: str) -> None:
        self._reads[version] = None

    def gap(self, reason: str | None = None) -> None:
        self._gaps.add(reason or ("untraced" if self.traces_everything else "unsampled"))

    def is_input(self, value: object, encoded: bytes) -> bool:
        """Whether this is the input itself, unchanged. Equal numbers and texts can be one object by chance."""
        return value is self.input and encoded == self._input_json and not isinstance(value, int | float | str | None)

    def event(
        self,
        kind: str,
        encoded: bytes,
        before: bytes = b"null",
        *,
        only_input: bool = False,
        also: str | None = None,
        **own: Any,
    ) -> str:
        """Record an event whose parents are what the call has read so far, and `also`. Return its id."""
        self._send_held()
        event_id = f"{next(self._ids):016x}"
        event = {"v": FORMAT_VERSION, "kind": kind, **self._common, "id": event_id, "time": time_ns() // 1_000_000}
        event.update(own)
        if self._event_time is not None and abs(self._event_time) < 2**53:
            event["event_time"] = self._event_time
        if self._key is not NO_KEY:
            event["key"] = self._key_text = self._key_text or self.values.key_text(self._key)
        if self.window:
            event["window"] = self.window
        self.values.put(event, "before", before)
        self.values.put(event, "value", encoded)
        if only_input:
            event["parents"] = [self.cause]
        else:
            self._add_parents(event)
        if also:
            event.setdefault("parents", []).append(also)
        self._held = event
        return event_id

    def record(self, kind: str, value: object) -> str:
        """Record an event that no user code made."""
        event_id = self.event(kind, self._encode_output(value))
        self._send_held()
        return event_id

    def follow(self, function: Callable[..., Iterable[Any] | None], *arguments: object) -> Iterator[Any]:
        """Run user code and give each of its results an id. Later operators run between yields, and are not timed."""
        nanos = 0
        started = perf_counter_ns()
        try:
            for result in function(*arguments) or ():
                nanos += perf_counter_ns() - started
                if isinstance(result, tuple) and result and isinstance(result[0], OutputTag):
                    yield result[0], self._output(result[1], result[0].tag_id)
                else:
                    yield self._output(result, None) if self.recording else (NO_ID, result)
                started = perf_counter_ns()
        except Exception as error:
            self._record_failure(error)
            raise
        if self.recording:
            nanos += perf_counter_ns() - started
            if self._held is None and self.drop_reason:
                self.event("drop", self.values.encode(self.input), reason=self.drop_reason)
            if self._held is not None:
                self._held["nanos"] = nanos
                self._send_held()

    def _output(self, value: object, tag: str | None) -> tuple[str, object]:
        if not self.recording:
            return NO_ID, value
        if tag:
            return self.event("record", self.values.encode(value), side_output=tag), value
        return self.event("record", self._encode_output(value)), value

    def _encode_output(self, value: Any) -> bytes:
        fields = self._step.fields
        unnamed = fields and isinstance(value, Row | tuple) and not getattr(value, "_fields", None)
        return self.values.encode(dict(zip(fields, value, strict=False)) if unnamed else value)

    def _add_parents(self, event: dict[str, Any]) -> None:
        limit = self._step.settings.max_parents
        gaps = self._gaps
        if len(self._reads) > limit:
            gaps = gaps | {"limit"}
        if self._reads:
            event["parents"] = parents = list(islice(self._reads, limit))
            if self.loop_element and len(parents) > 2:
                event["likely"] = [parent for parent in (self.cause, self.loop_element) if parent]
                if self.loop_element not in parents:
                    parents[-1] = self.loop_element
        if gaps:
            event["gaps"] = sorted(gaps)

    def _record_failure(self, error: Exception) -> None:
        """The job is about to fail, so write the input at fault, sampled or not, and the events that led to it."""
        if not self.cause:
            self.gap()
        self.event("drop", self.values.encode(self.input), reason="error", error=type(error).__name__)
        for recorder in list(_open_recorders):
            if held := recorder._held:
                recorder._writer.send(orjson.dumps(held, option=orjson.OPT_APPEND_NEWLINE))
        self._held = None
        self._writer.drain()

    def _send_held(self) -> None:
        if self._held is not None:
            self._writer.send(orjson.dumps(self._held, option=orjson.OPT_APPEND_NEWLINE))
            self._held = None
