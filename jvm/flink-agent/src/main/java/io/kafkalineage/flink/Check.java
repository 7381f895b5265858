package io.kafkalineage.flink;

import io.kafkalineage.flink.Coverage.Method;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.streaming.api.graph.StreamConfig.InputRequirement;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;

/** Says which operators of a job would be traced, in the client, and ends it before the job is submitted. */
final class Check {
    private final List<String> lines = new ArrayList<>();
    private boolean isWhole = true;

    private Check() {}

    /** Exits with 0 if all would be traced, 1 if not, and 2 if that cannot be told. */
    static void reportAndExit(StreamGraph graph) {
        int status = 2;
        try {
            Check check = new Check();
            check.examine(graph);
            // The SQL client has echoed the statement, and not ended its line.
            System.out.println();
            check.lines.forEach(System.out::println);
            status = check.isWhole ? 0 : 1;
        } catch (IOException | RuntimeException | LinkageError failure) {
            System.err.println("flink-trace: the job could not be checked: " + failure);
        }
        System.out.flush();
        exit(status);
    }

    /** The SQL client's shutdown waits for the statement that this thread is in, so it gets only a moment. */
    private static void exit(int status) {
        CompletableFuture.delayedExecutor(2, TimeUnit.SECONDS).execute(() -> Runtime.getRuntime().halt(status));
        System.exit(status);
    }

    private void examine(StreamGraph graph) throws IOException {
        Map<String, String> configuration = new HashMap<>(graph.getJobConfiguration().toMap());
        configuration.putIfAbsent(Settings.PREFIX + "to", "anywhere");
        Settings settings;
        try {
            Task.refuseUnsupported(graph.getJobType(), configuration);
            settings = new Settings(configuration);
        } catch (IllegalArgumentException refusal) {
            isWhole = false;
            lines.add("No part of " + graph.getJobName() + " would be traced: " + refusal.getMessage() + ".");
            return;
        }
        int total = 0;
        int traced = 0;
        List<StreamNode> nodes = new ArrayList<>(graph.getStreamNodes());
        nodes.sort(Comparator.comparing(StreamNode::getId));
        for (StreamNode node : nodes) {
            Coverage coverage = coverageOf(node);
            if (coverage.method() != Method.HIDDEN) {
                total++;
                traced += coverage.refusal() == null ? 1 : 0;
                report(node, coverage, settings);
            }
        }
        lines.add(traced + " of " + total + " operators would be traced. The job was not run.");
    }

    private void report(StreamNode node, Coverage coverage, Settings settings) {
        String name = node.getOperatorName();
        String refusal = coverage.refusal();
        lines.add(refusal == null ? "traced      " + name : "not traced  " + name + ": " + refusal);
        String complaint = coverage.type().equals("source")
                ? new Sampler(settings, new Values(settings, node.getTypeSerializerOut()), true, null).knownComplaint()
                : null;
        if (complaint != null) {
            lines.add("            " + complaint);
        }
        isWhole &= refusal == null && complaint == null;
    }

    private static Coverage coverageOf(StreamNode node) throws IOException {
        StreamOperatorFactory<?> factory = node.getOperatorFactory();
        if (factory == null) {
            return Coverage.none("it is a part of an iteration");
        }
        return Coverage.of(
                factory.getStreamOperatorClass(Thread.currentThread().getContextClassLoader()),
                factory instanceof SimpleOperatorFactory<?> simple ? simple.getOperator() : null,
                node.getStateKeySerializer() != null,
                node.getInputRequirements().containsValue(InputRequirement.SORTED));
    }
}
