import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.*;
import org.apache.flink.api.common.state.*;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.streaming.api.datastream.*;
import org.apache.flink.streaming.api.functions.*;
import org.apache.flink.streaming.api.functions.async.*;
import org.apache.flink.streaming.api.functions.co.*;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.*;
import org.apache.flink.streaming.api.windowing.windows.Window;
import org.apache.flink.util.*;

/** DataStream patterns. Each output names the inputs that truly made it. */
public class Patterns {
    static final ObjectMapper JSON = new ObjectMapper();
    static final OutputTag<Item> LARGE = new OutputTag<>("large", Types.POJO(Item.class));

    public static class Item {
        public int[] from = {};
        public String key;
        public long t;
        public String pin;
    }

    /** Times run a little out of order, so that a later input can bridge two sessions. */
    static List<String> inputs() {
        String line = "{\"from\": [%d], \"key\": \"k%d\", \"t\": %d, \"pin\": \"pin-%d\"}";
        return IntStream.range(0, 60).mapToObj(n -> line.formatted(n, n % 5, n * 100 + (n % 7 == 0 ? 650 : 0), n))
                .toList();
    }

    static Item merge(Item a, Item b) {
        Item merged = new Item();
        merged.key = b.key;
        merged.from = IntStream.concat(Arrays.stream(a == null ? new int[0] : a.from), Arrays.stream(b.from))
                .distinct().sorted().toArray();
        return merged;
    }

    static Item mergeAll(Iterable<Item> items) {
        Item all = null;
        for (Item item : items) {
            all = merge(all, item);
        }
        return all;
    }

    static DataStream<Item> timed(DataStream<String> lines) {
        return lines.map(line -> JSON.readValue(line, Item.class)).name("parse").assignTimestampsAndWatermarks(
                WatermarkStrategy.<Item>forBoundedOutOfOrderness(Duration.ofSeconds(1))
                        .withTimestampAssigner((item, t) -> item.t));
    }

    static Map<String, DataStream<Item>> stateful(DataStream<Item> items) {
        KeyedStream<Item, String> keyed = items.keyBy(item -> item.key);
        var whole = TumblingEventTimeWindows.of(Duration.ofMinutes(1));
        Map<String, DataStream<Item>> streams = new TreeMap<>();
        streams.put("reduce", keyed.reduce(Patterns::merge));
        streams.put("value state", keyed.process(new Total()).name("total"));
        streams.put("list state", keyed.process(new LastThree()));
        streams.put("map state and timers", keyed.process(new Buckets()).setParallelism(2));
        streams.put("window reduce", keyed.window(whole).reduce(Patterns::merge));
        streams.put("window process", keyed.window(whole).process(new Contents<>()));
        return streams;
    }

    static Map<String, DataStream<Item>> every(DataStream<Item> items) {
        KeyedStream<Item, String> keyed = items.keyBy(item -> item.key);
        SingleOutputStreamOperator<Item> split = items.process(new Split()).name("split");
        DataStream<Item> large = split.getSideOutput(LARGE);
        var tumbling = TumblingEventTimeWindows.of(Duration.ofSeconds(2));
        var sliding = SlidingEventTimeWindows.of(Duration.ofSeconds(2), Duration.ofSeconds(1));
        var sessions = EventTimeSessionWindows.withGap(Duration.ofMillis(600));
        Map<String, DataStream<Item>> streams = stateful(items);
        streams.put("filter", items.filter(item -> item.from[0] % 3 > 0).name("not a third"));
        streams.put("flat_map",
                items.<Item>flatMap((item, out) -> Collections.nCopies(item.from[0] % 3, item).forEach(out::collect))
                .returns(Item.class).rebalance());
        streams.put("side output", large);
        streams.put("union", split.union(large));
        streams.put("previous input", keyed.process(new Previous()));
        streams.put("timers alone", keyed.process(new Reminder()));
        streams.put("regrouped timer", items.keyBy(item -> "all").process(new Everything()));
        streams.put("ordered async", AsyncDataStream.orderedWait(items, new Lookup(), 1, TimeUnit.MINUTES, 3));
        streams.put("unordered async",
                AsyncDataStream.unorderedWait(items, new Lookup(), 1, TimeUnit.MINUTES, 3).name("lookup"));
        streams.put("join", split.connect(large).keyBy(item -> item.key, item -> item.key).process(new Join()));
        streams.put("tumbling reduce",
                keyed.window(tumbling).reduce(Patterns::merge).name("tumbling").setParallelism(2));
        streams.put("sliding aggregate", keyed.window(sliding).aggregate(new Gather()));
        streams.put("session process", keyed.window(sessions).process(new Contents<>()));
        streams.put("session reduce", keyed.window(sessions).reduce(Patterns::merge));
        streams.put("count window", keyed.countWindow(3).reduce(Patterns::merge).name("threes"));
        streams.put("evicting window", keyed.countWindow(4, 2).process(new Contents<>()).name("last four"));
        streams.put("window_all", items.windowAll(tumbling).reduce(Patterns::merge));
        streams.put("window join", split.join(large).where(item -> item.key).equalTo(item -> item.key).window(tumbling)
                .apply((JoinFunction<Item, Item, Item>) Patterns::merge, Types.POJO(Item.class)));
        streams.put("interval join", split.keyBy(item -> item.key).intervalJoin(large.keyBy(item -> item.key))
                .between(Duration.ofSeconds(-1), Duration.ofSeconds(1)).process(new Pair()));
        return streams;
    }

