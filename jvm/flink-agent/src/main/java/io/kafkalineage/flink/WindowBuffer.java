package io.kafkalineage.flink;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Follows the buffer in which SQL's windows keep their inputs until a watermark or a checkpoint. Flink then combines
 * the rows of each key and slice of time, into state or into one output. Each such step is traced as a call.
 */
final class WindowBuffer {
    private record Slice(BinaryRowData key, long end) {}

    /** The traced rows of a slice. An aggregate's events name the one before, so it needs only the last. */
    private static final class Waiting {
        final List<long[]> marks = new ArrayList<>();
        long last;
        long count;
        long call;
    }

    /** The call that a full buffer, or a timer, interrupted. */
    private record Interrupted(
            boolean inCall, boolean inTimer, boolean recording, long cause, long time, Object window) {}

    private final Recorder recorder;
    private final Values values;
    private final Json addEvent;
    private final Map<Slice, Waiting> waiting = new HashMap<>();
    private Interrupted outer;

    WindowBuffer(TracedInput input) {
        recorder = input.recorder;
        values = input.values;
        addEvent = recorder.prefix("state").field("state").string("window-buffer").field("action").string("add");
    }

    void add(Object key, long end, Object row) {
        if (recorder.recording) {
            recorder.guard(() -> note(new Slice(((BinaryRowData) key).copy(), end), row));
        }
    }

    Iterator<Object> beginCombining(Object windowKey, Iterator<Object> rows) {
        outer = new Interrupted(recorder.inCall, recorder.inTimer, recorder.recording, recorder.cause,
                recorder.eventTime, recorder.window);
        recorder.inCall = true;
        recorder.inTimer = false;
        return recorder.guard(rows, () -> {
            recorder.abandon();
            if (waiting.isEmpty()) {
                return rows;
            }
            Long end = (Long) Fields.read(windowKey, "window");
            Waiting traced = waiting.remove(new Slice((BinaryRowData) Fields.read(windowKey, "key"), end));
            if (traced == null) {
                return rows;
            }
            recorder.begin(recorder.rows == null ? traced.last : Carrier.NO_ID, Recorder.NO_TIME);
            recorder.window = end;
            traced.marks.forEach(mark -> recorder.rows.learn(mark));
            return counting(rows, traced.count);
        });
    }

    void endCombining() {
        recorder.guard(() -> {
            recorder.abandon();
            if (outer.inCall() && (outer.recording() || outer.inTimer())) {
                recorder.begin(outer.cause(), outer.time());
                recorder.window = outer.window();
                recorder.recording = outer.recording();
            }
        });
        recorder.inCall = outer.inCall();
        recorder.inTimer = outer.inTimer();
    }

    private void note(Slice slice, Object row) throws Exception {
        Waiting traced = waiting.computeIfAbsent(slice, ignored -> new Waiting());
        // Flink 1.20 calls itself again once it has emptied a full buffer.
        if (traced.call == recorder.call) {
            return;
        }
        traced.call = recorder.call;
        traced.count++;
        recorder.window = slice.end();
        long id = recorder.open(addEvent);
        recorder.value(values, row);
        recorder.reads.writeOnly(recorder.event(), recorder.cause, traced.last);
        if (recorder.rows == null) {
            traced.last = id;
        } else {
            traced.marks.add(new long[] {id, recorder.rows.hash(row, 0)});
        }
    }

    /** More rows than were traced make a gap. */
    private Iterator<Object> counting(Iterator<Object> rows, long traced) {
        return new Iterator<>() {
            private long seen;

            @Override
            public boolean hasNext() {
                return rows.hasNext();
            }

            @Override
            public Object next() {
                if (seen++ == traced) {
                    recorder.reads.gap();
                }
                return rows.next();
            }
        };
    }
}
