package io.kafkalineage.flink;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.plugable.SerializationDelegate;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.streaming.runtime.tasks.WatermarkGaugeExposingOutput;
import org.apache.flink.util.function.ThrowingConsumer;

/** What Flink's rewritten classes call. A hook that is given an object returns it, or a traced stand-in. */
@SuppressWarnings("unchecked")
public final class Hooks {
    /** Precedes a traced record's id on the wire. Flink's own tags are 0 to 6; other records travel unchanged. */
    private static final byte ID_TAG = 0x7A;

    private Hooks() {}

    public static Object output(Object output, Object streamTask, Object config) {
        Task task = Task.start((StreamTask<?, ?>) streamTask);
        return task == null
                ? output
                : new TracedOutput((WatermarkGaugeExposingOutput<StreamRecord<Object>>) output, task,
                        (StreamConfig) config);
    }

    public static Object operator(Object created, Object output) {
        if (output instanceof TracedOutput traced) {
            traced.bind(((Tuple2<?, ?>) created).f0);
        }
        return created;
    }

    public static Object input(Object processor, Object operator) {
        Recorder recorder = Task.recorderOf(operator);
        return recorder == null
                ? processor
                : new TracedInput((ThrowingConsumer<StreamRecord<Object>, Exception>) processor, recorder);
    }

    public static Object timerTarget(Object target, Object operator, Object serviceName) throws Exception {
        Recorder recorder = Task.recorderOf(operator);
        return recorder == null || !recorder.operator.covered() || recorder.operator.backend() == null
                ? target
                : new TracedTimers((Triggerable<Object, Object>) target, recorder, (String) serviceName);
    }

    public static Object timerService(Object service, Object target) {
        return target instanceof TracedTimers timers ? timers.around((InternalTimerService<Object>) service) : service;
    }

    public static Object state(Object state, Object backend, Object namespaces, Object descriptor) throws Exception {
        Recorder recorder = Task.recorderUsing((KeyedStateBackend<?>) backend);
        return recorder == null
                ? state
                : TracedState.wrap(state, recorder, (TypeSerializer<Object>) namespaces,
                        (StateDescriptor<?, ?>) descriptor);
    }

    public static void writeId(Object delegate, DataOutput target) throws IOException {
        long id = Carrier.ofThread().id;
        if (id != Carrier.NO_ID && ((SerializationDelegate<?>) delegate).getInstance() instanceof StreamRecord) {
            target.writeByte(ID_TAG);
            target.writeLong(id);
        }
    }

    public static byte readTag(DataInput source) throws IOException {
        byte tag = source.readByte();
        if (tag != ID_TAG) {
            Carrier.ofThread().id = Carrier.NO_ID;
            return tag;
        }
        Carrier.ofThread().id = source.readLong();
        return source.readByte();
    }
}
