package io.kafkalineage.flink;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;

/** The ids that one call has read, and why some are missing. */
final class Reads {
    private static final int SEARCHED_IN_TURN = 16;
    private static final byte[] PARENTS = Json.ascii(",\"parents\":[");

    /** The element that a loop over state has reached. */
    long loopElement;
    /** A parent that caused an event but is no part of it, as a row that pushes another down a ranking. */
    long bystander;

    private final int limit;
    private final String usualGap;
    private final Set<String> gaps = new TreeSet<>();
    private Set<Long> later;
    private long[] ids = new long[SEARCHED_IN_TURN];
    private int count;
    private long cause;

    Reads(int limit, boolean tracesEverything) {
        this.limit = limit;
        usualGap = tracesEverything ? "untraced" : "unsampled";
    }

    void restart(long newCause) {
        cause = newCause;
        count = 0;
        later = null;
        loopElement = Carrier.NO_ID;
        bystander = Carrier.NO_ID;
        gaps.clear();
        if (cause != Carrier.NO_ID) {
            ids[count++] = cause;
        }
    }

    void add(long id) {
        for (int i = Math.min(count, SEARCHED_IN_TURN) - 1; i >= 0; i--) {
            if (ids[i] == id) {
                return;
            }
        }
        if (count == limit) {
            gap("limit");
            return;
        }
        if (count >= SEARCHED_IN_TURN) {
            later = later == null ? new HashSet<>() : later;
            if (!later.add(id)) {
                return;
            }
            ids = count < ids.length ? ids : Arrays.copyOf(ids, count * 2);
        }
        ids[count++] = id;
    }

    void remove(long id) {
        long[] others = Arrays.stream(ids, 0, count).filter(other -> other != id).toArray();
        count = 0;
        later = null;
        Arrays.stream(others).forEach(this::add);
    }

    boolean isEmpty() {
        return count == 0;
    }

    void gap() {
        gap(usualGap);
    }

    void gap(String reason) {
        gaps.add(reason);
    }

    void write(Json event) {
        writeWith(event, Carrier.NO_ID);
    }

    /** Writes the parents, with one more that only this event has. */
    void writeWith(Json event, long further) {
        if (count > 0 || further != Carrier.NO_ID) {
            event.raw(PARENTS);
            for (int i = 0; i < count; i++) {
                (i == 0 ? event : event.raw(',')).id(ids[i]);
            }
            if (further != Carrier.NO_ID) {
                (count == 0 ? event : event.raw(',')).id(further);
            }
            event.raw(']');
        }
        if (loopElement != Carrier.NO_ID && count > 2 && count < limit) {
            writeIds(event.field("likely"), cause, loopElement);
        } else if (bystander != Carrier.NO_ID) {
            int start = event.field("likely").raw('[').length();
            for (int i = 0; i < count; i++) {
                if (ids[i] != bystander) {
                    (event.length() == start ? event : event.raw(',')).id(ids[i]);
                }
            }
            event.raw(']');
        }
        writeGaps(event);
    }

    /** In place of {@link #write}, for an event that owes nothing to the call's other reads. */
    void writeOnly(Json event, long first, long second) {
        writeIds(event.field("parents"), first, second);
    }

    void writeGaps(Json event) {
        if (!gaps.isEmpty()) {
            event.field("gaps").raw("[\"" + String.join("\",\"", gaps) + "\"]");
        }
    }

    private static void writeIds(Json event, long first, long second) {
        event.raw('[');
        if (first != Carrier.NO_ID) {
            event.id(first);
        }
        if (second != Carrier.NO_ID) {
            (first == Carrier.NO_ID ? event : event.raw(',')).id(second);
        }
        event.raw(']');
    }
}
