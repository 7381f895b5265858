"""Follows one instance of one operator: what the current call has read, and the events that it causes."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from time import perf_counter_ns
from typing import Any
from weakref import WeakSet

from pyflink.datastream import OutputTag

from flink_trace.worker import writer
from flink_trace.worker.events import NO_ID, Events, Step, members

NO_KEY = object()

_open_recorders: "WeakSet[Recorder]" = WeakSet()


class Recorder:
    def __init__(self, step: Step, runtime_context: Any) -> None:
        self.events = Events(step, runtime_context)
        self.values = self.events.values
        self.traces_everything = step.settings.sample == 1
        self._max_parents = step.settings.max_parents
        self._usual_drop_reason = "filtered" if step.type == "filter" else "no_output"
        # State values as they were when read, by state; and list elements with their marks, by identity.
        self.snapshots: dict[str, bytes] = {}
        self.elements: dict[int, tuple[object, str]] = {}
        # The newest event's line is held open until its call ends, to be given the call's duration.
        self._held = ""
        self.begin(NO_ID, None, None)
        self.start_recording()
        self.recording = False
        _open_recorders.add(self)

    def close(self) -> None:
        if self in _open_recorders:
            _open_recorders.discard(self)
            writer.release(self.events.run)

    def begin(self, cause: str, value: object, event_time: int | None, key: object = NO_KEY) -> None:
        """Start a call, for the input or timer whose id is `cause`."""
        self.cause = cause
        self._input = value
        self._event_time = event_time
        self._key = key
        self.recording = self.in_timer = False
        if cause:
            self.start_recording()

    def follows(self, is_marked: Callable[[], object]) -> bool:
        """Whether a read counts. A timer that no traced record set is recorded once it reads what one wrote."""
        if self.in_timer and not self.recording and is_marked():
            self.start_recording()
            self.gap()
        return self.recording

    def start_recording(self) -> None:
        self.recording = True
        self.drop_reason: str | None = self._usual_drop_reason if self.cause else None
        self.window = ""
        keyed = self._key is not NO_KEY
        self._key_member = members(key=self.values.key_text(self._key)) if keyed else ""
        self._input_json = self.values.encode(self._input) if keyed else b""
        self.snapshots.clear()
        self.elements.clear()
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
        return value is self._input and encoded == self._input_json and not isinstance(value, int | float | str | None)

    def event(
        self,
        kind: str,
        own: str = "",
        encoded: bytes = b"null",
        before: bytes = b"null",
        *,
        only_input: bool = False,
        also: str = NO_ID,
    ) -> str:
        """Record an event whose parents are what the call has read so far, and `also`. Return its id."""
        if self._held:
            self.events.writer.send(self._held + "}\n")
        event_id, line = self.events.start(kind, self._event_time)
        parents = f',"parents":["{self.cause}"]' if only_input else self._parents(also)
        self._held = f"{line}{self._key_member}{self.window}{own}{self.values.members(encoded, before)}{parents}"
        return event_id

    def follow(self, function: Callable[..., Iterable[Any] | None], *arguments: object) -> Iterator[Any]:
        """Run user code and give each of its results an id. Later operators run between yields, and are not timed."""
        nanos = 0
        started = perf_counter_ns()
        try:
            for result in function(*arguments) or ():
                nanos += perf_counter_ns() - started
                if isinstance(result, tuple) and result and isinstance(result[0], OutputTag):
                    yield result[0], (self._side_output(result[0].tag_id, result[1]), result[1])
                elif self.recording:
                    yield self.event("record", "", self.events.encode_output(result)), result
                else:
                    yield NO_ID, result
                started = perf_counter_ns()
        except Exception as error:
            self.record_failure(error)
            raise
        if self.recording:
            nanos += perf_counter_ns() - started
            if not self._held and self.drop_reason:
                self.event("drop", members(reason=self.drop_reason), self.values.encode(self._input))
            if self._held:
                self.events.writer.send(f'{self._held},"nanos":{nanos}}}\n')
                self._held = ""

    def record_failure(self, error: Exception) -> None:
        """The job is about to fail, so write the input at fault, sampled or not, and the events that led to it."""
        if not self.recording:
            self.start_recording()
            self.gap()
        self.event("drop", members(reason="error", error=type(error).__name__), self.values.encode(self._input))
        for recorder in list(_open_recorders):
            if held := recorder._held:
                recorder.events.writer.send(held + "}\n")
        self._held = ""
        self.events.writer.drain()

    def _side_output(self, tag: str, value: object) -> str:
        return self.event("record", members(side_output=tag), self.values.encode(value)) if self.recording else NO_ID

    def _parents(self, also: str) -> str:
        parents = list(islice(self._reads, self._max_parents))
        gaps = self._gaps | {"limit"} if len(self._reads) > len(parents) else self._gaps
        further = members(gaps=sorted(gaps)) if gaps else ""
        if self.loop_element and len(parents) > 2:
            if self.loop_element not in parents:
                parents[-1] = self.loop_element
            further += members(likely=[parent for parent in (self.cause, self.loop_element) if parent])
        if also:
            parents.append(also)
        return ',"parents":["' + '","'.join(parents) + '"]' + further if parents else further
