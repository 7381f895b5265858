package io.kafkalineage.flink;

import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.util.Properties;

/** Installs the hooks. They do nothing to a job whose configuration lacks {@code flink-trace.to}. */
public final class Agent {
    private static final String FLINK_SERIES = "2.3.";

    private Agent() {}

    public static void premain(String arguments, Instrumentation instrumentation) throws IOException {
        if ("python-on-loopback".equals(arguments)) {
            instrumentation.addTransformer(new PythonOnLoopback());
            return;
        }
        if (arguments != null && !arguments.isEmpty()) {
            throw new IllegalArgumentException("The agent's settings go in Flink's configuration, as flink-trace.to");
        }
        String version = flinkVersion();
        if (version.startsWith(FLINK_SERIES)) {
            instrumentation.addTransformer(new Rewriter());
        } else {
            // Flink's logging is not set up yet.
            System.err.printf("flink-trace: nothing is traced: the agent needs Flink %sx, and found %s%n",
                    FLINK_SERIES, version);
        }
    }

    private static String flinkVersion() throws IOException {
        Properties properties = new Properties();
        try (InputStream file = ClassLoader.getSystemResourceAsStream(".flink-runtime.version.properties")) {
            if (file != null) {
                properties.load(file);
            }
        }
        return properties.getProperty("project.version", "none on the class path");
    }
}
