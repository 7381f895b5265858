package io.kafkalineage.audit;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** Whether the plugin records, and since when. It keeps each pause until that is reported, however short it was. */
final class Switch {
    static final class Stretch {
        final boolean on;
        final long since;
        final long until;

        Stretch(boolean on, long since, long until) {
            this.on = on;
            this.since = since;
            this.until = until;
        }
    }

    private static final int PAUSES_KEPT = 100;

    private final LongSupplier clock;
    private final List<Stretch> pauses = new ArrayList<>();
    private volatile boolean on;
    private long since;

    Switch(boolean on, LongSupplier clock) {
        this.on = on;
        this.clock = clock;
        since = clock.getAsLong();
    }

    boolean isOn() {
        return on;
    }

    synchronized void set(boolean wanted) {
        if (wanted == on) {
            return;
        }
        long now = clock.getAsLong();
        if (!on) {
            long start = pauses.size() < PAUSES_KEPT ? since : pauses.remove(PAUSES_KEPT - 1).since;
            pauses.add(new Stretch(false, start, now));
        }
        on = wanted;
        since = now;
    }

    synchronized Stretch current() {
        return new Stretch(on, since, clock.getAsLong());
    }

    /** Those that have ended since the last call. */
    synchronized List<Stretch> takePauses() {
        List<Stretch> taken = List.copyOf(pauses);
        pauses.clear();
        return taken;
    }
}
