package io.kafkalineage.audit;

import java.util.function.Consumer;

/** Where events go. Only the publisher's thread calls it, so it may wait. */
interface Sink {
    /** Returns once events can be sent, which is at once while all is well. Throws if they cannot. */
    void prepare() throws Exception;

    /** Events with one key keep their order. If this one is lost, {@code onLoss} is called once, on any thread. */
    void send(String key, String event, Consumer<Exception> onLoss);

    void close();
}
