package io.kafkalineage.flink;

import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.array.LongPrimitiveArraySerializer;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;

/**
 * The user's state, untouched, and beside it a sidecar of marks with the same keys, windows and time to live.
 *
 * <p>A mark is a pair: the id of the event that wrote an entry, and the entry's checksum. The checksum exposes any
 * change that was not recorded, by a record that was not sampled, an untraced run, or code that skipped the update.
 */
abstract class TracedState<
                S extends InternalKvState<Object, Object, V>, M extends InternalKvState<Object, Object, ?>, V>
        implements InternalKvState<Object, Object, V> {
    /** The number is the format of the marks. Another format would take other names, and see these as a gap. */
    static final String SIDECAR_PREFIX = "flink-trace.1.";

    private static final String WINDOW_CONTENTS = "window-contents";

    protected final S state;
    protected final M sidecar;
    protected final Recorder recorder;
    protected final Checksum checksum;
    protected final Json set;
    protected final Json add;
    protected final Json remove;
    protected final Json clear;

    private final Values values;
    private final boolean isWindowContents;
    /** A value as it was when read: users change the object in place before they store it again. */
    private final Json snapshot = new Json();
    private boolean snapshotIsCut;
    private long snapshotCall;

    record Parts(Object state, Object sidecar, Recorder recorder, String name, TypeSerializer<?> valueType) {}

    @SuppressWarnings("unchecked")
    TracedState(Parts parts) {
        state = (S) parts.state();
        sidecar = (M) parts.sidecar();
        recorder = parts.recorder();
        checksum = new Checksum(parts.valueType());
        values = new Values(recorder.task.settings, parts.valueType());
        isWindowContents = recorder.operator.isWindow && parts.name().equals(WINDOW_CONTENTS);
        Json prefix = recorder.prefix("state").field("state").string(parts.name()).field("action");
        set = new Json().append(prefix).string("set");
        add = new Json().append(prefix).string("add");
        remove = new Json().append(prefix).string("remove");
        clear = new Json().append(prefix).string("clear");
    }

    static Object wrap(Object state, Recorder recorder, TypeSerializer<Object> namespaces, StateDescriptor<?, ?> user)
            throws Exception {
        if (user.getName().startsWith(SIDECAR_PREFIX) || recorder.operator.isWindow && isBookkeeping(user)) {
            return state;
        }
        String name = SIDECAR_PREFIX + "state." + user.getName();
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
        if (user.getTtlConfig().isEnabled()) {
            descriptor.enableTimeToLive(user.getTtlConfig());
        }
        Object sidecar = recorder.operator.backend().getOrCreateKeyedState(namespaces, descriptor);
        Parts parts = new Parts(state, sidecar, recorder, user.getName(), valueType);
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
        return descriptor.getName().equals("merging-window-set") || StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith(".WindowOperator$Context")));
    }

    @Override
    public void setCurrentNamespace(Object namespace) {
        state.setCurrentNamespace(namespace);
        sidecar.setCurrentNamespace(namespace);
        snapshotCall = 0;
        if (isWindowContents && recorder.recording && !recorder.inTimer) {
            // One input can go to several windows, which owe nothing to each other.
            recorder.reads.restart(recorder.cause);
            recorder.window = namespace instanceof TimeWindow window ? window : null;
            if (recorder.cause == Carrier.NO_ID) {
                recorder.abandon();
            }
        }
    }

    /** Whether a window is being read by a call that is recorded only if some of the contents were. */
    protected boolean mayStartRecording() {
        return isWindowContents && !recorder.recording && recorder.inCall;
    }

    protected void startRecording() {
        if (recorder.inTimer) {
            recorder.recording = true;
        } else {
            recorder.begin(Carrier.NO_ID, Recorder.NO_TIME);
        }
    }

    /** Notes that the call has read a value with these marks, of which merged sessions have several. */
    protected long read(long[] marks, Object value) {
        if (marks == null || marks[marks.length - 1] != checksum.of(value)) {
            recorder.reads.gap();
        }
        return marks == null ? Carrier.NO_ID : readUnchecked(marks);
    }

    protected long readUnchecked(long[] marks) {
        for (int i = 0; i < marks.length; i += 2) {
            recorder.reads.add(marks[i]);
        }
        return marks[0];
    }

    protected void takeSnapshot(Object value) {
        snapshot.clear();
        snapshotIsCut = value != null && values.write(value, snapshot);
        snapshotCall = recorder.call;
    }

    protected boolean hasSnapshot() {
        return snapshotCall == recorder.call;
    }

    protected void dropSnapshot() {
        snapshotCall = 0;
    }

    /** Starts the event for a new version, with the snapshot as its {@code before}, and returns its mark. */
    protected long[] openVersion(Json action, Object value) {
        long id = recorder.open(action);
        if (hasSnapshot() && !snapshot.isEmpty()) {
            recorder.before(snapshot, snapshotIsCut);
        }
        dropSnapshot();
        recorder.value(values, value);
        return new long[] {id, checksum.of(value)};
    }

    /** Storing the input itself owes nothing to what was read before, which keeps a key's history out of it. */
    protected long[] store(Json action, Object value) {
        long[] mark = openVersion(action, value);
        if (value != null && (recorder.operator.isSqlJoin || recorder.isInput(value))) {
            recorder.reads.writeOnly(recorder.event(), recorder.cause, Carrier.NO_ID);
        } else {
            recorder.parents();
        }
        return mark;
    }

    @Override
    public TypeSerializer<Object> getKeySerializer() {
        return state.getKeySerializer();
    }

    @Override
    public TypeSerializer<Object> getNamespaceSerializer() {
        return state.getNamespaceSerializer();
    }

    @Override
    public TypeSerializer<V> getValueSerializer() {
        return state.getValueSerializer();
    }

    @Override
    public byte[] getSerializedValue(byte[] key, TypeSerializer<Object> keys, TypeSerializer<Object> namespaces,
            TypeSerializer<V> valueType) throws Exception {
        return state.getSerializedValue(key, keys, namespaces, valueType);
    }

    @Override
    public StateIncrementalVisitor<Object, Object, V> getStateIncrementalVisitor(int records) {
        return state.getStateIncrementalVisitor(records);
    }
}
