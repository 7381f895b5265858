package io.kafkalineage.flink;

import java.util.AbstractMap;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.internal.InternalMapState;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.function.SupplierWithException;

/** Has a mark for each entry. */
final class TracedMapState extends TracedState<InternalMapState<Object, Object, Object, Object>,
        InternalMapState<Object, Object, Object, long[]>, Map<Object, Object>>
        implements InternalMapState<Object, Object, Object, Object> {

    private final Values keys;
    private Object snapshotKey;

    TracedMapState(Parts parts, TypeSerializer<?> keyType) {
        super(parts);
        keys = new Values(recorder.task.settings, keyType);
    }

    @Override
    public Object get(Object key) throws Exception {
        Object value = state.get(key);
        if (recorder.recording && (value != null || state.contains(key))) {
            read(sidecar.get(key), value);
            takeSnapshot(value);
            snapshotKey = key;
        }
        return value;
    }

    @Override
    public boolean contains(Object key) throws Exception {
        boolean found = state.contains(key);
        if (found && recorder.recording) {
            get(key);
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
        if (recorder.recording && entries != null) {
            for (Map.Entry<Object, Object> entry : entries.entrySet()) {
                notePut(entry.getKey(), entry.getValue());
            }
        }
        state.putAll(entries);
    }

    @Override
    public void remove(Object key) throws Exception {
        noteRemoval(key);
        state.remove(key);
    }

    @Override
    public boolean isEmpty() throws Exception {
        boolean empty = state.isEmpty();
        if (!empty && recorder.recording) {
            if (sidecar.isEmpty()) {
                recorder.reads.gap();
            } else {
                sidecar.values().forEach(this::readUnchecked);
            }
        }
        return empty;
    }

    @Override
    public void clear() {
        if (recorder.recording && !unchecked(state::isEmpty)) {
            dropSnapshot();
            store(clear, null);
        }
        state.clear();
        sidecar.clear();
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

    private void notePut(Object key, Object value) throws Exception {
        if (!recorder.recording) {
            return;
        }
        snapshotEntry(key);
        long[] mark;
        if (recorder.operator.isSqlJoin) {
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
        if (recorder.recording && state.contains(key)) {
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
        Iterator<Map.Entry<Object, Object>> entries =
                Objects.requireNonNullElse(unchecked(state::iterator), Collections.emptyIterator());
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
                if (!recorder.recording) {
                    return pick.apply(entry);
                }
                recorder.reads.loopElement = read(unchecked(() -> sidecar.get(key)), entry.getValue());
                return pick.apply(new Entry(entry));
            }

            @Override
            public void remove() {
                unchecked(() -> {
                    noteRemoval(key);
                    return null;
                });
                entries.remove();
            }
        };
    }

    private static <T> T unchecked(SupplierWithException<T, Exception> access) {
        try {
            return access.get();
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
            unchecked(() -> {
                notePut(getKey(), value);
                return null;
            });
            super.setValue(value);
            return original.setValue(value);
        }
    }
}
