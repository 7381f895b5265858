package io.kafkalineage.flink;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.util.List;

/** Installs the hooks, if this Flink has what they need. They do nothing to a job that lacks {@code flink-trace.to}. */
public final class Installer {
    private Installer() {}

    public static void install(String argument, Instrumentation instrumentation) throws IOException {
        switch (argument) {
            case "" -> {
                Needs.require(Changes.ESSENTIAL);
                instrumentation.addTransformer(new Rewriter(Changes.ESSENTIAL, Changes.OPTIONAL));
            }
            case "check" -> {
                Needs.require(Changes.ESSENTIAL);
                Needs.require(List.of(Changes.CHECK));
                instrumentation.addTransformer(new Rewriter(List.of(Changes.CHECK), Changes.OPTIONAL));
            }
            case "python-on-loopback" -> instrumentation.addTransformer(new PythonOnLoopback());
            default -> throw new IllegalArgumentException(
                    "the agent's settings go in Flink's configuration, as flink-trace.to");
        }
    }
}
