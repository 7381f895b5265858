"""What the tracer needs of PyFlink's private parts. It is checked while the job is built, before anything can fail."""

import importlib
import inspect

from flink_trace.settings import UnsupportedError

_WINDOWS = "pyflink.fn_execution.datastream.window.window_operator"
_STREAMS = "pyflink.datastream.data_stream"
_NEEDS = {
    f"{_WINDOWS}:WindowOperator.open": "self runtime_context internal_timer_service",
    f"{_WINDOWS}:WindowOperator.process_element": "self value timestamp",
    f"{_WINDOWS}:WindowOperator.on_event_time": "self timestamp key namespace",
    f"{_WINDOWS}:WindowOperator.on_processing_time": "self timestamp key namespace",
    f"{_WINDOWS}:WindowOperator.emit_window_contents": "self window contents",
    f"{_WINDOWS}:WindowOperator.is_element_late": "self value timestamp",
    f"{_WINDOWS}:WindowContext": "window_assigner runtime_context window_function internal_timer_service",
    f"{_WINDOWS}:WindowMergeFunction": "window_operator",
    f"{_WINDOWS}:get_or_create_keyed_state": "runtime_context state_descriptor",
    "pyflink.fn_execution.datastream.process.operations:WindowOperator": None,
    "pyflink.fn_execution.datastream.process.operations:StatelessOperation.open": None,
    "pyflink.fn_execution.state_impl:SynchronousAggregatingRuntimeState._get_accumulator": "self",
    f"{_STREAMS}:KeyedStream._values": "self",
    f"{_STREAMS}:KeyedStream._accumulate": "self position acc_type",
    f"{_STREAMS}:ConnectedStreams._is_keyed_stream": "self",
    f"{_STREAMS}:WindowedStream._get_result_data_stream": (
        "self internal_window_function window_state_descriptor func_desc output_type"
    ),
}
"""Each function, and its parameters. The tracer replaces those that have none here."""


def require_pyflink() -> None:
    try:
        from pyflink.version import __version__ as version
    except ImportError:
        raise ImportError("PyFlink is missing; install it with: pip install './flink_trace[pyflink]'") from None
    for name, parameters in _NEEDS.items():
        found, expected = _parameters_of(name), (parameters or "").split()
        if found is None or (expected and found != expected):
            wanted = f"{name.replace(':', '.')}({', '.join(expected)})"
            raise UnsupportedError(f"flink_trace needs {wanted}, which PyFlink {version} lacks")


def _parameters_of(name: str) -> list[str] | None:
    module, _, path = name.partition(":")
    try:
        found = importlib.import_module(module)
        for part in path.split("."):
            found = getattr(found, part)
    except (ImportError, AttributeError):
        return None
    return list(inspect.signature(found).parameters) if callable(found) else None
