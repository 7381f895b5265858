"""One job with every supported pattern. Each output names its pattern and the inputs that truly made it."""

import json

from pyflink.common import Duration, Row, Time, Types, WatermarkStrategy
from pyflink.common.watermark_strategy import TimestampAssigner
from pyflink.datastream import OutputTag
from pyflink.datastream.functions import (
    AggregateFunction,
    CoMapFunction,
    KeyedCoProcessFunction,
    KeyedProcessFunction,
    ProcessFunction,
    ProcessWindowFunction,
)
from pyflink.datastream.state import ListStateDescriptor, MapStateDescriptor, StateTtlConfig, ValueStateDescriptor
from pyflink.datastream.window import (
    CountTrigger,
    DynamicEventTimeSessionWindows,
    GlobalWindows,
    PurgingTrigger,
    SessionWindowTimeGapExtractor,
    SlidingEventTimeWindows,
    TumblingEventTimeWindows,
)

PICKLED = Types.PICKLED_BYTE_ARRAY
LARGE = OutputTag("large")


def inputs(count=60):
    """Times run a little out of order, so that a later input can bridge two sessions."""
    times = [n * 100 + (450 if n % 7 == 0 else 0) for n in range(count)]
    return [json.dumps({"from": [n], "key": f"k{n % 5}", "t": t, "pin": f"pin-{n}"}) for n, t in enumerate(times)]


def key_of(record):
    return record["key"]


def merge(*records):
    return {"key": records[0]["key"], "from": sorted({n for record in records for n in record["from"]})}


class EventTime(TimestampAssigner):
    def extract_timestamp(self, value, record_timestamp):
        return value["t"]


class Gap(SessionWindowTimeGapExtractor):
    def extract(self, element):
        return 520 if element["key"] != "k0" else 300


class Split(ProcessFunction):
    def process_element(self, value, ctx):
        yield (LARGE, value) if value["from"][0] % 4 == 0 else value


class Gather(AggregateFunction):
    def create_accumulator(self):
        return []

    def add(self, value, accumulator):
        accumulator.append(value)
        return accumulator

    def get_result(self, accumulator):
        return merge(*accumulator)

    def merge(self, a, b):
        return a + b


class Contents(ProcessWindowFunction):
    def process(self, key, context, elements):
        yield merge(*elements)


class WindowsSoFar(ProcessWindowFunction):
    def process(self, key, context, elements):
        state = context.global_state().get_state(ValueStateDescriptor("so far", PICKLED()))
        state.update(merge(*elements, *filter(None, [state.value()])))
        yield state.value()


class Total(KeyedProcessFunction):
    """Changes its state's value in place, as users do."""

    def open(self, runtime_context):
        self.total = runtime_context.get_state(ValueStateDescriptor("total", PICKLED()))

    def process_element(self, value, ctx):
        total = self.total.value() or {"key": ctx.get_current_key(), "from": []}
        total["from"] += value["from"]
        self.total.update(total)
        yield merge(total)


class Previous(KeyedProcessFunction):
    def __init__(self, keep, time_to_live=None):
        self.keep, self.time_to_live = keep, time_to_live

    def open(self, runtime_context):
        descriptor = ValueStateDescriptor("previous", PICKLED())
        if self.time_to_live:
            descriptor.enable_time_to_live(StateTtlConfig.new_builder(Time.hours(self.time_to_live)).build())
        self.previous = runtime_context.get_state(descriptor)

    def process_element(self, value, ctx):
        previous = self.previous.value()
        self.previous.update(self.keep(value))
        if previous:
            yield merge(previous, value)


class LastThree(KeyedProcessFunction):
    def open(self, runtime_context):
        self.last = runtime_context.get_list_state(ListStateDescriptor("last", PICKLED()))

    def process_element(self, value, ctx):
        earlier = list(self.last.get())
        self.last.update([*earlier[-1:], value])
        yield merge(*earlier, value)


class Buckets(KeyedProcessFunction):
    def open(self, runtime_context):
        self.buckets = runtime_context.get_map_state(MapStateDescriptor("buckets", Types.LONG(), PICKLED()))

    def process_element(self, value, ctx):
        end = value["t"] // 2000 * 2000 + 2000
        self.buckets.put(end, merge(value, *filter(None, [self.buckets.get(end)])))
        ctx.timer_service().register_event_time_timer(end)

    def on_timer(self, timestamp, ctx):
        yield self.buckets.get(timestamp)
        self.buckets.remove(timestamp)


class Reminder(KeyedProcessFunction):
    """Keeps nothing but a timer, whose time says which input set it."""

    def process_element(self, value, ctx):
        ctx.timer_service().register_event_time_timer(100_000 + value["from"][0])
        if value["from"][0] % 2:
            ctx.timer_service().delete_event_time_timer(100_000 + value["from"][0])

    def on_timer(self, timestamp, ctx):
        yield {"from": [timestamp - 100_000]}


