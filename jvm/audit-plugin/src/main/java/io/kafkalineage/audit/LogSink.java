package io.kafkalineage.audit;

import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands events to the broker's logging, which owns the file and its rotation. */
final class LogSink implements Sink {
    private static final Logger EVENTS = LoggerFactory.getLogger("io.kafkalineage.audit.events");

    @Override
    public void prepare() {
        if (!EVENTS.isInfoEnabled()) {
            throw new IllegalStateException("the logger " + EVENTS.getName() + " must be at level INFO");
        }
    }

    @Override
    public void send(String key, String event, Consumer<Exception> onLoss) {
        EVENTS.info("{}", event);
    }

    @Override
    public void close() {}
}
