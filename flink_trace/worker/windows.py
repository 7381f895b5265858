"""PyFlink's window operator, extended so that assigners, triggers and saved state only ever see the user's values."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pyflink.datastream.window import CountWindow, TimeWindow
from pyflink.fn_execution.datastream.process import operations
from pyflink.fn_execution.datastream.window.window_operator import (
    WindowContext,
    WindowMergeFunction,
    WindowOperator,
    get_or_create_keyed_state,
)

from flink_trace.worker.contexts import TracedRuntimeContext
from flink_trace.worker.events import NO_ID, Step, members
from flink_trace.worker.recorder import Recorder
from flink_trace.worker.state import BagState


@dataclass
class TracedWindowFunction:
    """Takes the place of a window's function. Unpickling it imports this module, just before the operator is made."""

    step: Step
    function: Any


class _FunctionWithTracedState:
    def __init__(self, function: Any, traced_context: TracedRuntimeContext) -> None:
        self.open = lambda _: function.open(traced_context)
        self.process, self.clear, self.close = function.process, function.clear, function.close


class _TracedWindowOperator(WindowOperator):
    window_function: Any

    def open(self, runtime_context: Any, internal_timer_service: Any) -> None:
        self._recorder = Recorder(self.window_function.step, runtime_context)
        traced_context = TracedRuntimeContext(runtime_context, self._recorder)
        self.window_function = _FunctionWithTracedState(self.window_function.function, traced_context)
        super().open(runtime_context, internal_timer_service)
        self.process_context = WindowContext(
            self.window_assigner, traced_context, self.window_function, internal_timer_service
        )
        self.window_state = self._contents(get_or_create_keyed_state(traced_context, self.window_state_descriptor))
        self.window_merging_state = self.window_state
        self.merge_function = WindowMergeFunction(self)

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._recorder.close()

    def process_element(self, pair: tuple[str, Any], timestamp: int) -> Iterator[Any]:
        recorder = self._recorder
        recorder.begin(pair[0], pair[1], timestamp, self.user_key_selector(self.keyed_state_backend.get_current_key()))
        if recorder.recording and timestamp is not None and self.is_element_late(pair[1], timestamp):
            recorder.drop_reason = "late"
        return recorder.follow(super().process_element, pair[1], timestamp)

    def on_event_time(self, timestamp: int, key: Any, namespace: Any) -> Iterator[Any]:
        return self._on_timer(super().on_event_time, timestamp, key, namespace)

    def on_processing_time(self, timestamp: int, key: Any, namespace: Any) -> Iterator[Any]:
        return self._on_timer(super().on_processing_time, timestamp, key, namespace)

    def emit_window_contents(self, window: Any, contents: Any) -> Any:
        if self._recorder.recording:
            self._recorder.window = _describe(window)
        return super().emit_window_contents(window, contents)

    def _on_timer(self, fire: Any, timestamp: int, key: Any, namespace: Any) -> Iterator[Any]:
        self._recorder.begin(NO_ID, None, timestamp, self.user_key_selector(key))
        return self._recorder.follow(fire, timestamp, key, namespace)

    def _contents(self, state: Any) -> BagState:
        """Make the state of the window's contents tell the recorder which window a call has come to."""
        recorder = self._recorder
        enter, get = state.set_current_namespace, state.get

        def enter_window(window: Any) -> None:
            enter(window)
            recorder.recording = bool(recorder.cause)
            if recorder.recording:
                # One input can go to several windows, which owe nothing to each other.
                recorder.forget_reads()
                recorder.window = _describe(window)

        def get_for_firing() -> Any:
            if not recorder.cause and (recorder.traces_everything or state.has_marks()):
                recorder.start_recording()
            return get()

        state.set_current_namespace, state.get = enter_window, get_for_firing
        contents: BagState = state
        return contents


def _describe(window: Any) -> str:
    if isinstance(window, TimeWindow):
        return members(window={"start": window.start, "end": window.end})
    return members(window={"number": window.id} if isinstance(window, CountWindow) else {})


def _make_operator(*arguments: Any) -> Any:
    traced = any(isinstance(argument, TracedWindowFunction) for argument in arguments)
    return (_TracedWindowOperator if traced else WindowOperator)(*arguments)


# PyFlink has no way to supply a window operator. Untraced windows in the same process still get its own.
operations.WindowOperator = _make_operator
