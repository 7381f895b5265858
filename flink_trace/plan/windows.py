"""Windowed streams whose state has the user's type, though their records are pairs."""

from typing import Any

from pyflink.datastream.data_stream import AllWindowedStream, WindowedStream

from flink_trace.worker.windows import TracedWindowFunction


def traced_window(stream: Any, assigner: Any, *, keyed: bool) -> Any:
    """PyFlink's own windowed stream, with its last step replaced."""
    native = WindowedStream if keyed else AllWindowedStream

    class Traced(native):  # type: ignore[valid-type, misc]
        def __init__(self) -> None:
            WindowedStream.__init__(self, stream._pairs, assigner)

        def get_input_type(self) -> Any:
            return stream.get_type()

        def _get_result_data_stream(self, function: Any, state: Any, description: str, output_type: Any = None) -> Any:
            def build(step: Any, pair_type: Any) -> Any:
                traced = TracedWindowFunction(step, function)
                return native._get_result_data_stream(self, traced, state, description, pair_type)

            return stream._add("window", stream._origins, output_type, build)

    return Traced()