    static class Split extends ProcessFunction<Item, Item> {
        public void processElement(Item item, Context context, Collector<Item> out) {
            if (item.from[0] % 4 == 0) {
                context.output(LARGE, item);
            } else {
                out.collect(item);
            }
        }
    }

    static class Gather implements AggregateFunction<Item, Item, Item> {
        public Item createAccumulator() {
            return new Item();
        }

        public Item add(Item item, Item total) {
            return Patterns.merge(total, item);
        }

        public Item getResult(Item total) {
            return total;
        }

        public Item merge(Item a, Item b) {
            return Patterns.merge(a, b);
        }
    }

    static class Contents<W extends Window> extends ProcessWindowFunction<Item, Item, String, W> {
        public void process(String key, Context context, Iterable<Item> items, Collector<Item> out) {
            out.collect(mergeAll(items));
        }
    }

    /** Changes its state's value in place, as users do. */
    static class Total extends KeyedProcessFunction<String, Item, Item> {
        public void processElement(Item item, Context context, Collector<Item> out) throws Exception {
            ValueState<Item> state = getRuntimeContext().getState(new ValueStateDescriptor<>("total", Item.class));
            Item total = Objects.requireNonNullElseGet(state.value(), Item::new);
            total.from = merge(total, item).from;
            state.update(total);
            out.collect(total);
        }
    }

    static class Previous extends KeyedProcessFunction<String, Item, Item> {
        public void processElement(Item item, Context context, Collector<Item> out) throws Exception {
            var descriptor = new ValueStateDescriptor<>("previous", Item.class);
            descriptor.enableTimeToLive(StateTtlConfig.newBuilder(Duration.ofHours(1)).build());
            ValueState<Item> state = getRuntimeContext().getState(descriptor);
            Item previous = state.value();
            state.update(item);
            out.collect(merge(previous, item));
        }
    }

    static class LastThree extends KeyedProcessFunction<String, Item, Item> {
        public void processElement(Item item, Context context, Collector<Item> out) throws Exception {
            ListState<Item> state = getRuntimeContext().getListState(new ListStateDescriptor<>("last", Item.class));
            List<Item> last = new ArrayList<>();
            state.get().forEach(last::add);
            last.add(item);
            state.update(last.subList(Math.max(0, last.size() - 2), last.size()));
            out.collect(mergeAll(last));
        }
    }

    static class Buckets extends KeyedProcessFunction<String, Item, Item> {
        private transient MapState<Long, Item> buckets;

        public void open(OpenContext context) {
            buckets = getRuntimeContext().getMapState(new MapStateDescriptor<>("buckets", Long.class, Item.class));
        }

        public void processElement(Item item, Context context, Collector<Item> out) throws Exception {
            long end = item.t / 2000 * 2000 + 2000;
            buckets.put(end, merge(buckets.get(end), item));
            context.timerService().registerEventTimeTimer(end);
        }

        public void onTimer(long time, OnTimerContext context, Collector<Item> out) throws Exception {
            out.collect(buckets.get(time));
            buckets.remove(time);
        }
    }

    /** Keeps nothing but a timer, whose time says which input set it. */
    static class Reminder extends KeyedProcessFunction<String, Item, Item> {
        public void processElement(Item item, Context context, Collector<Item> out) {
            context.timerService().registerEventTimeTimer(100_000 + item.from[0]);
            if (item.from[0] % 2 == 1) {
                context.timerService().deleteEventTimeTimer(100_000 + item.from[0]);
            }
        }

        public void onTimer(long time, OnTimerContext context, Collector<Item> out) {
            Item item = new Item();
            item.from = new int[] {(int) time - 100_000};
            out.collect(item);
        }
    }

    /** Only the first input sets the timer. */
    static class Everything extends KeyedProcessFunction<String, Item, Item> {
        private transient ValueState<Item> all;

        public void open(OpenContext context) {
            all = getRuntimeContext().getState(new ValueStateDescriptor<>("all", Item.class));
        }

        public void processElement(Item item, Context context, Collector<Item> out) throws Exception {
            if (all.value() == null) {
                context.timerService().registerEventTimeTimer(100_000);
            }
            all.update(merge(all.value(), item));
        }

        public void onTimer(long time, OnTimerContext context, Collector<Item> out) throws Exception {
            out.collect(all.value());
        }
    }

    /** Answers out of turn, with no, one or two records. */
    static class Lookup implements AsyncFunction<Item, Item> {
        public void asyncInvoke(Item item, ResultFuture<Item> answer) {
            CompletableFuture.delayedExecutor(item.from[0] % 4 * 3, TimeUnit.MILLISECONDS)
                    .execute(() -> answer.complete(Collections.nCopies(item.from[0] % 3, merge(null, item))));
        }
    }

    static class Join extends KeyedCoProcessFunction<String, Item, Item, Item> {
        private transient ListState<Item> left;
        private transient MapState<Integer, Item> right;

        public void open(OpenContext context) {
            left = getRuntimeContext().getListState(new ListStateDescriptor<>("left", Item.class));
            right = getRuntimeContext().getMapState(new MapStateDescriptor<>("right", Integer.class, Item.class));
        }

        public void processElement1(Item item, Context context, Collector<Item> out) throws Exception {
            right.values().forEach(other -> out.collect(merge(item, other)));
            left.add(item);
        }

        public void processElement2(Item item, Context context, Collector<Item> out) throws Exception {
            left.get().forEach(other -> out.collect(merge(item, other)));
            right.put(item.from[0], item);
        }
    }

    static class Pair extends ProcessJoinFunction<Item, Item, Item> {
        public void processElement(Item a, Item b, Context context, Collector<Item> out) {
            out.collect(merge(a, b));
        }
    }
}
