package io.kafkalineage.audit;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;

/**
 * Passes a check on when it is first seen, and counts its repeats until {@link #release}.
 *
 * <p>It runs on request threads, so a repeat costs two look-ups and never reaches a queue. Each client has its own
 * lock, under which nothing waits.
 */
final class Deduplicator {
    private static final long MINUTE = 60_000;

    private final Map<Client, Tallies> clients = new ConcurrentHashMap<>();
    private final Backlog backlog;
    private final Budget budget;
    private final Services services;

    Deduplicator(Backlog backlog, long bytes) {
        this(backlog, bytes, Services.NONE);
    }

    Deduplicator(Backlog backlog, long bytes, Services services) {
        this.services = services;
        this.backlog = backlog;
        this.budget = new Budget(bytes);
    }

    void add(Client client, Check check, int correlationId, long now) {
        Tallies tallies = talliesOf(client);
        if (tallies == null || !tallies.count(check, correlationId, now)) {
            addUnfolded(client, check, correlationId, now);
        }
    }

    void addUnfolded(Client client, Check check, int correlationId, long now) {
        backlog.add(new Event(client, check, correlationId, now, 0, now));
    }

    /** Passes on all held repeats, and forgets the checks that have not come since the last call. */
    void release() {
        clients.values().forEach(tallies -> tallies.release(false));
    }

    /** The same, but the repeats of kafka-lineage's own services are held until their minute is over. */
    void releaseDue(long now) {
        clients.forEach((client, tallies) -> {
            if (services.include(client)) {
                tallies.releaseBefore(now - now % MINUTE);
            } else {
                tallies.release(false);
            }
        });
    }

    /** Passes on one client's held repeats, and takes its next checks as first occurrences. */
    void forget(Client client) {
        Tallies tallies = clients.get(client);
        if (tallies != null) {
            tallies.release(true);
        }
    }

    /** Null if there is no room for another client. */
    private Tallies talliesOf(Client client) {
        Tallies known = clients.get(client);
        return known != null
                ? known
                : clients.computeIfAbsent(client, key -> budget.take(key.bytes()) ? new Tallies(key) : null);
    }

    private static final class RepeatCount {
        long repeats;
        long since;
        long last;
        long seen;
        int correlationId;
        boolean recent = true;

        RepeatCount(long seen) {
            this.seen = seen;
        }
    }

    private final class Tallies {
        private final Client client;
        private final Map<Check, RepeatCount> byCheck = new HashMap<>();
        private boolean retired;

        Tallies(Client client) {
            this.client = client;
        }

        /** Returns whether it was held as a repeat. */
        synchronized boolean count(Check check, int correlationId, long now) {
            RepeatCount count = byCheck.get(check);
            if (count == null) {
                if (!retired && budget.take(check.bytes())) {
                    byCheck.put(check, new RepeatCount(now));
                }
                return false;
            }
            if (count.last / MINUTE != now / MINUTE) {
                pass(check, count);
            }
            // Threads read the clock before they take the lock, so times may come out of order.
            count.since = count.repeats == 0 ? now : Math.min(count.since, now);
            count.last = count.repeats == 0 ? now : Math.max(count.last, now);
            count.correlationId = correlationId;
            count.repeats++;
            count.recent = true;
            count.seen = now;
            return true;
        }

        synchronized void release(boolean forgetAll) {
            sweep((check, count) -> {
                pass(check, count);
                boolean forget = forgetAll || !count.recent;
                count.recent = false;
                return forget;
            });
        }

        synchronized void releaseBefore(long minute) {
            sweep((check, count) -> {
                if (count.seen < minute) {
                    pass(check, count);
                }
                return count.seen < minute - MINUTE;
            });
        }

        private void sweep(BiPredicate<Check, RepeatCount> forgets) {
            byCheck.entrySet().removeIf(entry -> {
                boolean forget = forgets.test(entry.getKey(), entry.getValue());
                if (forget) {
                    budget.giveBack(entry.getKey().bytes());
                }
                return forget;
            });
            if (byCheck.isEmpty() && !retired) {
                retired = true;
                clients.remove(client);
                budget.giveBack(client.bytes());
            }
        }

        private void pass(Check check, RepeatCount count) {
            if (count.repeats > 0) {
                backlog.add(new Event(client, check, count.correlationId, count.last, count.repeats, count.since));
                count.repeats = 0;
            }
        }
    }
}
