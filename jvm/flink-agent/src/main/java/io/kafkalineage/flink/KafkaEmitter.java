package io.kafkalineage.flink;

import java.io.IOException;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.connector.base.source.reader.RecordEmitter;

/** Stands before a Kafka source's deserializer, and tells the source's events which message they came from. */
final class KafkaEmitter implements RecordEmitter<Object, Object, Object> {
    private static final String FLINKS = "org.apache.flink.connector.kafka.source.reader.KafkaRecordEmitter";

    /** Whether the current message has become a record. */
    boolean gaveOut;

    private final RecordEmitter<Object, Object, Object> emitter;
    private final TracedOutput source;
    private final Recorder recorder;
    private final Values bytes;
    private final Sampler skipped;
    private Object message;

    private KafkaEmitter(RecordEmitter<Object, Object, Object> emitter, TracedOutput source) {
        this.emitter = emitter;
        this.source = source;
        recorder = source.recorder;
        bytes = new Values(recorder.task.settings, null);
        skipped = new Sampler(recorder.task.settings, bytes, false, complaint -> {});
    }

    @SuppressWarnings("unchecked")
    static Object wrap(Object emitter, TracedOutput source) throws IOException {
        if (source == null || !emitter.getClass().getName().equals(FLINKS)) {
            return emitter;
        }
        Needs.requireComplete("KafkaEmitter");
        return new KafkaEmitter((RecordEmitter<Object, Object, Object>) emitter, source);
    }

    @Override
    public void emitRecord(Object next, SourceOutput<Object> output, Object split) throws Exception {
        message = next;
        gaveOut = false;
        recorder.guard(() -> {
            recorder.operator.topics.note(next);
            source.reader = this;
        });
        try {
            emitter.emitRecord(next, output, split);
            if (!gaveOut) {
                recorder.guard(() -> drop(null));
            }
        } catch (Exception failure) {
            if (!gaveOut) {
                recorder.guard(() -> drop(failure.getCause() != null ? failure.getCause() : failure));
            }
            throw failure;
        } finally {
            source.reader = null;
            message = null;
        }
    }

    void writePosition(Json event) {
        event.field("topic").string((String) Fields.read(message, "topic"))
                .field("partition").number((Integer) Fields.read(message, "partition"))
                .field("offset").number((Long) Fields.read(message, "offset"));
    }

    /** A message that could not be read has no fields that a mask could find, so with one it is not written. */
    private void drop(Throwable failure) {
        Object value = Fields.read(message, "value");
        if (failure == null && !skipped.chooses(value)) {
            return;
        }
        Json prefix = recorder.prefix("drop").field("reason").string(failure == null ? "no_output" : "error");
        if (failure != null) {
            prefix.field("error").string(failure.getClass().getSimpleName());
        }
        recorder.begin(Carrier.NO_ID, Recorder.NO_TIME);
        recorder.open(prefix);
        writePosition(recorder.event());
        recorder.value(bytes, recorder.task.settings.mask.isEmpty() ? value : Mask.HIDDEN);
        recorder.abandon();
    }
}
