package io.kafkalineage.flink;

import io.kafkalineage.flink.Coverage.Method;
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
    private static final String[] JOINED_ROWS = {"row1", "row2"};

    Recorder recorder;
    /** Set while a Kafka source gives out what it made of one message. */
    KafkaEmitter reader;

    private final WatermarkGaugeExposingOutput<StreamRecord<Object>> output;
    private final Carrier ofTask = Carrier.ofThread();
    private final Task task;
    private final StreamConfig config;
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
    void bind(Object flinkOperator, Object factory) {
        Recorder made = task.add(flinkOperator, config);
        operator = made.operator;
        prefix = made.prefix(operator.isSource ? "source" : "record");
        recorder = made;
        try {
            var type = operator.outputType();
            if (operator.isSource) {
                task.sources.add(this);
                ColumnNames.takeFromSource(type, factory);
            }
            values = new Values(task.settings, type);
            sampler = new Sampler(task.settings, values, operator.isSource, text -> operator.warn(text, null));
            if (operator.isSource || operator.isSink) {
                operator.topics.declare(factory);
            }
        } catch (RuntimeException | LinkageError failure) {
            recorder.giveUp(failure);
        }
    }

    @Override
    public void collect(StreamRecord<Object> record) {
        boolean timed = label(record, null);
        try {
            output.collect(record);
        } catch (RuntimeException failure) {
            noteFailure();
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
            noteFailure();
            throw failure;
        }
        if (timed) {
            recorder.startClock();
        }
    }

    private void noteFailure() {
        if (recorder != null) {
            recorder.failedDownstream = true;
        }
    }

    /** Puts the record's id in the carrier. Returns whether that stopped the clock of a call. */
    private boolean label(StreamRecord<?> record, OutputTag<?> tag) {
        Carrier carrier = ofTask.current();
        boolean inputIsTraced = carrier.id != Carrier.NO_ID;
        carrier.labelled = true;
        carrier.id = Carrier.NO_ID;
        if (recorder == null || operator.isSink || operator.method == Method.HIDDEN) {
            return false;
        }
        try {
            if (recorder.recording || recorder.inTimer && recorder.rows != null) {
                recorder.stopClock();
                carrier.id = recorder.rows == null ? event(record, tag) : heldRow(record);
                return true;
            }
            if (startsTrace(record.getValue(), inputIsTraced)) {
                carrier.id = eventWithNoParents(record, tag);
            }
        } catch (Exception | LinkageError | StackOverflowError | AssertionError failure) {
            recorder.giveUp(failure);
            carrier.id = gapWithNoValue(record, tag);
        }
        return false;
    }

    private boolean startsTrace(Object value, boolean inputIsTraced) {
        if (operator.isSource) {
            if (reader != null) {
                reader.gaveOut = true;
            }
            return sampler == null ? recorder.tracesEverything : sampler.chooses(value);
        }
        if (recorder.traced && recorder.inCall && operator.method != Method.ASYNC) {
            return false;
        }
        if (recorder.tracesEverything || !recorder.traced && recorder.inCall && inputIsTraced) {
            return true;
        }
        // What an untraced operator gives out later, as a window does, may come of traced records: sample it afresh.
        return sampler != null
                && (recorder.traced || recorder.inCall ? sampler.choosesByKey(value) : sampler.chooses(value));
    }

    private long heldRow(StreamRecord<?> record) throws Exception {
        long id = Carrier.NO_ID;
        if (recorder.rows.explain(record.getValue()) || recorder.tracesEverything) {
            recorder.recording = true;
            id = event(record, null);
        }
        recorder.reads.restart(recorder.cause);
        return id;
    }

    private long eventWithNoParents(StreamRecord<?> record, OutputTag<?> tag) {
        recorder.begin(Carrier.NO_ID, Recorder.NO_TIME);
        if (recorder.traced && operator.method == Method.ASYNC) {
            // A checkpoint saves the queue without its ids.
            recorder.reads.gap();
        } else if (!operator.isSource) {
            recorder.reads.gap("unsupported");
        }
        long id = event(record, tag);
        recorder.abandon();
        return id;
    }

    /** What failed may be the reading of records, so from now on this operator's are neither written nor sampled. */
    private long gapWithNoValue(StreamRecord<?> record, OutputTag<?> tag) {
        values = null;
        sampler = null;
        reader = null;
        return eventWithNoParents(record, tag);
    }

    private long event(StreamRecord<?> record, OutputTag<?> tag) {
        recorder.eventTime = TracedInput.timeOf(record);
        long id = recorder.open(prefix);
        if (tag != null) {
            recorder.event().field("side_output").string(tag.getId());
        }
        if (reader != null) {
            reader.writePosition(recorder.event());
        }
        recorder.value(values, record.getValue());
        long reached = recorder.reads.loopElement;
        if (operator.method == Method.SQL_JOIN) {
            findJoinedRow(record.getValue());
        }
        recorder.parents();
        recorder.reads.loopElement = reached;
        return id;
    }

    /** Flink 1.20 gathers all matches before it gives out the first, so the loop no longer says which one this is. */
    private void findJoinedRow(Object result) {
        for (String side : JOINED_ROWS) {
            long[] mark = recorder.elements.get(Fields.read(result, side));
            if (mark != null) {
                recorder.reads.loopElement = mark[0];
            }
        }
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
