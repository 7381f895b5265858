package io.kafkalineage.flink;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;

/**
 * How one of Flink's operators is traced. Only classes that are listed here by their full names are.
 *
 * @param type as the trace gives it
 * @param refusal why it is not traced, or null
 */
record Coverage(String type, Method method, String refusal) {
    enum Method {
        /** A result's parents are the input, and the keyed state that the call has read. */
        READS,
        /** The same, but a stored row owes nothing to the rows that it was compared with. */
        SQL_JOIN,
        /** A result is one or two of the rows that the operator holds in state. */
        HELD_ROWS,
        /** The same, but it also holds rows in a cache, and may write them to state much later. */
        CACHED_ROWS,
        /** A result belongs to an earlier input. */
        ASYNC,
        /** The steps that Flink adds after a sink, to commit what it wrote, carry none of the user's records. */
        HIDDEN,
        NONE
    }

    private static final String API = "org.apache.flink.streaming.api.operators.";
    private static final String RUNTIME = "org.apache.flink.streaming.runtime.operators.";
    private static final String TABLE = "org.apache.flink.table.";
    private static final String SQL = TABLE + "runtime.operators.";
    private static final String SQL_WINDOW = SQL + "window.tvf.common.WindowAggOperator";
    private static final String LOCAL_WINDOW = SQL + "aggregate.window.LocalSlicingWindowAggOperator";
    private static final Set<String> BUFFERING = Set.of(SQL_WINDOW, LOCAL_WINDOW);
    private static final Map<String, Coverage> OPERATORS = new HashMap<>();
    private static final Map<String, Coverage> GENERATED = new HashMap<>();
    private static final Map<String, Coverage> KEYED_SQL_FUNCTIONS = new HashMap<>();

    static {
        operators("source", Method.READS, API, "SourceOperator StreamSource");
        operators("sink", Method.READS, API, "StreamSink collect.CollectSinkOperator");
        operators("sink", Method.READS, RUNTIME, "sink.SinkWriterOperator");
        operators("sink", Method.READS, SQL, "sink.SinkOperator");
        operators("sink", Method.READS, "org.apache.flink.connector.file.", "table.stream.StreamingFileWriter");
        operators("map", Method.READS, API, "StreamMap StreamProject");
        operators("map", Method.READS, RUNTIME, "TimestampsAndWatermarksOperator");
        operators("map", Method.READS, SQL, "wmassigners.WatermarkAssignerOperator source.InputConversionOperator"
                + " sink.StreamRecordTimestampInserter sink.OutputConversionOperator sink.RowKindSetter"
                + " sink.WatermarkTimestampAssigner wmassigners.ProcTimeMiniBatchAssignerOperator"
                + " wmassigners.RowTimeMiniBatchAssginerOperator");
        operators("flat_map", Method.READS, API, "StreamFlatMap");
        operators("flat_map", Method.READS, SQL, "window.tvf.operator.AlignedWindowTableFunctionOperator");
        operators("filter", Method.READS, API, "StreamFilter");
        operators("filter", Method.READS, SQL, "sink.ConstraintEnforcer sink.constraint.ConstraintEnforcer");
        operators("reduce", Method.READS, API, "StreamGroupedReduceOperator");
        operators("process", Method.READS, API, "ProcessOperator KeyedProcessOperator LegacyKeyedProcessOperator");
        operators("process", Method.HELD_ROWS, SQL,
                "sink.SinkUpsertMaterializer sink.WatermarkCompactingSinkMaterializer");
        operators("async", Method.ASYNC, API, "async.AsyncWaitOperator");
        operators("co_process", Method.READS, API + "co.", "CoStreamMap CoStreamFlatMap CoProcessOperator"
                + " KeyedCoProcessOperator LegacyKeyedCoProcessOperator IntervalJoinOperator");
        operators("co_process", Method.SQL_JOIN, SQL, "join.stream.StreamingJoinOperator");
        operators("co_process", Method.HELD_ROWS, SQL + "join.", "KeyedCoProcessOperatorWithWatermarkDelay"
                + " temporal.TemporalRowTimeJoinOperator temporal.TemporalProcessTimeJoinOperator");
        operators("window", Method.READS, RUNTIME, "windowing.WindowOperator windowing.EvictingWindowOperator");
        operators("window", Method.READS, "", SQL_WINDOW);
        operators("window", Method.READS, SQL, "window.groupwindow.operator.AggregateWindowOperator");
        operators("window", Method.HELD_ROWS, SQL,
                "join.window.WindowJoinOperator window.tvf.operator.UnalignedWindowTableFunctionOperator");
        operators("window", Method.HELD_ROWS, SQL + "join.window.WindowJoinOperator$", "InnerJoinOperator"
                + " LeftOuterJoinOperator RightOuterJoinOperator FullOuterJoinOperator SemiAntiJoinOperator");
        operators("local_window", Method.READS, "", LOCAL_WINDOW);

        list(GENERATED, "map", Method.READS, "", "SourceConversion SinkConversion");
        list(GENERATED, "flat_map", Method.READS, "", "StreamExecCorrelate StreamExecExpand");
        list(GENERATED, "filter", Method.READS, "", "StreamExecCalc");

        list(KEYED_SQL_FUNCTIONS, "process", Method.READS, SQL, "aggregate.GroupAggFunction");
        list(KEYED_SQL_FUNCTIONS, "process", Method.HELD_ROWS, SQL + "deduplicate.", "RowTimeDeduplicateFunction"
                + " RowTimeDeduplicateKeepFirstRowFunction ProcTimeDeduplicateKeepFirstRowFunction"
                + " ProcTimeDeduplicateKeepLastRowFunction");
        list(KEYED_SQL_FUNCTIONS, "process", Method.HELD_ROWS, SQL + "rank.",
                "AppendOnlyFirstNFunction RetractableTopNFunction");
        list(KEYED_SQL_FUNCTIONS, "process", Method.CACHED_ROWS, SQL + "rank.",
                "AppendOnlyTopNFunction FastTop1Function UpdatableTopNFunction");
        list(KEYED_SQL_FUNCTIONS, "co_process", Method.HELD_ROWS, SQL + "join.interval.",
                "RowTimeIntervalJoin ProcTimeIntervalJoin");
    }

