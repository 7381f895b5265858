package io.kafkalineage.flink;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/** A sink event that waits for the broker's answer, which has the offset. That comes on the producer's thread. */
final class Delivery implements InvocationHandler {
    private final TraceWriter.Lines lines;
    private final Object callback;
    private final Json position = new Json();
    private Json event;
    private boolean answered;

    Delivery(TraceWriter.Lines lines, String topic, Object callback) {
        this.lines = lines;
        this.callback = callback;
        position.field("topic").string(topic);
    }

    Object asCallback(Class<?> type) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this);
    }

    /** Takes the unfinished line of the event, when its call ends. */
    synchronized void describe(Json line) {
        event = new Json(line.length() + 128).append(line);
        writeIfWhole();
    }

    /** The send has thrown, so no answer will come. */
    synchronized void giveUp() {
        answered = true;
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (method.getName().equals("onCompletion")) {
            try {
                answer(arguments[0], arguments[1]);
            } catch (RuntimeException | LinkageError failure) {
                Task.LOG.warn("A sink's event is lost, and the job goes on", failure);
            }
        }
        try {
            return callback == null ? null : method.invoke(callback, arguments);
        } catch (InvocationTargetException flinks) {
            throw flinks.getCause();
        }
    }

    private synchronized void answer(Object metadata, Object failure) {
        if (answered) {
            return;
        }
        if (failure != null) {
            position.field("error").string(failure.getClass().getSimpleName());
        } else if (Fields.read(metadata, "topicPartition", "partition") instanceof Integer partition) {
            position.field("partition").number(partition);
            // With acks=0 the broker does not answer.
            if (Fields.read(metadata, "offset") instanceof Long offset && offset >= 0) {
                position.field("offset").number(offset);
            }
        }
        answered = true;
        writeIfWhole();
    }

    private void writeIfWhole() {
        if (answered && event != null) {
            lines.add(event.append(position).raw('}').raw('\n'));
        }
    }
}