class Everything(KeyedProcessFunction):
    """Only the first input sets the timer."""

    def open(self, runtime_context):
        self.all = runtime_context.get_state(ValueStateDescriptor("all", PICKLED()))

    def process_element(self, value, ctx):
        if (earlier := self.all.value()) is None:
            ctx.timer_service().register_event_time_timer(100_000)
        self.all.update(merge(earlier or value, value))

    def on_timer(self, timestamp, ctx):
        yield self.all.value()


class Join(KeyedCoProcessFunction):
    def open(self, runtime_context):
        self.left = runtime_context.get_list_state(ListStateDescriptor("left", PICKLED()))
        self.right = runtime_context.get_map_state(MapStateDescriptor("right", Types.INT(), PICKLED()))

    def process_element1(self, value, ctx):
        self.left.add(value)
        yield from (merge(value, other) for other in self.right.values())

    def process_element2(self, value, ctx):
        self.right.put(value["from"][0], value)
        yield from (merge(value, other) for other in self.left.get())


class Either(CoMapFunction):
    def map1(self, value):
        return value

    def map2(self, value):
        return value


def timed_records(lines):
    strategy = WatermarkStrategy.for_bounded_out_of_orderness(Duration.of_seconds(1))
    parsed = lines.map(json.loads).name("parse")
    return parsed.assign_timestamps_and_watermarks(strategy.with_timestamp_assigner(EventTime()))


def labelled(streams):
    def label(name):
        return lambda record: json.dumps({"pattern": name, "from": record["from"]})

    first, *rest = (stream.map(label(name), Types.STRING()) for name, stream in streams.items())
    return first.union(*rest)


def every_pattern(lines):
    records = timed_records(lines)
    split = records.process(Split())
    large = split.get_side_output(LARGE)
    keyed = records.key_by(key_of, Types.STRING())
    tumbling = TumblingEventTimeWindows.of(Time.seconds(2))
    sliding = SlidingEventTimeWindows.of(Time.seconds(2), Time.seconds(1))
    row = Types.ROW_NAMED(["key", "bits", "pin"], [Types.STRING(), Types.LONG(), Types.STRING()])
    sums = records.map(lambda r: Row(r["key"], 1 << r["from"][0], r["pin"]), row).key_by(lambda r: r[0]).sum(1)
    return labelled(
        {
            "filter": records.filter(lambda record: record["from"][0] % 3).name("not a third"),
            "flat_map": records.flat_map(lambda record: [record] * (record["from"][0] % 3)).rebalance(),
            "side output": large,
            "union": split.union(large),
            "co_map": split.connect(large).map(Either()),
            "reduce": keyed.reduce(merge),
            "sum": sums.map(lambda r: {"from": [n for n in range(63) if r[1] >> n & 1]}),
            "value state": keyed.process(Total()).name("total"),
            "previous input": keyed.process(Previous(lambda value: value)),
            "previous, derived": keyed.process(Previous(merge)),
            "list state": keyed.process(LastThree()),
            "map state and timers": keyed.process(Buckets()).set_parallelism(2),
            "timers alone": keyed.process(Reminder()),
            "regrouped timer": records.key_by(lambda record: "all", Types.STRING()).process(Everything()),
            "join": split.connect(large).key_by(key_of, key_of).process(Join()),
            "tumbling reduce": keyed.window(tumbling).reduce(merge).name("tumbling").set_parallelism(2),
            "sliding aggregate": keyed.window(sliding).aggregate(Gather()),
            "session process": keyed.window(DynamicEventTimeSessionWindows.with_dynamic_gap(Gap())).process(Contents()),
            "count window": keyed.count_window(4, 2).process(Contents()),
            "trigger": keyed.window(GlobalWindows.create())
            .trigger(PurgingTrigger.of(CountTrigger.of(3)))
            .reduce(merge)
            .name("threes"),
            "state across windows": keyed.window(tumbling).process(WindowsSoFar()),
            "window_all": records.window_all(tumbling).reduce(merge),
        }
    )


def stateful_patterns(lines):
    """No operator has a uid, so restoring also shows that tracing leaves the generated ids alone."""
    keyed = timed_records(lines).key_by(key_of, Types.STRING())
    whole = TumblingEventTimeWindows.of(Time.seconds(60))
    return labelled(
        {
            "value state": keyed.process(Total()),
            "list state": keyed.process(LastThree()),
            "map state and timers": keyed.process(Buckets()),
            "window reduce": keyed.window(whole).reduce(merge),
            "window process": keyed.window(whole).process(Contents()),
        }
    )
