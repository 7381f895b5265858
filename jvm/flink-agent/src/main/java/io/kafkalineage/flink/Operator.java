package io.kafkalineage.flink;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.util.OutputTag;

/** One of Flink's operators: what sort it is, and whether all that it remembers is in keyed state that we can see. */
final class Operator {
    private static final String SQL = "org.apache.flink.table.";
    private static final String SQL_JOIN = "StreamingJoinOperator";
    private static final Map<String, String> COVERED = Map.of(
            "source", "SourceOperator StreamSource",
            "sink", "SinkWriterOperator StreamSink SinkOperator CollectSinkOperator",
            "map", "StreamMap StreamProject TimestampsAndWatermarksOperator WatermarkAssignerOperator SourceConversion"
                    + " StreamRecordTimestampInserter InputConversionOperator OutputConversionOperator RowKindSetter",
            "flat_map", "StreamFlatMap StreamExecCorrelate StreamExecExpand",
            "filter", "StreamFilter StreamExecCalc ConstraintEnforcer",
            "reduce", "StreamGroupedReduceOperator",
            "process", "ProcessOperator KeyedProcessOperator LegacyKeyedProcessOperator",
            "co_process", "CoStreamMap CoStreamFlatMap CoProcessOperator KeyedCoProcessOperator"
                    + " LegacyKeyedCoProcessOperator IntervalJoinOperator " + SQL_JOIN,
            "window", "WindowOperator EvictingWindowOperator");
    /** SQL's other keyed functions, such as Top-N, keep records in caches of their own. */
    private static final Set<String> COVERED_SQL_FUNCTIONS = Set.of("GroupAggFunction");

    final String type;
    final boolean isSource;
    final boolean isSink;
    final boolean isWindow;
    final boolean isSqlJoin;
    /** The steps that Flink adds after a sink, to commit what it wrote, carry none of the user's records. */
    final boolean isHidden;

    private final Object flinkOperator;
    private final StreamConfig config;
    private final ClassLoader loader;
    private final boolean covered;
    private final boolean keyed;

    Operator(Object flinkOperator, StreamConfig config, ClassLoader loader) {
        this.flinkOperator = flinkOperator;
        this.config = config;
        this.loader = loader;
        keyed = config.getStateKeySerializer(loader) != null;
        String known = coveredType();
        covered = known != null;
        type = covered ? known : "process";
        isSource = type.equals("source");
        isSink = type.equals("sink");
        isWindow = type.equals("window");
        isSqlJoin = className().equals(SQL_JOIN);
        String name = flinkOperator.getClass().getName();
        isHidden = !covered && (name.contains("Committer") || name.contains(".sink.compactor."));
    }

    boolean covered() {
        return covered;
    }

    int id() {
        return config.getVertexID();
    }

    /** Null if the operator is not keyed, or not yet initialised. */
    @SuppressWarnings("unchecked")
    KeyedStateBackend<Object> backend() {
        if (!keyed || !(flinkOperator instanceof AbstractStreamOperator<?> operator)
                || operator.getKeyedStateStore() == null) {
            return null;
        }
        return (KeyedStateBackend<Object>) operator.getKeyedStateBackend();
    }

    boolean isKeyed() {
        return keyed;
    }

    TypeSerializer<?> keyType() {
        return config.getStateKeySerializer(loader);
    }

    TypeSerializer<?> outputType() {
        return config.getTypeSerializerOut(loader);
    }

    TypeSerializer<?> inputType(int index) {
        return inputs().skip(index).findFirst().map(StreamConfig.NetworkInputConfig::getTypeSerializer).orElse(null);
    }

    void describe(Task task) {
        if (isHidden) {
            return;
        }
        if (!covered) {
            Task.LOG.warn("Operator {} ({}) is not covered: what it gives out will show a gap in place of parents",
                    config.getOperatorName(), flinkOperator.getClass().getName());
        }
        task.writer.describe("operator " + id(), task.line("operator")
                .field("op").string(Integer.toString(id()))
                .field("name").string(config.getOperatorName())
                .field("type").string(type));
        List<StreamEdge> edges = new ArrayList<>(config.getInPhysicalEdges(loader));
        if (!isSink) {
            edges.addAll(config.getChainedOutputs(loader));
        }
        for (StreamEdge edge : edges) {
            Json line = task.line("edge")
                    .field("source").string(Integer.toString(edge.getSourceId()))
                    .field("target").string(Integer.toString(edge.getTargetId()));
            OutputTag<?> tag = edge.getOutputTag();
            if (tag != null) {
                line.field("side_output").string(tag.getId());
            }
            task.writer.describe(line.toString(), line);
        }
    }

    private Stream<StreamConfig.NetworkInputConfig> inputs() {
        return Arrays.stream(config.getInputs(loader))
                .filter(StreamConfig.NetworkInputConfig.class::isInstance)
                .map(StreamConfig.NetworkInputConfig.class::cast);
    }

    /** Generated classes have no package, and a number after their name. */
    private String className() {
        String name = flinkOperator.getClass().getName();
        boolean flinks = name.startsWith("org.apache.flink.") || !name.contains(".");
        return flinks ? name.replaceAll("^.*\\.|\\$\\d+$", "") : name;
    }

    private String coveredType() {
        if (inputs().anyMatch(input -> input.getInputRequirement() == StreamConfig.InputRequirement.SORTED)) {
            return null;
        }
        if (keyed && flinkOperator instanceof AbstractUdfStreamOperator<?, ?> operator) {
            Class<?> function = operator.getUserFunction().getClass();
            if (function.getName().startsWith(SQL) && !COVERED_SQL_FUNCTIONS.contains(function.getSimpleName())) {
                return null;
            }
        }
        return COVERED.keySet().stream()
                .filter(sort -> List.of(COVERED.get(sort).split(" ")).contains(className()))
                .filter(sort -> !sort.equals("window") || !flinkOperator.getClass().getName().startsWith(SQL))
                .findFirst()
                .orElse(null);
    }
}
