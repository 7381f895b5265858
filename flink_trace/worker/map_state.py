"""A stand-in for map state, with a mark for each entry."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pyflink.datastream.state import MapState

from flink_trace.worker import marks
from flink_trace.worker.state import TracedState


class TracedMapState(TracedState, MapState):
    def get(self, key: object) -> Any:
        value = self._state.get(key)
        if self._follows(key) and (value is not None or self._state.contains(key)):
            self._note_read(key, value)
        return value

    def contains(self, key: object) -> bool:
        found: bool = self._state.contains(key)
        if found and self._follows(key):
            self._note_read(key, self._state.get(key))
        return found

    def put(self, key: object, value: object) -> None:
        if self._recorder.recording:
            entry = self._recorder.values.key_text(key)
            self._sidecar.put(key, self._write("set", value, self._before(key, entry), entry=entry))
        elif (mark := self._sidecar.get(key)) and not marks.is_stale(mark):
            self._sidecar.put(key, marks.made_stale(mark))
        self._state.put(key, value)

    def put_all(self, dict_value: Any) -> None:
        for key, value in dict(dict_value).items():
            self.put(key, value)

    def remove(self, key: object) -> None:
        self._note_removal(key)
        self._state.remove(key)

    def items(self) -> Iterable[Any]:
        return self._loop(lambda item: item)

    def keys(self) -> Iterable[Any]:
        return self._loop(lambda item: item[0])

    def values(self) -> Iterable[Any]:
        return self._loop(lambda item: item[1])

    def is_empty(self) -> bool:
        empty: bool = self._state.is_empty()
        if not empty and self._recorder.follows(lambda: not self._sidecar.is_empty()):
            for mark in list(self._sidecar.values()) or [""]:
                marks.read_mark(self._recorder, mark, None, verify=False)
        return empty

    def clear(self) -> None:
        if self._recorder.recording and not self._state.is_empty():
            self._write("clear", None)
        self._recorder.snapshots.clear()
        self._state.clear()
        self._sidecar.clear()

    def _follows(self, key: object) -> bool:
        return self._recorder.follows(lambda: self._sidecar.contains(key))

    def _note_read(self, key: object, value: object) -> str | None:
        values = self._recorder.values
        self._recorder.snapshots[f"{self._name}[{values.key_text(key)}]"] = values.encode(value)
        return marks.read_mark(self._recorder, self._sidecar.get(key), value)

    def _before(self, key: object, entry: str) -> bytes:
        snapshot = self._recorder.snapshots.pop(f"{self._name}[{entry}]", None)
        return snapshot or self._recorder.values.encode(self._state.get(key))

    def _note_removal(self, key: object) -> None:
        if self._recorder.recording and self._state.contains(key):
            entry = self._recorder.values.key_text(key)
            self._write("remove", None, self._before(key, entry), entry=entry)
        if self._sidecar.contains(key):
            self._sidecar.remove(key)

    def _loop(self, pick: Callable[[Any], Any]) -> "_Entries":
        return _Entries(self, iter(self._state.items()), pick)


class _Entries:
    """Like PyFlink's own iterator over a map, this one can remove the entry that it has reached."""

    def __init__(self, state: TracedMapState, items: Any, pick: Callable[[Any], Any]) -> None:
        self._state = state
        self._items = items
        self._pick = pick
        self._key: object = None

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        recorder = self._state._recorder
        recorder.loop_element = None
        self._key, value = item = next(self._items)
        if self._state._follows(self._key):
            recorder.loop_element = self._state._note_read(self._key, value)
        return self._pick(item)

    def remove(self) -> None:
        self._state._note_removal(self._key)
        self._items.remove()
