package io.kafkalineage.flink;

import io.kafkalineage.flink.Coverage.Method;
import java.io.IOException;
import java.util.Locale;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.internal.InternalKvState;

/**
 * The user's state, untouched, and beside it a sidecar of marks with the same keys, windows and time to live.
 *
 * <p>A mark is a pair: the id of the event that wrote an entry, and the entry's checksum. The checksum exposes any
 * change that was not recorded, by a record that was not sampled, an untraced run, or code that skipped the update.
 * {@link HeldRows} has marks of the same shape, one for each row in an entry.
 */
abstract class TracedState<
                S extends InternalKvState<Object, Object, V>, M extends InternalKvState<Object, Object, ?>, V>
        implements InternalKvState<Object, Object, V> {
    /** No checksum is negative but -1, so a mark with this one shows a gap to whoever reads the entry. */
    protected static final long NOT_WHOLE = -2;

    protected final S state;
    protected final M sidecar;
    protected final Recorder recorder;
    /** Null unless the operator gives out rows that it holds. */
    protected final HeldRows rows;
    protected final boolean isWindowContents;
    protected final Checksum checksum;
    protected final Json set;
    protected final Json add;
    protected final Json remove;
    protected final Json clear;

    private final Values values;
    private final boolean isHidden;
    /** Which input of a join this state keeps the rows of. */
    private final int side;
    /** A value as it was when read: users change the object in place before they store it again. */
    private final Json snapshot = new Json();
    private Object namespace;
    private boolean snapshotIsCut;
    private long snapshotCall;

    record Parts(Object state, Object sidecar, Recorder recorder, String name, TypeSerializer<?> valueType) {}

    @SuppressWarnings("unchecked")
    TracedState(Parts parts) {
        state = (S) parts.state();
        sidecar = (M) parts.sidecar();
        recorder = parts.recorder();
        rows = recorder.rows;
        checksum = new Checksum(parts.valueType());
        values = new Values(recorder.task.settings, parts.valueType());
        isWindowContents = recorder.operator.isWindow && parts.name().equals("window-contents");
        isHidden = Values.masksUnnamedSql(recorder.task.settings, recorder.operator, parts.valueType());
        side = recorder.operator.inputCount() > 1 && parts.name().toLowerCase(Locale.ROOT).contains("right") ? 1 : 0;
        Json prefix = recorder.prefix("state").field("state").string(parts.name()).field("action");
        set = new Json().append(prefix).string("set");
        add = new Json().append(prefix).string("add");
        remove = new Json().append(prefix).string("remove");
        clear = new Json().append(prefix).string("clear");
    }

    @Override
    public void setCurrentNamespace(Object namespace) {
        state.setCurrentNamespace(namespace);
        sidecar.setCurrentNamespace(namespace);
        this.namespace = namespace;
        snapshotCall = 0;
        if (recorder.recording && !recorder.inTimer && recorder.operator.isWindow) {
            recorder.guard(this::enterWindow);
        }
    }

    private void enterWindow() {
        if (isWindowContents) {
            // One input can go to several windows, which owe nothing to each other.
            recorder.reads.restart(recorder.cause);
            if (recorder.cause == Carrier.NO_ID) {
                recorder.abandon();
            }
        }
        if (!(namespace instanceof VoidNamespace)) {
            recorder.window = namespace;
        }
    }

    /** Whether the call's reads count. What a timer or a window gives out is traced if some of what it read was. */
    protected boolean followsReads() {
        return recorder.recording || recorder.inTimer || isWindowContents && recorder.inCall || followsRows();
    }

    /** Sessions and caches also move traced rows in calls that are not recorded. */
    protected boolean followsRows() {
        return rows != null && (recorder.recording || recorder.inTimer || recorder.operator.isWindow || rows.cached);
    }

    /** Notes that the call has read a value with these marks, of which merged sessions have several. */
    protected long read(long[] marks, Object value) {
        if (rows != null) {
            rows.learn(marks);
            return Carrier.NO_ID;
        }
        if (marks == null) {
            recorder.reads.gap();
            return Carrier.NO_ID;
        }
        long id = readUnchecked(marks);
        if (marks[marks.length - 1] != checksum.of(value)) {
            recorder.reads.gap();
        }
        return id;
    }

    protected long readUnchecked(long[] marks) {
        if (rows != null) {
            rows.learn(marks);
            return Carrier.NO_ID;
        }
        if (!recorder.recording) {
            startRecording();
        }
        for (int i = 0; i < marks.length; i += 2) {
            recorder.reads.add(marks[i]);
        }
        return marks[0];
    }

    protected void startRecording() {
        if (!recorder.inTimer) {
            recorder.begin(Carrier.NO_ID, Recorder.NO_TIME);
            recorder.window = namespace;
        }
        recorder.recording = true;
    }

    protected long[] marksOfRows(Object value, long[] old, Json action) throws IOException {
        return rows.marksOf(value, side, old, action);
    }

    protected void takeSnapshot(Object value) {
        if (recorder.recording && rows == null) {
            snapshot.clear();
            snapshotIsCut = value != null && values.write(shown(value), snapshot);
            snapshotCall = recorder.call;
        }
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
        recorder.value(values, shown(value));
        return new long[] {id, checksum.of(value)};
    }

    /** Storing the input itself owes nothing to what was read before, which keeps a key's history out of it. */
    protected long[] store(Json action, Object value) {
        long[] mark = openVersion(action, value);
        if (value != null && (recorder.operator.method == Method.SQL_JOIN || recorder.isInput(value))) {
            recorder.reads.writeOnly(recorder.event(), recorder.cause, Carrier.NO_ID);
        } else {
            recorder.parents();
        }
        return mark;
    }

    private Object shown(Object value) {
        return isHidden && value != null ? Mask.HIDDEN : value;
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
