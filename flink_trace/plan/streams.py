"""Stand-ins for PyFlink's streams.

PyFlink builds `map`, `filter`, `reduce` and the like on `process`. Its own methods are run against an `_Adapting`
object to get those adapters, so a traced step behaves exactly as the untraced one.
"""

import copy
from typing import Any

from pyflink.datastream import DataStream, KeyedStream, OutputTag
from pyflink.datastream.data_stream import ConnectedStreams
from pyflink.datastream.functions import (
    CoProcessFunction,
    KeyedCoProcessFunction,
    KeyedProcessFunction,
    NullByteKeySelector,
)

from flink_trace.plan.graph import Graph, Origin
from flink_trace.plan.pairs import SINK_HELPER, Refusing, declared_type, pair_type, refusal, transformation, value_type
from flink_trace.plan.windows import traced_window
from flink_trace.worker.functions import (
    BeforeSink,
    Keyed,
    KeyOfValue,
    TimestampOfValue,
    Unkeyed,
    UnkeyedFilter,
    UnkeyedMap,
)

_SETTINGS = {
    "name",
    "uid",
    "set_uid_hash",
    "set_parallelism",
    "set_max_parallelism",
    "force_non_parallel",
    "set_buffer_timeout",
    "start_new_chain",
    "disable_chaining",
    "slot_sharing_group",
    "set_description",
}
_PARTITIONERS = {"shuffle", "rescale", "rebalance", "forward"}


class _Adapting:
    def __init__(self, stream: Any, type_: str, output_type: Any = None) -> None:
        self._stream, self._type, self._output_type = stream, type_, output_type
        self._is_keyed_stream = lambda: stream._keyed
        if isinstance(stream, TracedStream):
            self._j_data_stream = stream._pairs._j_data_stream
            self._original_data_type_info = stream.get_type()

    def process(self, func: Any, output_type: Any = None) -> Any:
        return self._stream._process(self._type, func, self._output_type or output_type)


class TracedStream(Refusing):
    _native = DataStream
    _keyed = False

    def __init__(self, graph: Graph, pairs: Any, origins: tuple[Origin, ...], configured: Any = None) -> None:
        self._graph = graph
        self._pairs = pairs
        self._origins = origins
        # Where `uid` and the like go. For a source that is the source itself, which holds the offsets.
        self._configured = configured or pairs

    def __getattr__(self, name: str) -> Any:
        if name in _PARTITIONERS:
            return lambda: self._carrying(getattr(self._pairs, name)())
        if name not in _SETTINGS:
            return super().__getattr__(name)

        def configure(*arguments: Any, **keywords: Any) -> TracedStream:
            getattr(self._configured, name)(*arguments, **keywords)
            return self

        return configure

    def get_name(self) -> Any:
        return self._configured.get_name()

    def get_type(self) -> Any:
        return value_type(self._pairs)

    def get_execution_config(self) -> Any:
        return self._pairs.get_execution_config()

    def map(self, func: Any, output_type: Any = None) -> Any:
        return self._native.map(_Adapting(self, "map"), func, output_type)

    def flat_map(self, func: Any, output_type: Any = None) -> Any:
        return self._native.flat_map(_Adapting(self, "flat_map"), func, output_type)

    def filter(self, func: Any) -> Any:
        return self._native.filter(_Adapting(self, "filter", self.get_type()), func)

    def process(self, func: Any, output_type: Any = None) -> "TracedStream":
        if self._keyed and not isinstance(func, KeyedProcessFunction):
            raise TypeError("a keyed stream needs a KeyedProcessFunction")
        return self._process("process", func, output_type)

    def key_by(self, key_selector: Any, key_type: Any = None) -> "TracedKeyedStream":
        return TracedKeyedStream(self._graph, self._pairs.key_by(KeyOfValue(key_selector), key_type), self._origins)

    def window_all(self, window_assigner: Any) -> Any:
        return traced_window(self.key_by(NullByteKeySelector()), window_assigner, keyed=False)

    def union(self, *streams: Any) -> "TracedStream":
        others = [_traced(stream, "A union") for stream in streams]
        origins = self._origins + tuple(origin for other in others for origin in other._origins)
        return TracedStream(self._graph, self._pairs.union(*(other._pairs for other in others)), origins)

    def connect(self, ds: Any) -> "TracedConnectedStreams":
        return TracedConnectedStreams(self, _traced(ds, "Connecting"))

    def broadcast(self, *state_descriptors: Any) -> "TracedStream":
        if state_descriptors:
            raise refusal("Broadcast state")
        return self._carrying(self._pairs.broadcast())

    def partition_custom(self, partitioner: Any, key_selector: Any) -> "TracedStream":
        return self._carrying(self._pairs.partition_custom(partitioner, KeyOfValue(key_selector)))

    def assign_timestamps_and_watermarks(self, watermark_strategy: Any) -> "TracedStream":
        strategy = copy.copy(watermark_strategy)
        if strategy._timestamp_assigner is not None:
            strategy._timestamp_assigner = TimestampOfValue(strategy._timestamp_assigner)
        return self._carrying(self._pairs.assign_timestamps_and_watermarks(strategy))

    def get_side_output(self, output_tag: Any) -> "TracedStream":
        pairs = self._pairs.get_side_output(OutputTag(output_tag.tag_id, pair_type(output_tag.type_info)))
        return TracedStream(self._graph, pairs, tuple(Origin(origin.op, output_tag.tag_id) for origin in self._origins))

    def sink_to(self, sink: Any) -> Any:
        return self._end(lambda values: values.sink_to(sink))

    def add_sink(self, sink_func: Any) -> Any:
        return self._end(lambda values: values.add_sink(sink_func))

    def print(self, sink_identifier: str | None = None) -> Any:
        return self._end(lambda values: values.print(sink_identifier))

    def untraced(self) -> Any:
        """End the trace here, and return PyFlink's own stream of the values."""
        return self._end(lambda values: values)

    def execute_and_collect(self, job_execution_name: str | None = None, limit: int | None = None) -> Any:
        values = self.untraced()
        name = self._graph.prepare(job_execution_name or "Data Stream Collect")
        self._graph.submitted()
        return values.execute_and_collect(name, limit)

    def _process(self, type_: str, func: Any, output_type: Any) -> "TracedStream":
        wrapper = Keyed if self._keyed else {"map": UnkeyedMap, "filter": UnkeyedFilter}.get(type_, Unkeyed)
        return self._add(
            type_, self._origins, output_type, lambda step, pair: self._pairs.process(wrapper(step, func), pair)
        )

    def _add(self, type_: str, inputs: tuple[Origin, ...], output_type: Any, build: Any) -> "TracedStream":
        operator = self._graph.add(type_, inputs, declared_type(output_type))
        pairs = build(operator.step, pair_type(output_type))
        operator.transformation = transformation(pairs)
        return TracedStream(self._graph, pairs, (Origin(operator.step.op),))

    def _carrying(self, pairs: Any) -> "TracedStream":
        return TracedStream(self._graph, pairs, self._origins)

    def _end(self, attach: Any) -> Any:
        operator = self._graph.add("sink", self._origins, self.get_type())
        pairs = self._pairs._values() if self._keyed else self._pairs
        values = pairs.process(BeforeSink(operator.step), self.get_type()).name(SINK_HELPER)
        end = attach(values)
        sink = getattr(end, "_j_data_stream_sink", None)
        operator.transformation = sink.getTransformation() if sink else transformation(values)
        # After a union or a partitioner there is no one operator to stay beside, so the step goes with the sink.
        regrouped = transformation(pairs).getClass().getSimpleName() in (
            "UnionTransformation",
            "PartitionTransformation",
        )
        self._graph.keep_beside(transformation(values), operator.transformation if regrouped else transformation(pairs))
        return end


