package io.kafkalineage.flink;

import io.kafkalineage.flink.Coverage.Method;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.graph.StreamConfig.NetworkInputConfig;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.util.OutputTag;

/** One of Flink's operators: what sort it is, its types, and the lines that describe it in the trace. */
final class Operator {
    final String type;
    final Method method;
    final boolean isSource;
    final boolean isSink;
    final boolean isWindow;
    final boolean isSqlWindow;
    final String className;
    final KafkaTopics topics;

    private final Task task;
    private final Object flinkOperator;
    private final StreamConfig config;
    private final ClassLoader loader;
    private final Coverage coverage;
    private boolean keyed;
    private List<NetworkInputConfig> inputs = List.of();

    Operator(Task task, Object flinkOperator, StreamConfig config) {
        this.task = task;
        this.flinkOperator = flinkOperator;
        this.config = config;
        loader = task.environment.getUserCodeClassLoader().asClassLoader();
        className = flinkOperator.getClass().getName();
        topics = new KafkaTopics(this, task.writer);
        coverage = examine();
        type = coverage.type();
        method = coverage.method();
        isSource = type.equals("source");
        isSink = type.equals("sink");
        isWindow = type.equals("window");
        isSqlWindow = isWindow && className.startsWith("org.apache.flink.table.");
    }

    int id() {
        return config.getVertexID();
    }

    /** Null if the operator is not keyed, or not yet initialised. */
    KeyedStateBackend<Object> backend() {
        if (!keyed || !(flinkOperator instanceof AbstractStreamOperator<?> operator)
                || operator.getKeyedStateStore() == null) {
            return null;
        }
        return operator.getKeyedStateBackend();
    }

    boolean isKeyed() {
        return keyed;
    }

    TypeSerializer<?> keyType() {
        return config.getStateKeySerializer(loader);
    }

    Object keySelector(int input) {
        return config.getStatePartitioner(input, loader);
    }

    TypeSerializer<?> outputType() {
        return config.getTypeSerializerOut(loader);
    }

    int inputCount() {
        return inputs.size();
    }

    TypeSerializer<?> inputType(int index) {
        return index < inputs.size() ? inputs.get(index).getTypeSerializer() : null;
    }

    /** Flink gives several inserts into one table one sink, whose input has the column names of only one of them. */
    boolean isSharedSink() {
        return isSink && config.isChainStart() && config.getInPhysicalEdges(loader).size() > 1;
    }

    void describe() {
        if (method == Method.HIDDEN) {
            return;
        }
        describeStart();
        if (coverage.refusal() != null) {
            warnUntraced(coverage.refusal(), null);
        }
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
            task.writer.describe(line);
        }
    }

    void warnUntraced(String reason, Throwable cause) {
        warn("It is not traced, so what it gives out has a gap in place of parents: " + reason + ".", cause);
    }

    /** Goes to the TaskManager's log, and into the trace, where more people look. */
    void warn(String text, Throwable cause) {
        Task.LOG.warn("Operator " + config.getOperatorName() + ": " + text, cause);
        task.writer.describe(line().field("warning").string(text));
    }

    /** The start of a line about this operator. */
    Json line() {
        return task.line("operator")
                .field("op").string(Integer.toString(id()))
                .field("name").string(String.valueOf(config.getOperatorName()))
                .field("type").string(type);
    }

    /** Flink tells a task that has no state nothing of a restore. A source always has some, so its silence means 0. */
    private void describeStart() {
        var info = task.environment.getTaskInfo();
        Json line = line()
                .field("subtask").number(info.getIndexOfThisSubtask())
                .field("attempt").number(info.getAttemptNumber())
                .field("time").number(task.started);
        if (task.restored > 0 || isSource) {
            line.field("restored").number(task.restored);
        }
        task.writer.describe(line);
    }

    private Coverage examine() {
        try {
            keyed = keyType() != null;
            inputs = Arrays.stream(config.getInputs(loader))
                    .filter(NetworkInputConfig.class::isInstance)
                    .map(NetworkInputConfig.class::cast)
                    .toList();
            boolean sorts = inputs.stream()
                    .anyMatch(input -> input.getInputRequirement() == StreamConfig.InputRequirement.SORTED);
            return Coverage.of(flinkOperator.getClass(), flinkOperator, keyed, sorts);
        } catch (IOException | RuntimeException | LinkageError failure) {
            return Coverage.none("the agent failed with " + failure.getClass().getName());
        }
    }
}
