package io.kafkalineage.audit;

/**
 * A check as first seen, or its repeats from {@code since} to {@code time}, which lie in one minute.
 *
 * @param repeats 0 for a first occurrence
 */
record Event(Client client, Check check, int correlationId, long time, long repeats, long since) {
    long checks() {
        return Math.max(1, repeats);
    }

    long bytes() {
        return client.bytes() + check.bytes();
    }
}
