package io.kafkalineage.audit;

import java.util.concurrent.atomic.AtomicLong;

/** A limit in bytes and not in entries, because clients choose how long their names are. */
final class Budget {
    private final AtomicLong free;

    Budget(long bytes) {
        free = new AtomicLong(bytes);
    }

    boolean take(long bytes) {
        return free.getAndUpdate(left -> left >= bytes ? left - bytes : left) >= bytes;
    }

    void giveBack(long bytes) {
        free.addAndGet(bytes);
    }
}
