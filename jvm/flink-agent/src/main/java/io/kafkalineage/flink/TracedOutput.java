package io.kafkalineage.flink;

import org.apache.flink.metrics.Gauge;
import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.WatermarkGaugeExposingOutput;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.OutputTag;

/** Stands after an operator, and gives an id to each traced record that leaves it. */
final class TracedOutput implements WatermarkGaugeExposingOutput<StreamRecord<Object>> {
    private final WatermarkGaugeExposingOutput<StreamRecord<Object>> output;
    private final Task task;
    private final StreamConfig config;
    private Recorder recorder;
    private Operator operator;
    private Sampler sampler;
    private Values values;
    private Json prefix;

    TracedOutput(WatermarkGaugeExposingOutput<StreamRecord<Object>> output, Task task, StreamConfig config) {
        this.output = output;
        this.task = task;
        this.config = config;
    }

    /** Flink makes an operator's output first, and then the operator. */
    void bind(Object flinkOperator) {
        recorder = task.add(flinkOperator, config);
        operator = recorder.operator;
        values = new Values(task.settings, operator.outputType());
        sampler = new Sampler(task.settings, values);
        prefix = recorder.prefix(operator.isSource ? "source" : "record");
    }

    @Override
    public void collect(StreamRecord<Object> record) {
        boolean timed = label(record, null);
        try {
            output.collect(record);
        } catch (RuntimeException failure) {
            recorder.failedDownstream = true;
            throw failure;
        }
        if (timed) {
            recorder.startClock();
        }
    }

    @Override
    public <X> void collect(OutputTag<X> tag, StreamRecord<X> record) {
        boolean timed = label(record, tag);
        try {
            output.collect(tag, record);
        } catch (RuntimeException failure) {
            recorder.failedDownstream = true;
            throw failure;
        }
        if (timed) {
            recorder.startClock();
        }
    }

    /** Puts the record's id in the carrier. Returns whether that stopped the clock of a call. */
    private boolean label(StreamRecord<?> record, OutputTag<?> tag) {
        Carrier carrier = Carrier.ofThread();
        if (recorder.recording && !operator.isSink) {
            recorder.stopClock();
            carrier.id = event(record, tag);
            return true;
        }
        carrier.id = startsTrace(record, carrier) ? eventWithNoParents(record, tag) : Carrier.NO_ID;
        return false;
    }

    private boolean startsTrace(StreamRecord<?> record, Carrier carrier) {
        if (operator.isSource) {
            return sampler.chooses(record.getValue());
        }
        if (recorder.inCall && operator.covered() || operator.isSink || operator.isHidden) {
            return false;
        }
        return recorder.tracesEverything || recorder.inCall && carrier.id != Carrier.NO_ID;
    }

    private long eventWithNoParents(StreamRecord<?> record, OutputTag<?> tag) {
        recorder.begin(Carrier.NO_ID, Recorder.NO_TIME);
        if (!operator.isSource) {
            recorder.reads.gap("unsupported");
        }
        long id = event(record, tag);
        recorder.abandon();
        return id;
    }

    private long event(StreamRecord<?> record, OutputTag<?> tag) {
        recorder.eventTime(TracedInput.timeOf(record));
        long id = recorder.open(prefix);
        if (tag != null) {
            recorder.event().field("side_output").string(tag.getId());
        }
        recorder.value(values, record.getValue());
        recorder.parents();
        return id;
    }

    @Override
    public void emitWatermark(Watermark mark) {
        output.emitWatermark(mark);
    }

    @Override
    public void emitWatermark(WatermarkEvent watermark) {
        output.emitWatermark(watermark);
    }

    @Override
    public void emitWatermarkStatus(WatermarkStatus status) {
        output.emitWatermarkStatus(status);
    }

    @Override
    public void emitLatencyMarker(LatencyMarker marker) {
        output.emitLatencyMarker(marker);
    }

    @Override
    public void emitRecordAttributes(RecordAttributes attributes) {
        output.emitRecordAttributes(attributes);
    }

    @Override
    public Gauge<Long> getWatermarkGauge() {
        return output.getWatermarkGauge();
    }

    @Override
    public void close() {
        output.close();
    }
}
