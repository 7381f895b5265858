package io.kafkalineage.flink;

import java.io.IOException;

/** Where lines go. Only the writer's own thread calls a destination, so it may block or throw. */
interface Destination {
    /** Whether the lines that describe the job must be written again before any more events. */
    boolean needsHeader();

    void write(Json lines, int events) throws IOException;

    void close();
}
