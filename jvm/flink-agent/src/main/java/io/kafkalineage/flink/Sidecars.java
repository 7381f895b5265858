package io.kafkalineage.flink;

import java.util.Set;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.api.common.typeutils.base.array.LongPrimitiveArraySerializer;
import org.apache.flink.api.java.typeutils.runtime.TupleSerializer;

/** Decides which of an operator's states are traced, and makes their sidecars. */
final class Sidecars {
    /** The number is the format of the marks. Another format would take other names, and see these as a gap. */
    static final String NAME_START = "flink-trace.1.";

    private static final Set<String> SESSION_INDEXES = Set.of("merging-window-set", "session-window-mapping");

    private Sidecars() {}

    static Object wrap(Object state, Recorder recorder, TypeSerializer<Object> namespaces, StateDescriptor<?, ?> user)
            throws Exception {
        if (user.getName().startsWith(NAME_START) || recorder.operator.isWindow && isBookkeeping(user)) {
            return state;
        }
        String name = NAME_START + "state." + user.getName();
        TypeSerializer<long[]> marks = LongPrimitiveArraySerializer.INSTANCE;
        TypeSerializer<?> valueType = user.getSerializer();
        StateDescriptor<?, ?> descriptor = new ValueStateDescriptor<>(name, marks);
        if (user instanceof ListStateDescriptor<?> list) {
            descriptor = new ListStateDescriptor<>(name, marks);
            valueType = list.getElementSerializer();
        } else if (user instanceof MapStateDescriptor<?, ?> map) {
            descriptor = new MapStateDescriptor<>(name, map.getKeySerializer(), marks);
            valueType = map.getValueSerializer();
        }
        if (recorder.rows != null && !holdsRows(valueType)) {
            return state;
        }
        if (user.getTtlConfig().isEnabled()) {
            descriptor.enableTimeToLive(user.getTtlConfig());
        }
        Object sidecar = recorder.operator.backend().getOrCreateKeyedState(namespaces, descriptor);
        var parts = new TracedState.Parts(state, sidecar, recorder, user.getName(), valueType);
        return switch (user.getType()) {
            case VALUE -> new SingleState.Value(parts);
            case REDUCING, AGGREGATING -> new SingleState.Folded(parts);
            case LIST -> new TracedListState(parts);
            case MAP -> new TracedMapState(parts, ((MapStateDescriptor<?, ?>) user).getKeySerializer());
            default -> state;
        };
    }

    /** A trigger's counters and the index of sessions say when a window fires, not what is in it. */
    private static boolean isBookkeeping(StateDescriptor<?, ?> descriptor) {
        return SESSION_INDEXES.contains(descriptor.getName()) || StackWalker.getInstance().walk(frames ->
                frames.anyMatch(frame -> frame.getClassName().matches(".*\\.WindowOperator\\$(Trigger)?Context")));
    }

    private static boolean holdsRows(TypeSerializer<?> type) {
        if (type instanceof ListSerializer<?> list) {
            return holdsRows(list.getElementSerializer());
        }
        return type instanceof TupleSerializer<?> tuple
                ? holdsRows(tuple.getFieldSerializers()[0])
                : Values.areRows(type);
    }
}
