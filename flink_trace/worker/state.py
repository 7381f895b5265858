"""Stand-ins for value, reducing, aggregating and list state, which note reads and record writes."""

from collections.abc import Iterable, Iterator
from typing import Any

from pyflink.datastream.state import AggregatingState, ListState, ReducingState, ValueState

from flink_trace.worker import marks
from flink_trace.worker.events import members
from flink_trace.worker.recorder import Recorder


class TracedState:
    """The user's state, and beside it a sidecar of marks with the same keys, windows and time to live."""

    def __init__(self, recorder: Recorder, name: str, state: Any, sidecar: Any) -> None:
        self._recorder = recorder
        self._name = name
        self._name_member = members(state=name)
        self._state = state
        self._sidecar = sidecar

    def set_current_namespace(self, namespace: object) -> None:
        self._state.set_current_namespace(namespace)
        self._sidecar.set_current_namespace(namespace)

    def merge_namespaces(self, target: object, sources: list[object]) -> None:
        self._state.merge_namespaces(target, sources)
        self._sidecar.merge_namespaces(target, sources)

    def _write(self, action: str, value: object, before: bytes = b"null", entry: str | None = None) -> str:
        """Record a new version, and return its mark."""
        recorder = self._recorder
        encoded = recorder.values.encode(value)
        # Storing the input itself owes nothing to what was read before, which keeps a key's history out of it.
        folds = action == "add" and before != b"null"
        only_input = not folds and recorder.is_input(value, encoded)
        own = f'{self._name_member},"action":"{action}"{"" if entry is None else members(entry=entry)}'
        event_id = recorder.event("state", own, encoded, before, only_input=only_input)
        return marks.new_mark(recorder, event_id, encoded)


class BagState(TracedState):
    """PyFlink keeps all of these as lists. So is the sidecar, which therefore merges as sessions do."""

    def has_marks(self) -> bool:
        return bool(self._marks())

    def _marks(self) -> list[str]:
        return list(self._sidecar.get())

    def _clear(self, before: object) -> None:
        if self._recorder.recording and before is not None:
            self._write("clear", None, self._recorder.values.encode(before))
        self._state.clear()
        if self.has_marks():
            self._sidecar.clear()


class _SingleValue(BagState):
    def _current(self) -> Any:
        raise NotImplementedError

    def clear(self) -> None:
        self._clear(self._current() if self._recorder.recording else None)

    def _note_read(self, value: object) -> None:
        if value is not None:
            found = self._marks()
            for mark in found or [""]:
                marks.read_mark(self._recorder, mark, value, verify=len(found) == 1)

    def _note_unsampled_write(self) -> None:
        found = self._marks()
        if not all(map(marks.is_stale, found)):
            self._sidecar.update([marks.made_stale(mark) for mark in found])


class TracedValueState(_SingleValue, ValueState):
    def _current(self) -> Any:
        return self._state.value()

    def value(self) -> Any:
        value = self._state.value()
        if self._recorder.follows(self.has_marks):
            self._note_read(value)
            # Users change the cached object in place, so by the time of `update` the old value is gone.
            self._recorder.snapshots[self._name] = self._recorder.values.encode(value)
        return value

    def update(self, value: object) -> None:
        recorder = self._recorder
        if recorder.recording:
            before = recorder.snapshots.pop(self._name, None) or recorder.values.encode(self._current())
            self._sidecar.update([self._write("set", value, before)])
        else:
            self._note_unsampled_write()
        self._state.update(value)

    def clear(self) -> None:
        self._recorder.snapshots.pop(self._name, None)
        super().clear()


class _Folded(_SingleValue):
    def get(self) -> Any:
        if self._recorder.follows(self.has_marks):
            self._note_read(self._current())
        return self._state.get()

    def add(self, value: object) -> None:
        if not self._recorder.recording:
            self._state.add(value)
            self._note_unsampled_write()
            return
        current = self._current()
        self._note_read(current)
        before = self._recorder.values.encode(current)
        self._state.add(value)
        self._sidecar.update([self._write("add", self._current(), before)])


class TracedReducingState(_Folded, ReducingState):
    def _current(self) -> Any:
        return self._state.get()


class TracedAggregatingState(_Folded, AggregatingState):
    def _current(self) -> Any:
        # Not `get`, which would run the user's `get_result` more often than the untraced job does.
        return self._state._get_accumulator()


class TracedListState(BagState, ListState):
    """Has a mark for each traced element. They pair up by position only if every element has one."""

    def get(self) -> Iterable[Any]:
        if not self._recorder.follows(self.has_marks):
            elements: Iterable[Any] = self._state.get()
            return elements
        return _Elements(self._recorder, list(self._state.get()), self._marks())

    def add(self, value: object) -> None:
        if self._recorder.recording:
            self._sidecar.add(self._write("add", value))
        self._state.add(value)

    def add_all(self, values: Iterable[object]) -> None:
        for value in list(values):
            self.add(value)

    def update(self, values: Iterable[object]) -> None:
        values = list(values)
        if self._recorder.recording:
            self._sidecar.update(self._marks_after_rewrite(values))
        elif self.has_marks():
            self._sidecar.clear()
        self._state.update(values)

    def clear(self) -> None:
        self._clear((list(self._state.get()) or None) if self._recorder.recording else None)

    def _marks_after_rewrite(self, values: list[object]) -> list[str]:
        """An element that is written back unchanged keeps its mark."""
        encode = self._recorder.values.encode
        old, old_marks = list(self._state.get()), self._marks()
        handed_out = dict(self._recorder.elements)
        new_marks = []
        for value in values:
            _, mark = handed_out.pop(id(value), (None, ""))
            new_marks.append(mark if mark and marks.describes(mark, encode(value)) else self._write("add", value))
        kept = set(new_marks)
        if len(old) == len(old_marks):
            for value, mark in zip(old, old_marks, strict=True):
                if mark not in kept:
                    self._write("remove", None, encode(value))
        return new_marks


class _Elements:
    """A list's elements, each of which counts as read when a loop reaches it."""

    def __init__(self, recorder: Recorder, elements: list[Any], found: list[str]) -> None:
        self._recorder = recorder
        self._elements = elements
        self._marks = found

    def __iter__(self) -> Iterator[Any]:
        recorder = self._recorder
        if len(self._elements) != len(self._marks):
            if self._elements:
                recorder.gap()
                for mark in self._marks:
                    marks.read_mark(recorder, mark, None, verify=False)
            yield from self._elements
            return
        for element, mark in zip(self._elements, self._marks, strict=True):
            recorder.loop_element = marks.read_mark(recorder, mark, element)
            if not isinstance(element, int | float | str | None):
                recorder.elements[id(element)] = element, mark
            yield element
        recorder.loop_element = None
