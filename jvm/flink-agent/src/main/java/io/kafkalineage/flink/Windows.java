package io.kafkalineage.flink;

import org.apache.flink.streaming.api.windowing.windows.TimeWindow;

/** Writes the {@code window} of an event. */
final class Windows {
    private static final byte[] WINDOW = Json.name("window");
    private static final byte[] START = Json.ascii("{\"start\":");
    private static final byte[] END = Json.name("end");

    private Windows() {}

    /** SQL has window classes of its own, and knows most windows by their end alone. A global window has no bounds. */
    static void write(Object window, Json event) {
        event.raw(WINDOW);
        if (window instanceof TimeWindow bounds) {
            writeBounds(bounds.getStart(), bounds.getEnd(), event);
        } else if (window instanceof Long end) {
            event.raw("{\"end\":").number(Json.nearestSafe(end)).raw('}');
        } else if (Fields.read(window, "start") instanceof Long start
                && Fields.read(window, "end") instanceof Long end) {
            writeBounds(start, end, event);
        } else {
            event.raw("{}");
        }
    }

    private static void writeBounds(long start, long end, Json event) {
        event.raw(START).number(Json.nearestSafe(start)).raw(END).number(Json.nearestSafe(end)).raw('}');
    }
}
