package io.kafkalineage.flink;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Iterator;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.plugable.SerializationDelegate;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.streaming.runtime.tasks.WatermarkGaugeExposingOutput;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * What Flink's rewritten classes call. A hook that is given an object returns it, or a traced stand-in.
 * None of them throws an error of the agent's own.
 */
@SuppressWarnings("unchecked")
public final class Hooks {
    /** Precedes a traced record's id on the wire. Flink's own tags are 0 to 7; other records travel unchanged. */
    private static final byte ID_TAG = 0x7A;

    private Hooks() {}

    public static Object output(Object output, Object streamTask, Object config) {
        return orElse(output, () -> {
            Task task = Task.start((StreamTask<?, ?>) streamTask);
            return task == null
                    ? output
                    : new TracedOutput((WatermarkGaugeExposingOutput<StreamRecord<Object>>) output, task,
                            (StreamConfig) config);
        });
    }

    public static Object operator(Object created, Object factory, Object output) {
        return orElse(created, () -> {
            if (output instanceof TracedOutput traced) {
                traced.bind(((Tuple2<?, ?>) created).f0, factory);
            }
            return created;
        });
    }

    public static Object input(Object processor, Object operator) {
        Recorder recorder = Task.recorderOf(operator);
        return recorder == null ? processor : orElse(processor,
                () -> new TracedInput((ThrowingConsumer<StreamRecord<Object>, Exception>) processor, recorder));
    }

    public static Object timerTarget(Object target, Object operator, Object serviceName) {
        Recorder recorder = Task.recorderOf(operator);
        return recorder == null ? target : recorder.guard(target, () -> recorder.operator.backend() == null
                ? target
                : new TracedTimers((Triggerable<Object, Object>) target, recorder, (String) serviceName));
    }

    public static Object timerService(Object service, Object target) {
        return target instanceof TracedTimers timers ? timers.around((InternalTimerService<Object>) service) : service;
    }

    public static Object state(Object state, Object backend, Object namespaces, Object descriptor) {
        Recorder recorder = Task.recorderUsing((KeyedStateBackend<?>) backend);
        return recorder == null ? state : recorder.guard(state, () -> Sidecars.wrap(
                state, recorder, (TypeSerializer<Object>) namespaces, (StateDescriptor<?, ?>) descriptor));
    }

    public static void barrier(long checkpoint) {
        Task task = Task.ofThread();
        if (task != null) {
            task.checkpoint = checkpoint;
        }
    }

    public static void writeId(Object delegate, DataOutput target) throws IOException {
        Carrier carrier = Carrier.ofThread();
        if (carrier.id != Carrier.NO_ID && carrier.labelled
                && ((SerializationDelegate<?>) delegate).getInstance() instanceof StreamRecord) {
            target.writeByte(ID_TAG);
            target.writeLong(carrier.id);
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

    public static Object queued() {
        TracedInput input = Carrier.ofThread().input;
        return input == null ? null : input.request;
    }

    public static void answering(Object request) {
        if (request != null) {
            ((TracedInput.Request) request).begin();
        }
    }

    public static void answered(Object request) {
        if (request != null) {
            ((TracedInput.Request) request).end();
        }
    }

    public static Object buffered(Object known, Object key, long slice, Object row) {
        WindowBuffer buffer = (WindowBuffer) known;
        if (buffer == null) {
            TracedInput input = Carrier.ofThread().input;
            buffer = input == null ? null : input.recorder.guard(null, () -> new WindowBuffer(input));
        }
        if (buffer != null) {
            buffer.add(key, slice, row);
        }
        return buffer;
    }

    public static Object combining(Object windowKey, Object rows, Object buffer) {
        return buffer == null ? rows : ((WindowBuffer) buffer).beginCombining(windowKey, (Iterator<Object>) rows);
    }

    public static void combined(Object buffer) {
        if (buffer != null) {
            ((WindowBuffer) buffer).endCombining();
        }
    }

    public static Object emitter(Object emitter) {
        Task task = Task.ofThread();
        return task == null ? emitter : orElse(emitter, () -> KafkaEmitter.wrap(emitter, task.onlySource()));
    }

    public static Object sending(Object message, Object callback, Object element, Class<?> callbackType) {
        TracedInput input = Carrier.ofThread().input;
        return input == null || !input.recorder.operator.isSink ? callback : input.recorder.guard(
                callback, () -> input.sending(message, callback, element, callbackType));
    }

    public static void nameColumns(Object type, Object serializer) {
        orElse(null, () -> ColumnNames.give(serializer, ColumnNames.ofType(type)));
    }

    public static Object copyColumnNames(Object copy, Object original) {
        return orElse(copy, () -> ColumnNames.give(copy, ColumnNames.of(original)));
    }

    public static Object check(Object graph) {
        Check.reportAndExit((StreamGraph) graph);
        return graph;
    }

    private static Object orElse(Object untraced, Callable<Object> hook) {
        try {
            return hook.call();
        } catch (Exception | LinkageError | StackOverflowError failure) {
            Task.LOG.warn("The agent failed, and the job goes on with a part of it untraced", failure);
            return untraced;
        }
    }
}
