package io.kafkalineage.flink;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;

/** The entry point. It alone is built for Java 8, as an agent that fails to load stops the JVM. */
public final class Agent {
    private Agent() {}

    public static void premain(String arguments, Instrumentation instrumentation) {
        try {
            Class.forName("io.kafkalineage.flink.Installer")
                    .getMethod("install", String.class, Instrumentation.class)
                    .invoke(null, arguments == null ? "" : arguments, instrumentation);
        } catch (UnsupportedClassVersionError tooOld) {
            complain(arguments, "the agent needs Java 17 or later, and this is " + System.getProperty("java.version"));
        } catch (InvocationTargetException failure) {
            Throwable cause = failure.getCause();
            complain(arguments, cause instanceof IllegalArgumentException ? cause.getMessage() : cause.toString());
        } catch (ReflectiveOperationException | LinkageError failure) {
            complain(arguments, failure.toString());
        }
    }

    /** Flink's logging is not set up yet. */
    private static void complain(String arguments, String reason) {
        System.err.println("flink-trace: nothing is traced: " + reason);
        // Whoever asks for a check does not want the job submitted.
        if ("check".equals(arguments)) {
            System.exit(2);
        }
    }
}
