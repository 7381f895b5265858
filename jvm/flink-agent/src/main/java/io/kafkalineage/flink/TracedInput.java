package io.kafkalineage.flink;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.function.ThrowingConsumer;

/** Stands before one input of an operator, and marks where each call begins and ends. */
final class TracedInput implements ThrowingConsumer<StreamRecord<Object>, Exception> {
    private final ThrowingConsumer<StreamRecord<Object>, Exception> processor;
    private final Recorder recorder;
    private final Operator operator;
    private final Values values;
    private final Checksum checksum;
    private final Json sinkEvent;
    private final Json dropEvent;

    TracedInput(ThrowingConsumer<StreamRecord<Object>, Exception> processor, Recorder recorder) {
        this.processor = processor;
        this.recorder = recorder;
        operator = recorder.operator;
        // Flink asks for the processors of an operator's inputs in order.
        TypeSerializer<?> type = operator.inputType(recorder.inputsBound++);
        values = new Values(recorder.task.settings, type);
        checksum = operator.isKeyed() && operator.type.endsWith("process") && type != null ? new Checksum(type) : null;
        sinkEvent = recorder.prefix("sink");
        // A window keeps every input that is not late.
        String reason = operator.isWindow ? "late" : operator.type.equals("filter") ? "filtered" : "no_output";
        dropEvent = recorder.prefix("drop").field("reason").string(reason);
    }

    @Override
    public void accept(StreamRecord<Object> record) throws Exception {
        Carrier carrier = Carrier.ofThread();
        long id = carrier.id;
        Object value = record.getValue();
        recorder.inCall = true;
        try {
            if (id == Carrier.NO_ID || !operator.covered()) {
                processor.accept(record);
                endIfStarted();
            } else {
                follow(id, record, value);
            }
        } catch (Exception failure) {
            recordFailure(id, record, value, failure);
            throw failure;
        } finally {
            recorder.inCall = false;
            // The same record may go on to another operator.
            carrier.id = id;
        }
    }

    static long timeOf(StreamRecord<?> record) {
        return record.hasTimestamp() ? record.getTimestamp() : Recorder.NO_TIME;
    }

    private void follow(long id, StreamRecord<Object> record, Object value) throws Exception {
        recorder.begin(id, timeOf(record));
        if (checksum != null) {
            recorder.noteInput(value, checksum);
        }
        if (operator.isSink) {
            event(sinkEvent, value);
        }
        recorder.startClock();
        processor.accept(record);
        recorder.stopClock();
        if (!recorder.hasEvent()) {
            event(dropEvent, value);
        }
        recorder.end();
    }

    /** An input that is not traced can still fire a window that holds some that are. */
    private void endIfStarted() {
        if (recorder.recording) {
            recorder.abandon();
        }
    }

    /** The job is about to fail, so write the input at fault, sampled or not. */
    private void recordFailure(long id, StreamRecord<Object> record, Object value, Exception failure) {
        boolean stopping = failure instanceof CancelTaskException || failure instanceof InterruptedException;
        if (!recorder.failedDownstream && !stopping && operator.covered()) {
            if (!recorder.recording) {
                recorder.begin(id, timeOf(record));
                recorder.reads.gap();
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
}
