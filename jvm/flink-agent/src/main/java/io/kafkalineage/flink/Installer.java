package io.kafkalineage.flink;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.util.List;

/** Installs the hooks, if this Flink has what they need. They do nothing to a job that lacks {@code flink-trace.to}. */
public final class Installer {
    /** One JVM can be given the agent twice, as by Flink's configuration and by {@code JVM_ARGS} for a check. */
    private static Rewriter rewriter;

    private Installer() {}

    public static void install(String argument, Instrumentation instrumentation) throws IOException {
        switch (argument) {
            case "" -> {
                Needs.require(Changes.ESSENTIAL);
                rewrite(Changes.ESSENTIAL, instrumentation);
            }
            case "check" -> {
                Needs.require(Changes.ESSENTIAL);
                Needs.require(List.of(Changes.CHECK));
                rewrite(List.of(Changes.CHECK), instrumentation);
            }
            case "python-on-loopback" -> instrumentation.addTransformer(new PythonOnLoopback());
            default -> throw new IllegalArgumentException(
                    "the agent's settings go in Flink's configuration, as flink-trace.to");
        }
    }

    private static void rewrite(List<Change> essential, Instrumentation instrumentation) {
        if (rewriter == null) {
            rewriter = new Rewriter();
            rewriter.add(Changes.OPTIONAL);
            instrumentation.addTransformer(rewriter);
        }
        rewriter.add(essential);
    }
}
