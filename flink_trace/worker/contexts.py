"""The contexts that user code is handed: PyFlink's own, except that their state and timers are traced."""

import re
from typing import Any

from pyflink.common import Types
from pyflink.datastream.state import ListStateDescriptor, MapStateDescriptor

from flink_trace.worker import marks
from flink_trace.worker.events import members
from flink_trace.worker.map_state import TracedMapState
from flink_trace.worker.recorder import Recorder
from flink_trace.worker.state import TracedAggregatingState, TracedListState, TracedReducingState, TracedValueState
from flink_trace.worker.values import MAX_SAFE_INTEGER

# PyFlink gives the state of `reduce`, `sum`, `min` and `max` a random name.
_RANDOM_NAME = re.compile(r"^_reduce_state[0-9a-f-]{36}$")


class Delegate:
    def __init__(self, original: Any) -> None:
        self._original = original

    def __getattr__(self, name: str) -> Any:
        if name == "_original":
            raise AttributeError(name)
        return getattr(self._original, name)


class TracedRuntimeContext(Delegate):
    def __init__(self, original: Any, recorder: Recorder) -> None:
        super().__init__(original)
        self._recorder = recorder

    def get_state(self, state_descriptor: Any) -> Any:
        return self._bag(TracedValueState, self._original.get_state(state_descriptor), state_descriptor)

    def get_list_state(self, state_descriptor: Any) -> Any:
        return self._bag(TracedListState, self._original.get_list_state(state_descriptor), state_descriptor)

    def get_reducing_state(self, state_descriptor: Any) -> Any:
        return self._bag(TracedReducingState, self._original.get_reducing_state(state_descriptor), state_descriptor)

    def get_aggregating_state(self, state_descriptor: Any) -> Any:
        state = self._original.get_aggregating_state(state_descriptor)
        return self._bag(TracedAggregatingState, state, state_descriptor)

    def get_map_state(self, state_descriptor: Any) -> Any:
        name = state_descriptor.name
        state = self._original.get_map_state(state_descriptor)
        key_type = state_descriptor.type_info._key_type_info
        sidecar = MapStateDescriptor(f"{marks.SIDECAR_PREFIX}state.{name}", key_type, Types.STRING())
        sidecar.enable_time_to_live(state_descriptor._ttl_config)
        return TracedMapState(self._recorder, name, state, self._original.get_map_state(sidecar))

    def _bag(self, stand_in: Any, state: Any, descriptor: Any) -> Any:
        sidecar = ListStateDescriptor(f"{marks.SIDECAR_PREFIX}state.{descriptor.name}", Types.STRING())
        sidecar.enable_time_to_live(descriptor._ttl_config)
        name = _RANDOM_NAME.sub("reduce", descriptor.name)
        return stand_in(self._recorder, name, state, self._original.get_list_state(sidecar))


class Timers:
    """Remembers, for each key, which event set each timer."""

    def __init__(self, runtime_context: Any, recorder: Recorder) -> None:
        self._runtime_context = runtime_context
        self._recorder = recorder
        self._opened: Any = None

    def note_set(self, domain: str, fires: int) -> None:
        recorder = self._recorder
        if recorder.recording:
            # Flink keeps one timer for a key and a time, so the earlier requests for it are causes too.
            earlier = self._sidecar.get(f"{domain} {fires}")
            own = members(fires=max(-MAX_SAFE_INTEGER, min(fires, MAX_SAFE_INTEGER)), domain=domain)
            event_id = recorder.event("timer", own, also=marks.event_of(earlier or ""))
            self._sidecar.put(f"{domain} {fires}", marks.new_mark(recorder, event_id, b""))

    def take(self, domain: str, fires: int) -> str:
        """Forget a timer, and return the id of the event that set it, if that was recorded."""
        mark = self._sidecar.get(f"{domain} {fires}")
        if not mark:
            return ""
        self._sidecar.remove(f"{domain} {fires}")
        return marks.event_of(mark)

    @property
    def _sidecar(self) -> Any:
        # Opened late, as each open state slows every change of key, and most operators set no timers.
        if self._opened is None:
            descriptor = MapStateDescriptor(f"{marks.SIDECAR_PREFIX}timers", Types.STRING(), Types.STRING())
            self._opened = self._runtime_context.get_map_state(descriptor)
        return self._opened


class TracedContext(Delegate):
    def __init__(self, original: Any, timers: Timers) -> None:
        super().__init__(original)
        self._service = _TracedTimerService(original.timer_service(), timers)

    def timer_service(self) -> Any:
        return self._service


class _TracedTimerService(Delegate):
    def __init__(self, original: Any, timers: Timers) -> None:
        super().__init__(original)
        self._timers = timers

    def register_event_time_timer(self, t: int) -> None:
        self._original.register_event_time_timer(t)
        self._timers.note_set("event", int(t))

    def register_processing_time_timer(self, t: int) -> None:
        self._original.register_processing_time_timer(t)
        self._timers.note_set("processing", int(t))

    def delete_event_time_timer(self, t: int) -> None:
        self._original.delete_event_time_timer(t)
        self._timers.take("event", int(t))

    def delete_processing_time_timer(self, t: int) -> None:
        self._original.delete_processing_time_timer(t)
        self._timers.take("processing", int(t))
