package io.kafkalineage.audit;

import static io.kafkalineage.audit.Requests.client;
import static io.kafkalineage.audit.Requests.drain;
import static io.kafkalineage.audit.Requests.fetch;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DeduplicatorTest {
    private final Backlog backlog = new Backlog(1L << 30);
    private final Deduplicator deduplicator = new Deduplicator(backlog, 1 << 20);
    private final Client client = client("reader");
    private final Check check = fetch("orders");

    @Test
    void passesAFirstOccurrenceAtOnceAndHoldsRepeats() throws Exception {
        deduplicator.add(client, check, 1, 1000);
        deduplicator.add(client, check, 2, 3000);
        deduplicator.add(client, check, 3, 2000);
        assertEquals(List.of(new Event(client, check, 1, 1000, 0, 1000)), drain(backlog));
        deduplicator.release();
        assertEquals(List.of(new Event(client, check, 3, 3000, 2, 2000)), drain(backlog));
    }

    @Test
    void neverFoldsAcrossAMinute() throws Exception {
        for (long time : new long[] {58_000, 59_000, 59_999, 60_000, 61_000}) {
            deduplicator.add(client, check, 0, time);
        }
        deduplicator.release();
        assertEquals(
                List.of(new Event(client, check, 0, 59_999, 2, 59_000), new Event(client, check, 0, 61_000, 2, 60_000)),
                drain(backlog).subList(1, 3));
    }

    @Test
    void aCheckThatComesBackAfterAPauseIsSentAtOnce() throws Exception {
        deduplicator.add(client, check, 0, 1000);
        deduplicator.release();
        deduplicator.release();
        deduplicator.add(client, check, 0, 20_000);
        assertEquals(List.of(0L, 0L), drain(backlog).stream().map(Event::repeats).toList());
    }

    @Test
    void churningIdsStayWithinTheBudgetAndEachCheckIsSentOrCountedAsLost() throws Exception {
        Backlog small = new Backlog(100_000);
        Deduplicator bounded = new Deduplicator(small, 100_000);
        for (int i = 0; i < 30_000; i++) {
            bounded.add(client("x".repeat(1000) + i / 3), check, 0, 0);
        }
        List<Event> sent = drain(small);
        assertTrue(sent.stream().mapToLong(Event::bytes).sum() <= 100_000);
        bounded.release();
        List<Event> held = drain(small);
        assertTrue(!held.isEmpty() && held.size() < 50);
        long checks = Stream.concat(sent.stream(), held.stream()).mapToLong(Event::checks).sum();
        assertEquals(30_000, checks + small.takeLost());

        bounded.release();
        bounded.add(client, check, 0, 0);
        bounded.add(client, check, 0, 0);
        assertEquals(1, small.size(), "the room is free again, so the repeat is held");
    }

    @Test
    void countsAreExactWhileThreadsAddReleaseAndForget() throws Exception {
        List<Thread> threads = Stream.generate(() -> new Thread(() -> {
                    for (int i = 0; i < 50_000; i++) {
                        deduplicator.add(client, fetch("topic-" + i % 3), i, i);
                        if (i % 1000 == 0) {
                            deduplicator.forget(client);
                        } else if (i % 100 == 0) {
                            deduplicator.release();
                        }
                    }
                }))
                .limit(4)
                .toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        deduplicator.release();
        assertEquals(200_000, drain(backlog).stream().mapToLong(Event::checks).sum());
    }
}
