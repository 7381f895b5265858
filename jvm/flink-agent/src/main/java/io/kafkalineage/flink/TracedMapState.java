package io.kafkalineage.flink;

import io.kafkalineage.flink.Coverage.Method;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.runtime.state.internal.InternalMapState;
import org.apache.flink.util.FlinkRuntimeException;

/** Has a mark for each entry. */
final class TracedMapState extends TracedState<InternalMapState<Object, Object, Object, Object>,
        InternalMapState<Object, Object, Object, long[]>, Map<Object, Object>>
        implements InternalMapState<Object, Object, Object, Object> {

    private final Values keys;
    private Object snapshotKey;

    TracedMapState(Parts parts, TypeSerializer<?> keyType) {
        super(parts);
        keys = Values.ofEntries(recorder.task.settings, recorder.operator, keyType);
        if (rows != null) {
            rows.states.add(this::readAll);
        }
    }

    @Override
    public Object get(Object key) throws Exception {
        Object value = state.get(key);
        if (followsReads()) {
            recorder.guard(() -> noteRead(key, value));
        }
        return value;
    }

    @Override
    public boolean contains(Object key) throws Exception {
        boolean found = state.contains(key);
        if (found && followsReads()) {
            recorder.guard(() -> noteRead(key, state.get(key)));
        }
        return found;
    }

    @Override
    public void put(Object key, Object value) throws Exception {
        notePut(key, value);
        state.put(key, value);
    }

    @Override
    public void putAll(Map<Object, Object> entries) throws Exception {
        if (entries != null) {
            entries.forEach(this::notePut);
        }
        state.putAll(entries);
    }

    @Override
    public void remove(Object key) throws Exception {
        recorder.guard(() -> noteRemoval(key));
        state.remove(key);
    }

    @Override
    public boolean isEmpty() throws Exception {
        boolean empty = state.isEmpty();
        if (!empty && rows == null && followsReads()) {
            recorder.guard(() -> {
                if (sidecar.isEmpty()) {
                    recorder.reads.gap();
                }
                readAll();
            });
        }
        return empty;
    }

    @Override
    public void clear() {
        recorder.guard(() -> {
            if (recorder.recording && rows == null && !state.isEmpty()) {
                dropSnapshot();
                store(clear, null);
            }
            sidecar.clear();
        });
        state.clear();
    }

    @Override
    public Iterable<Map.Entry<Object, Object>> entries() {
        return () -> loop(entry -> entry);
    }

    @Override
    public Iterable<Object> keys() {
        return () -> loop(Map.Entry::getKey);
    }

    @Override
    public Iterable<Object> values() {
        return () -> loop(Map.Entry::getValue);
    }

    @Override
    public Iterator<Map.Entry<Object, Object>> iterator() {
        return loop(entry -> entry);
    }

    private void readAll() throws Exception {
        Objects.requireNonNullElse(sidecar.values(), List.<long[]>of()).forEach(this::readUnchecked);
    }

    private void noteRead(Object key, Object value) throws Exception {
        if (value != null || state.contains(key)) {
            read(sidecar.get(key), value);
            takeSnapshot(value);
            snapshotKey = key;
        }
    }

    private void noteReached(Map.Entry<Object, Object> entry) throws Exception {
        long[] mark = sidecar.get(entry.getKey());
        recorder.reads.loopElement = read(mark, entry.getValue());
        if (mark != null && recorder.operator.method == Method.SQL_JOIN) {
            // The row is the entry's key, its value, or the first field of its value.
            recorder.elements.put(entry.getKey(), mark);
            recorder.elements.put(entry.getValue() instanceof Tuple tuple ? tuple.getField(0) : entry.getValue(), mark);
        }
    }

    private void notePut(Object key, Object value) {
        if (followsRows()) {
            recorder.guard(() -> notePutOfRows(key, value));
        } else if (recorder.recording) {
            recorder.guard(() -> notePutOfValue(key, value));
        }
    }

    private void notePutOfRows(Object key, Object value) throws Exception {
        long[] old = sidecar.get(key);
        long[] marks = marksOfRows(value, old, add);
        if (marks != null) {
            sidecar.put(key, marks);
        } else if (old != null) {
            sidecar.remove(key);
        }
    }

    private void notePutOfValue(Object key, Object value) throws Exception {
        snapshotEntry(key);
        long[] mark;
        if (recorder.operator.method == Method.SQL_JOIN) {
            // A join's entry is a row and a count. It owes nothing to the rows that the input was compared with.
            long[] earlier = sidecar.get(key);
            boolean unrecorded = earlier == null && state.contains(key);
            mark = openVersion(set, value);
            recorder.reads.writeOnly(recorder.event(), recorder.cause, earlier == null ? Carrier.NO_ID : earlier[0]);
            if (unrecorded) {
                recorder.reads.gap();
                recorder.reads.writeGaps(recorder.event());
            }
        } else {
            mark = store(set, value);
        }
        keys.writeKey(key, recorder.event().field("entry"));
        sidecar.put(key, mark);
    }

    private void noteRemoval(Object key) throws Exception {
        if (followsRows()) {
            rows.learn(sidecar.get(key));
        } else if (recorder.recording && state.contains(key)) {
            snapshotEntry(key);
            store(remove, null);
            keys.writeKey(key, recorder.event().field("entry"));
        }
        sidecar.remove(key);
    }

    private void snapshotEntry(Object key) throws Exception {
        if (!hasSnapshot() || !Objects.equals(key, snapshotKey)) {
            takeSnapshot(state.get(key));
        }
    }

    private <T> Iterator<T> loop(Function<Map.Entry<Object, Object>, T> pick) {
        Iterator<Map.Entry<Object, Object>> entries = Objects.requireNonNullElse(flinks(), Collections.emptyIterator());
        if (followsRows()) {
            // At once, as merging sessions changes the namespace in the middle of the loop.
            recorder.guard(this::readAll);
        }
        return new Iterator<>() {
            private Object key;

            @Override
            public boolean hasNext() {
                boolean more = entries.hasNext();
                if (!more) {
                    recorder.reads.loopElement = Carrier.NO_ID;
                }
                return more;
            }

            @Override
            public T next() {
                Map.Entry<Object, Object> entry = entries.next();
                key = entry.getKey();
                if (rows != null || !followsReads()) {
                    return pick.apply(entry);
                }
                recorder.guard(() -> noteReached(entry));
                return pick.apply(recorder.recording ? new Entry(entry) : entry);
            }

            @Override
            public void remove() {
                recorder.guard(() -> noteRemoval(key));
                entries.remove();
            }
        };
    }

    private Iterator<Map.Entry<Object, Object>> flinks() {
        try {
            return state.iterator();
        } catch (Exception failure) {
            throw new FlinkRuntimeException("The state backend failed", failure);
        }
    }

    @SuppressWarnings("serial")
    private final class Entry extends AbstractMap.SimpleEntry<Object, Object> {
        private final Map.Entry<Object, Object> original;

        Entry(Map.Entry<Object, Object> original) {
            super(original);
            this.original = original;
        }

        @Override
        public Object setValue(Object value) {
            notePut(getKey(), value);
            super.setValue(value);
            return original.setValue(value);
        }
    }
}
