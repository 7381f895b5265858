package io.kafkalineage.audit;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** Events on their way from request threads to the publisher, and the count of those that were lost. */
final class Backlog {
    private static final String FULL = "the backlog is full (lineage.audit.memory.bytes)";

    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    private final AtomicLong lost = new AtomicLong();
    private final AtomicReference<Object> cause = new AtomicReference<>();
    private final Budget budget;

    Backlog(long bytes) {
        budget = new Budget(bytes);
    }

    /** Never waits: an event that does not fit is counted as lost. */
    void add(Event event) {
        if (budget.take(event.bytes())) {
            events.add(event);
        } else {
            lost(event.checks(), FULL);
        }
    }

    /** Returns null if no event comes in time. */
    Event next(long waitMillis) throws InterruptedException {
        Event event = events.poll(waitMillis, TimeUnit.MILLISECONDS);
        if (event != null) {
            budget.giveBack(event.bytes());
        }
        return event;
    }

    int size() {
        return events.size();
    }

    void lost(long checks, Object why) {
        cause.set(why);
        lost.addAndGet(checks);
    }

    /** The number of checks lost since the last call. */
    long takeLost() {
        return lost.getAndSet(0);
    }

    String lastCause() {
        return String.valueOf(cause.get());
    }
}
