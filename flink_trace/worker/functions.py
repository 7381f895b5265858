"""What Flink runs in place of the user's functions. These take and give `(id, value)` pairs; user code sees values."""

from collections.abc import Iterable, Iterator
from time import perf_counter_ns
from typing import Any

from pyflink.common.watermark_strategy import TimestampAssigner
from pyflink.datastream import OutputTag, TimeDomain
from pyflink.datastream.functions import (
    CoProcessFunction,
    KeyedCoProcessFunction,
    KeyedProcessFunction,
    KeySelector,
    ProcessFunction,
)

from flink_trace.worker.contexts import Timers, TracedContext, TracedRuntimeContext
from flink_trace.worker.direct import Direct
from flink_trace.worker.events import NO_ID, Step, members
from flink_trace.worker.recorder import Recorder
from flink_trace.worker.sampling import Sampler

Pair = tuple[str, Any]


class _Recorded:
    def __init__(self, step: Step, function: Any = None) -> None:
        self._step = step
        self._function = function

    def open(self, runtime_context: Any) -> None:
        self._recorder = Recorder(self._step, runtime_context)
        self._events = self._recorder.events
        if hasattr(self._function, "open"):
            self._function.open(TracedRuntimeContext(runtime_context, self._recorder))

    def close(self) -> None:
        try:
            if hasattr(self._function, "close"):
                self._function.close()
        finally:
            if hasattr(self, "_recorder"):
                self._recorder.close()


class AfterSource(_Recorded, Direct, ProcessFunction):
    def open(self, runtime_context: Any) -> None:
        super().open(runtime_context)
        self._sampler = Sampler(self._step.settings, self._step.fields, self._events.warn)

    def process_element(self, value: Any, ctx: Any) -> tuple[Pair]:
        if not self._sampler.chooses(value):
            return ((NO_ID, value),)
        return ((self._events.send("source", ctx.timestamp(), self._events.encode_output(value), NO_ID), value),)


class AfterKafkaSource(AfterSource):
    def process_element(self, pair: tuple[str, Any], ctx: Any) -> tuple[Pair]:
        position, value = pair
        if not self._sampler.chooses(value):
            return ((NO_ID, value),)
        topic, partition, offset = position.split()
        message = members(topic=topic, partition=int(partition), offset=int(offset))
        encoded = self._events.encode_output(value)
        return ((self._events.send("source", ctx.timestamp(), encoded, NO_ID, message), value),)


class BeforeSink(_Recorded, Direct, ProcessFunction):
    def open(self, runtime_context: Any) -> None:
        super().open(runtime_context)
        topics = [line["topic"] for line in self._events.operator_lines if "topic" in line]
        self._topic = members(topic=topics[0]) if len(topics) == 1 else ""

    def process_element(self, pair: Pair, ctx: Any) -> tuple[Any]:
        record_id, value = pair
        if record_id:
            self._events.send("sink", ctx.timestamp(), self._events.encode_output(value), record_id, self._topic)
        return (value,)


class _OneToOne(_Recorded, Direct, ProcessFunction):
    """The commonest steps have one parent and no state, and go round the recorder for speed."""

    def _fail(self, error: Exception, pair: Pair, ctx: Any) -> None:
        self._recorder.begin(pair[0], pair[1], ctx.timestamp())
        self._recorder.record_failure(error)


class UnkeyedMap(_OneToOne):
    def process_element(self, pair: Pair, ctx: Any) -> Iterable[Any]:
        parent, value = pair
        started = perf_counter_ns() if parent else 0
        try:
            result = self._function._map_func(value)
        except Exception as error:
            self._fail(error, pair, ctx)
            raise
        if isinstance(result, tuple) and result and isinstance(result[0], OutputTag):
            self._recorder.begin(parent, value, ctx.timestamp())
            return self._recorder.follow(lambda: [result])
        if not parent:
            return ((NO_ID, result),)
        nanos = f',"nanos":{perf_counter_ns() - started}'
        return (
            (self._events.send("record", ctx.timestamp(), self._events.encode_output(result), parent, nanos), result),
        )


