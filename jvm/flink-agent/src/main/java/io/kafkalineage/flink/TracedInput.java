package io.kafkalineage.flink;

import io.kafkalineage.flink.Coverage.Method;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.function.ThrowingConsumer;

/** Stands before one input of an operator, and marks where each call begins and ends. */
final class TracedInput implements ThrowingConsumer<StreamRecord<Object>, Exception> {
    final Recorder recorder;

    Values values;
    /** The traced input that an async operator is about to queue. */
    Request request;

    private final ThrowingConsumer<StreamRecord<Object>, Exception> processor;
    private final Operator operator;
    private final Carrier ofTask = Carrier.ofThread();
    /** Whether hooks inside the operator may ask for this input. */
    private final boolean isAskedFor;
    private final int index;
    private final Json sinkEvent;
    private final Json dropEvent;
    private Checksum checksum;
    private Object sinking;

    TracedInput(ThrowingConsumer<StreamRecord<Object>, Exception> processor, Recorder recorder) {
        this.processor = processor;
        this.recorder = recorder;
        operator = recorder.operator;
        // Flink asks for the processors of an operator's inputs in order.
        index = recorder.inputsBound++;
        isAskedFor = !recorder.traced || operator.isSink || operator.method == Method.ASYNC || operator.isSqlWindow
                || operator.type.equals("local_window");
        sinkEvent = recorder.prefix("sink");
        // A window keeps every input that is not late.
        String reason = operator.isWindow ? "late" : operator.type.equals("filter") ? "filtered" : "no_output";
        dropEvent = recorder.prefix("drop").field("reason").string(reason);
        recorder.guard(() -> {
            TypeSerializer<?> type = operator.inputType(index);
            if (operator.isSharedSink() && Values.areRows(type)) {
                ColumnNames.give(type, null);
            }
            values = new Values(recorder.task.settings, type);
            boolean mayStoreInput = operator.isKeyed() && operator.type.endsWith("process") && recorder.rows == null;
            checksum = mayStoreInput && type != null ? new Checksum(type) : null;
        });
    }

    @Override
    public void accept(StreamRecord<Object> record) throws Exception {
        Carrier carrier = ofTask.current();
        long id = carrier.id;
        TracedInput outer = carrier.input;
        Object value = record.getValue();
        boolean follows = id != Carrier.NO_ID && recorder.traced;
        if (isAskedFor) {
            carrier.input = this;
        }
        recorder.inCall = true;
        try {
            if (follows) {
                recorder.guard(() -> begin(id, record, value));
            }
            processor.accept(record);
            if (follows) {
                recorder.guard(() -> end(value));
            } else if (recorder.recording || recorder.rows != null) {
                // An input that is not traced can still fire a window that holds some that are.
                recorder.guard(recorder::abandon);
            }
        } catch (Exception failure) {
            recorder.guard(() -> recordFailure(id, record, value, failure));
            throw failure;
        } finally {
            recorder.inCall = false;
            // The same record may go on to another operator.
            carrier.id = id;
            if (isAskedFor) {
                carrier.input = outer;
            }
        }
    }

    static long timeOf(StreamRecord<?> record) {
        return record.hasTimestamp() ? record.getTimestamp() : Recorder.NO_TIME;
    }

    /** A Kafka sink is about to send. One that buffers may send earlier inputs now, whose events are written. */
    Object sending(Object message, Object callback, Object element, Class<?> callbackType) {
        String topic = recorder.operator.topics.note(message);
        if (!recorder.recording || element != sinking || recorder.delivery != null) {
            return callback;
        }
        Delivery delivery = new Delivery(recorder.task.lines, topic, callback);
        Object standIn = delivery.asCallback(callbackType);
        recorder.delivery = delivery;
        return standIn;
    }

    private void begin(long id, StreamRecord<Object> record, Object value) throws Exception {
        if (operator.method == Method.ASYNC) {
            request = new Request(id, timeOf(record), value);
            return;
        }
        recorder.begin(id, timeOf(record));
        if (checksum != null) {
            recorder.noteInput(value, checksum);
        }
        if (recorder.rows != null) {
            recorder.rows.arrive(value, index, values);
        }
        if (operator.isSink) {
            sinking = value;
            event(sinkEvent, value);
        }
        recorder.startClock();
    }

    private void end(Object value) {
        if (operator.method == Method.ASYNC) {
            request = null;
            return;
        }
        recorder.stopClock();
        sinking = null;
        if (!recorder.hasEvent()) {
            event(dropEvent, value);
        }
        recorder.end();
    }

    /** The job is about to fail, so write the input at fault, sampled or not. */
    private void recordFailure(long id, StreamRecord<Object> record, Object value, Exception failure) {
        boolean stopping = failure instanceof CancelTaskException || failure instanceof InterruptedException;
        if (recorder.delivery != null) {
            recorder.delivery.giveUp();
        }
        if (!recorder.failedDownstream && !stopping) {
            if (!recorder.recording) {
                recorder.begin(id, timeOf(record));
                if (id == Carrier.NO_ID) {
                    recorder.reads.gap();
                }
            }
            String name = failure.getClass().getSimpleName();
            event(recorder.prefix("drop").field("reason").string("error").field("error").string(name), value);
        }
        recorder.failedDownstream = false;
        recorder.abandon();
    }

    private void event(Json prefix, Object value) {
        recorder.open(prefix);
        recorder.value(values, value);
        recorder.parents();
    }

    /** A traced input in an async operator's queue. Giving out its results is its call. */
    final class Request {
        private final long id;
        private final long time;
        /** As it was on arrival: Flink may reuse the object. */
        private final Json value = new Json();
        private final boolean cut;

        Request(long id, long time, Object input) {
            this.id = id;
            this.time = time;
            cut = values.write(input, value);
        }

        void begin() {
            recorder.guard(() -> recorder.begin(id, time));
        }

        void end() {
            recorder.guard(() -> {
                if (!recorder.hasEvent()) {
                    recorder.open(dropEvent);
                    recorder.event().field("value").append(value).raw(cut ? ",\"cut\":true" : "");
                    recorder.parents();
                }
                recorder.abandon();
            });
        }
    }
}
