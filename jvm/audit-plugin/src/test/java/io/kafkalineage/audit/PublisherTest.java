package io.kafkalineage.audit;

import static io.kafkalineage.audit.Requests.client;
import static io.kafkalineage.audit.Requests.fetch;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class PublisherTest {
    private final BlockingQueue<String> sent = new LinkedBlockingQueue<>();
    private int failedPreparations;
    private int failedSends;

    private final Sink sink = new Sink() {
        @Override
        public void prepare() throws IOException {
            if (failedPreparations-- > 0) {
                throw new IOException("down");
            }
        }

        @Override
        public void send(String key, String event, Consumer<Exception> onLoss) {
            if (failedSends-- > 0) {
                onLoss.accept(new IOException("refused"));
            } else {
                sent.add(event);
            }
        }

        @Override
        public void close() {}
    };
    private final Settings settings = Settings.of(
            Map.of("lineage.audit.output", "log", "lineage.audit.heartbeat.ms", "100", "lineage.audit.fold.ms", "60000"));
    private final Backlog backlog = new Backlog(1 << 20);
    private final Deduplicator deduplicator = new Deduplicator(backlog, 1 << 20);
    private final Switch recording = new Switch(true, System::currentTimeMillis);
    private final Publisher publisher =
            new Publisher(settings, deduplicator, backlog, new EventFormat("c1", 1, false, "audit"), sink, recording);

    @AfterEach
    void close() {
        publisher.close();
    }

    @Test
    void eventsWaitUntilTheSinkIsReady() throws Exception {
        failedPreparations = 1;
        deduplicator.add(client("reader"), fetch("orders"), 0, 0);
        publisher.start();
        assertTrue(sent.take().contains("orders"));
        assertTrue(sent.take().contains("\"dropped\":0"));
    }

    @Test
    void aLossIsReportedOnceEvenIfAHeartbeatIsLostToo() throws Exception {
        failedSends = 2;
        backlog.add(new Event(client("reader"), fetch("orders"), 0, 0, 40, 0));
        publisher.start();
        assertTrue(sent.take().contains("\"dropped\":40"));
        assertTrue(sent.take().contains("\"dropped\":0"));
    }

    @Test
    void aPauseBetweenTwoHeartbeatsIsReported() throws Exception {
        recording.set(false);
        recording.set(true);
        publisher.start();
        assertTrue(sent.take().contains("\"switchedOff\""));
        assertTrue(sent.take().contains("\"heartbeat\":"));
    }

    @Test
    void whileSwitchedOffItSaysSoInPlaceOfHeartbeats() throws Exception {
        recording.set(false);
        publisher.start();
        for (int i = 0; i < 2; i++) {
            String event = sent.take();
            assertTrue(event.contains("lineage.SwitchedOff") && !event.contains("heartbeat"), event);
        }
    }

    @Test
    void closingSendsHeldRepeats() throws Exception {
        publisher.start();
        sent.take();
        for (int i = 0; i < 4; i++) {
            deduplicator.add(client("reader"), fetch("orders"), 0, 0);
        }
        publisher.close();
        while (!sent.take().contains("\"count\":3")) {
            // Heartbeats and the first occurrence come before it.
        }
    }
}
