package io.kafkalineage.flink;

/** Holds the id of the record that a thread is handing from one operator, or the network, to the next. */
final class Carrier {
    static final long NO_ID = 0;

    private static final ThreadLocal<Carrier> OF_THREAD = ThreadLocal.withInitial(Carrier::new);

    long id;

    static Carrier ofThread() {
        return OF_THREAD.get();
    }
}