    /** @param instance null if the operator is yet to be made */
    static Coverage of(Class<?> operator, Object instance, boolean keyed, boolean sortsInput) throws IOException {
        String name = operator.getName();
        // SQL's generated classes come from Janino's loader, with no package and a number after their name.
        boolean generated = operator.getClassLoader().getClass().getSimpleName().equals("ByteArrayClassLoader");
        Coverage known = generated ? GENERATED.get(name.replaceAll("\\$\\d+$", "")) : OPERATORS.get(name);
        if (known == null) {
            boolean commits = name.startsWith("org.apache.flink.")
                    && (name.contains("Committer") || name.contains(".sink.compactor."));
            return commits ? new Coverage("process", Method.HIDDEN, null) : none("the agent does not know " + name);
        }
        if (sortsInput) {
            return none("its input is sorted, which parts records from their ids");
        }
        if (name.startsWith(TABLE) && operator.getClassLoader() != Coverage.class.getClassLoader()) {
            return none("Flink's table runtime is in the job's jar, and not in Flink's lib folder");
        }
        if (BUFFERING.contains(name) && !Needs.fits(Changes.WINDOW_BUFFER)) {
            return none("this Flink lacks " + Changes.WINDOW_BUFFER);
        }
        if (known.method == Method.ASYNC && !Needs.fits(Changes.ASYNC_QUEUE)) {
            return none("this Flink lacks " + Changes.ASYNC_QUEUE);
        }
        if (keyed && instance instanceof AbstractUdfStreamOperator<?, ?> withFunction) {
            String function = withFunction.getUserFunction().getClass().getName();
            if (function.startsWith(TABLE)) {
                return KEYED_SQL_FUNCTIONS.getOrDefault(function, none("the agent does not know " + function));
            }
        }
        return name.equals(SQL_WINDOW) ? ofSqlWindow(Fields.read(instance, "windowProcessor")) : known;
    }

    static Coverage none(String refusal) {
        return new Coverage("process", Method.NONE, refusal);
    }

    private static Coverage ofSqlWindow(Object processor) {
        String name = processor == null ? "its window function" : processor.getClass().getName();
        if (name.startsWith(SQL + "aggregate.window.")) {
            return OPERATORS.get(SQL_WINDOW);
        }
        return name.startsWith(SQL + "rank.window.") || name.startsWith(SQL + "deduplicate.window.")
                ? new Coverage("window", Method.HELD_ROWS, null)
                : none("the agent does not know " + name);
    }

    private static void operators(String type, Method method, String prefix, String names) {
        list(OPERATORS, type, method, prefix, names);
    }

    private static void list(Map<String, Coverage> table, String type, Method method, String prefix, String names) {
        for (String name : names.split(" ")) {
            table.put(prefix + name, new Coverage(type, method, null));
        }
    }
}
