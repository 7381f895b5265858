package io.kafkalineage.audit;

import java.util.List;

/** A check as first seen, or its repeats from {@code since} to {@code time}, which lie in one minute. */
final class Event {
    private final Client client;
    private final Check check;
    private final int correlationId;
    private final long time;
    private final long repeats;
    private final long since;

    Event(Client client, Check check, int correlationId, long time, long repeats, long since) {
        this.client = client;
        this.check = check;
        this.correlationId = correlationId;
        this.time = time;
        this.repeats = repeats;
        this.since = since;
    }

    Client client() {
        return client;
    }

    Check check() {
        return check;
    }

    int correlationId() {
        return correlationId;
    }

    long time() {
        return time;
    }

    /** 0 for a first occurrence. */
    long repeats() {
        return repeats;
    }

    long since() {
        return since;
    }

    long checks() {
        return Math.max(1, repeats);
    }

    long bytes() {
        return client.bytes() + check.bytes();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Event && fields().equals(((Event) other).fields());
    }

    @Override
    public int hashCode() {
        return fields().hashCode();
    }

    private List<Object> fields() {
        return List.of(client, check, correlationId, time, repeats, since);
    }
}
