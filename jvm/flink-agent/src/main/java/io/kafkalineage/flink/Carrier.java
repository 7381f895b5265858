package io.kafkalineage.flink;

/** Holds the id of the record that a thread is handing from one operator, or the network, to the next. */
final class Carrier {
    static final long NO_ID = 0;

    private static final ThreadLocal<Carrier> OF_THREAD = ThreadLocal.withInitial(Carrier::new);

    long id;
    /** False in a task that is not traced, where the id is that of the last input and must not be passed on. */
    boolean labelled;
    /** The input that the thread is in, if hooks inside its operator may ask. */
    TracedInput input;

    private final Thread thread = Thread.currentThread();

    static Carrier ofThread() {
        return OF_THREAD.get();
    }

    /** Quicker than {@link #ofThread}. A task has one thread, but an old-style source has a second. */
    Carrier current() {
        return thread == Thread.currentThread() ? this : ofThread();
    }
}