class UnkeyedFilter(_OneToOne):
    def process_element(self, pair: Pair, ctx: Any) -> Iterable[Pair]:
        parent, value = pair
        started = perf_counter_ns() if parent else 0
        try:
            passes = bool(self._function._filter_func(value))
        except Exception as error:
            self._fail(error, pair, ctx)
            raise
        if not parent:
            return (pair,) if passes else ()
        nanos = f',"nanos":{perf_counter_ns() - started}'
        encoded = self._events.encode_output(value)
        if passes:
            return ((self._events.send("record", ctx.timestamp(), encoded, parent, nanos), value),)
        self._events.send("drop", ctx.timestamp(), encoded, parent, nanos + ',"reason":"filtered"')
        return ()


class Unkeyed(_Recorded, ProcessFunction, CoProcessFunction):
    def process_element(self, pair: Pair, ctx: Any) -> Iterator[Any]:
        return self._call(self._function.process_element, pair, ctx)

    def process_element1(self, pair: Pair, ctx: Any) -> Iterator[Any]:
        return self._call(self._function.process_element1, pair, ctx)

    def process_element2(self, pair: Pair, ctx: Any) -> Iterator[Any]:
        return self._call(self._function.process_element2, pair, ctx)

    def _call(self, method: Any, pair: Pair, ctx: Any) -> Iterator[Any]:
        self._recorder.begin(pair[0], pair[1], ctx.timestamp())
        return self._recorder.follow(method, pair[1], ctx)


class Keyed(Unkeyed, KeyedProcessFunction, KeyedCoProcessFunction):
    def open(self, runtime_context: Any) -> None:
        super().open(runtime_context)
        self._timers = Timers(runtime_context, self._recorder)
        self._contexts: dict[Any, TracedContext] = {}

    def on_timer(self, timestamp: int, ctx: Any) -> Iterator[Any]:
        recorder = self._recorder
        domain = "event" if ctx.time_domain() == TimeDomain.EVENT_TIME else "processing"
        recorder.begin(self._timers.take(domain, timestamp), None, timestamp, ctx.get_current_key())
        if not recorder.cause and recorder.traces_everything:
            recorder.start_recording()
            recorder.gap()
        recorder.in_timer = True
        return recorder.follow(self._function.on_timer, timestamp, self._traced(ctx))

    def _call(self, method: Any, pair: Pair, ctx: Any) -> Iterator[Any]:
        self._recorder.begin(pair[0], pair[1], ctx.timestamp(), ctx.get_current_key())
        return self._recorder.follow(method, pair[1], self._traced(ctx))

    def _traced(self, ctx: Any) -> TracedContext:
        if ctx not in self._contexts:
            self._contexts[ctx] = TracedContext(ctx, self._timers)
        return self._contexts[ctx]


class KeyOfValue(KeySelector):
    def __init__(self, selector: Any) -> None:
        if not isinstance(selector, KeySelector) and not callable(selector):
            raise TypeError("the key selector must be a KeySelector or a callable")
        self._selector = selector
        self._get_key = selector.get_key if isinstance(selector, KeySelector) else selector

    def open(self, runtime_context: Any) -> None:
        if isinstance(self._selector, KeySelector):
            self._selector.open(runtime_context)

    def close(self) -> None:
        if isinstance(self._selector, KeySelector):
            self._selector.close()

    def get_key(self, pair: Pair) -> Any:
        return self._get_key(pair[1])


class TimestampOfValue(TimestampAssigner):
    def __init__(self, assigner: Any) -> None:
        self._assigner = assigner

    def extract_timestamp(self, pair: Pair, record_timestamp: int) -> Any:
        return self._assigner.extract_timestamp(pair[1], record_timestamp)