class TracedKeyedStream(TracedStream):
    _native = KeyedStream
    _keyed = True

    sum, min, max = KeyedStream.sum, KeyedStream.min, KeyedStream.max
    min_by, max_by, _accumulate = KeyedStream.min_by, KeyedStream.max_by, KeyedStream._accumulate

    def get_type(self) -> Any:
        return value_type(self._pairs._origin_stream)

    def reduce(self, func: Any) -> Any:
        return KeyedStream.reduce(_Adapting(self, "reduce"), func)

    def window(self, window_assigner: Any) -> Any:
        return traced_window(self, window_assigner, keyed=True)

    def count_window(self, size: int, slide: int = 0) -> Any:
        return self.window(self._pairs.count_window(size, slide)._window_assigner)


class TracedConnectedStreams(Refusing):
    def __init__(self, first: TracedStream, second: TracedStream) -> None:
        self._first, self._second = first, second
        self._keyed = first._keyed and second._keyed

    def key_by(self, key_selector1: Any, key_selector2: Any, key_type: Any = None) -> "TracedConnectedStreams":
        return TracedConnectedStreams(
            self._first.key_by(key_selector1, key_type), self._second.key_by(key_selector2, key_type)
        )

    def map(self, func: Any, output_type: Any = None) -> Any:
        return ConnectedStreams.map(_Adapting(self, "co_process"), func, output_type)

    def flat_map(self, func: Any, output_type: Any = None) -> Any:
        return ConnectedStreams.flat_map(_Adapting(self, "co_process"), func, output_type)

    def process(self, func: Any, output_type: Any = None) -> TracedStream:
        if not isinstance(func, CoProcessFunction | KeyedCoProcessFunction):
            raise TypeError("connected streams need a CoProcessFunction or a KeyedCoProcessFunction")
        return self._process("co_process", func, output_type)

    def _process(self, type_: str, func: Any, output_type: Any) -> TracedStream:
        if self._first._keyed != self._second._keyed:
            raise refusal("Connecting a keyed stream to one that is not keyed")
        wrapper = Keyed if self._keyed else Unkeyed
        connected = self._first._pairs.connect(self._second._pairs)
        inputs = self._first._origins + self._second._origins
        return self._first._add(
            type_, inputs, output_type, lambda step, pair: connected.process(wrapper(step, func), pair)
        )


def _traced(stream: Any, what: str) -> TracedStream:
    if not isinstance(stream, TracedStream):
        raise refusal(f"{what} with a {type(stream).__name__} that is not traced")
    return stream
