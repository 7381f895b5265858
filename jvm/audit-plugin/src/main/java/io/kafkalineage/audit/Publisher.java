package io.kafkalineage.audit;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.errors.AuthenticationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The background thread: sends the backlog, releases held repeats, and sends heartbeats. */
final class Publisher {
    private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);
    private static final long POLL_MILLIS = 100;
    private static final long RETRY_MILLIS = 1_000;
    private static final long SIGN_IN_RETRY_MILLIS = 30_000;
    private static final long CLOSE_MILLIS = 2_000;

    private final Settings settings;
    private final Deduplicator deduplicator;
    private final Backlog backlog;
    private final EventFormat format;
    private final Sink sink;
    private final Switch recording;
    private final Period folding;
    private final Period beating;
    private final Period complaining = new Period(60_000);
    private final Thread thread = new Thread(this::run, "lineage-audit-publisher");
    private final AtomicBoolean finishing = new AtomicBoolean();
    private volatile boolean closing;
    private volatile boolean sendFailed;

    Publisher(Settings settings, Deduplicator deduplicator, Backlog backlog, EventFormat format, Sink sink,
            Switch recording) {
        this.settings = settings;
        this.deduplicator = deduplicator;
        this.backlog = backlog;
        this.format = format;
        this.sink = sink;
        this.recording = recording;
        folding = new Period(settings.foldMillis());
        beating = new Period(settings.heartbeatMillis());
    }

    void start() {
        LOG.info("Auditing: {}", settings);
        thread.setDaemon(true);
        thread.start();
    }

    /** Sends what is held, but delays the broker's shutdown by two seconds at most. */
    void close() {
        closing = true;
        try {
            thread.join(CLOSE_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (!finishing.getAndSet(true)) {
            thread.interrupt();
        }
    }

    private void run() {
        try {
            boolean last;
            do {
                last = closing;
                if (!tryStep(last) && !last) {
                    Thread.sleep(RETRY_MILLIS);
                }
            } while (!last);
        } catch (InterruptedException e) {
            LOG.warn("Stopped with {} audit events unsent", backlog.size());
        } finally {
            // A producer that is interrupted while it closes logs errors, and its own wait is short.
            finishing.set(true);
            Thread.interrupted();
            sink.close();
        }
    }

    private boolean tryStep(boolean last) throws InterruptedException {
        try {
            step(last);
            if (!sendFailed) {
                return true;
            }
            sendFailed = false;
            complain("Audit events are being dropped: " + backlog.lastCause());
            return false;
        } catch (InterruptedException e) {
            throw e;
        } catch (Exception | LinkageError e) {
            complain("Audit events cannot be written, and wait in memory: " + e);
            if (e.getCause() instanceof AuthenticationException && !last) {
                // Each try puts a failed sign-in, and the client's whole configuration, in the brokers' logs.
                Thread.sleep(SIGN_IN_RETRY_MILLIS);
            }
            return false;
        }
    }

    private void step(boolean last) throws Exception {
        if (sendFailed) {
            return;
        }
        sink.prepare();
        // First, to make room for what is released.
        sendBacklog();
        if (last) {
            deduplicator.release();
            sendBacklog();
        } else if (folding.due()) {
            deduplicator.releaseDue(System.currentTimeMillis());
            sendBacklog();
        }
        if (!sendFailed) {
            // A pause whose notice is lost counts as a dropped event, so that it cannot pass for a restart.
            recording.takePauses().forEach(pause -> send("heartbeat", format.heartbeat(pause, 0), 1));
        }
        if (!sendFailed && (last || beating.due())) {
            sendHeartbeat();
        }
    }

    /** Sends only what is there now, so that a flood cannot hold up heartbeats. */
    private void sendBacklog() throws InterruptedException {
        for (int left = Math.max(1, backlog.size()); left > 0 && !sendFailed; left--) {
            Event event = backlog.next(POLL_MILLIS);
            if (event != null) {
                Client client = event.client();
                send(client.principal() + " " + client.id(), format.authorization(event), event.checks());
            }
        }
    }

    private void sendHeartbeat() {
        Switch.Stretch stretch = recording.current();
        long lost = stretch.on ? backlog.takeLost() : 0;
        if (lost > 0) {
            complain(lost + " audit events were dropped: " + backlog.lastCause());
        }
        send("heartbeat", format.heartbeat(stretch, lost), lost);
    }

    private void send(String key, String event, long checks) {
        sink.send(key, event, failure -> {
            sendFailed = true;
            backlog.lost(checks, failure);
        });
    }

    private void complain(String message) {
        if (complaining.due()) {
            LOG.warn("{}", message);
        }
    }

    /** Due at first, and then once in each period. */
    private static final class Period {
        private final long nanos;
        private long next = System.nanoTime();

        Period(long millis) {
            nanos = TimeUnit.MILLISECONDS.toNanos(millis);
        }

        boolean due() {
            long now = System.nanoTime();
            if (now - next < 0) {
                return false;
            }
            next = now + nanos;
            return true;
        }
    }
}
