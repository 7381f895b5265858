package io.kafkalineage.flink;

import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import org.apache.flink.runtime.state.internal.InternalAggregatingState;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.apache.flink.runtime.state.internal.InternalMergingState;
import org.apache.flink.runtime.state.internal.InternalReducingState;
import org.apache.flink.runtime.state.internal.InternalValueState;

/** State that holds one value for a key and window. */
abstract class SingleState<S extends InternalKvState<Object, Object, Object>>
        extends TracedState<S, InternalValueState<Object, Object, long[]>, Object> {

    SingleState(Parts parts) {
        super(parts);
    }

    protected abstract Object current() throws Exception;

    @Override
    public void clear() {
        recorder.guard(this::noteClear);
        state.clear();
    }

    protected void noteClear() throws Exception {
        if (followsRows()) {
            // The row may yet be given out.
            rows.learn(sidecar.value());
        } else if (recorder.recording) {
            Object before = current();
            if (before != null) {
                takeSnapshot(before);
                store(clear, null);
            }
        }
        sidecar.clear();
    }

    protected static long[] joined(long[] first, long[] second) {
        if (first == null || second == null) {
            return first == null ? second : first;
        }
        long[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }

    static final class Value extends SingleState<InternalValueState<Object, Object, Object>>
            implements InternalValueState<Object, Object, Object> {

        /** SQL merges sessions by clearing some and then updating one. These are the marks of the cleared ones. */
        private long[] merging;

        Value(Parts parts) {
            super(parts);
            if (rows != null) {
                rows.states.add(() -> rows.learn(sidecar.value()));
            }
        }

        @Override
        protected Object current() throws IOException {
            return state.value();
        }

        @Override
        public Object value() throws IOException {
            Object value = state.value();
            if (followsReads()) {
                recorder.guard(() -> {
                    if (value != null) {
                        read(sidecar.value(), value);
                    }
                    takeSnapshot(value);
                });
            }
            return value;
        }

        @Override
        public void update(Object value) throws IOException {
            if (value == null) {
                clear();
                return;
            }
            if (recorder.recording || merging != null || followsRows()) {
                recorder.guard(() -> noteUpdate(value));
            }
            state.update(value);
        }

        @Override
        protected void noteClear() throws Exception {
            boolean untracedInput = recorder.inCall && !recorder.inTimer && !recorder.recording;
            if (untracedInput && rows == null && recorder.operator.isSqlWindow) {
                merging = joined(merging, sidecar.value());
            }
            super.noteClear();
        }

        private void noteUpdate(Object value) throws IOException {
            if (rows != null) {
                long[] old = sidecar.value();
                long[] marks = marksOfRows(value, old, set);
                if (marks != null || old != null) {
                    sidecar.update(marks);
                }
            } else if (recorder.recording) {
                if (!hasSnapshot()) {
                    takeSnapshot(current());
                }
                sidecar.update(store(set, value));
            } else {
                long[] marks = joined(sidecar.value(), merging).clone();
                marks[marks.length - 1] = NOT_WHOLE;
                sidecar.update(marks);
            }
            merging = null;
        }
    }

    /** Reducing and aggregating state. It reads the accumulator, so as never to run the user's {@code getResult}. */
    static final class Folded extends SingleState<InternalMergingState<Object, Object, Object, Object, Object>>
            implements InternalReducingState<Object, Object, Object>,
                    InternalAggregatingState<Object, Object, Object, Object, Object> {

        Folded(Parts parts) {
            super(parts);
        }

        @Override
        protected Object current() throws Exception {
            return state.getInternal();
        }

        @Override
        public Object get() throws Exception {
            noteRead();
            return state.get();
        }

        @Override
        public void add(Object value) throws Exception {
            if (recorder.recording) {
                recorder.guard(() -> takeSnapshot(readCurrent()));
            }
            state.add(value);
            if (recorder.recording) {
                recorder.guard(() -> {
                    sidecar.update(openVersion(add, current()));
                    recorder.parents();
                });
            }
        }

        @Override
        public void mergeNamespaces(Object target, Collection<Object> sources) throws Exception {
            long[] marks = recorder.guard(null, () -> takeMarks(target, sources));
            state.mergeNamespaces(target, sources);
            if (marks != null) {
                recorder.guard(() -> {
                    state.setCurrentNamespace(target);
                    if (marks[marks.length - 1] != NOT_WHOLE) {
                        marks[marks.length - 1] = checksum.of(current());
                    }
                    sidecar.update(marks);
                });
            }
        }

        @Override
        public Object getInternal() throws Exception {
            noteRead();
            return current();
        }

        @Override
        public void updateInternal(Object value) throws Exception {
            state.updateInternal(value);
        }

        private void noteRead() {
            if (followsReads()) {
                recorder.guard(() -> {
                    if (recorder.recording || sidecar.value() != null) {
                        readCurrent();
                    } else if (recorder.inTimer && !recorder.operator.isWindow && current() != null) {
                        recorder.reads.gap();
                    }
                });
            }
        }

        private Object readCurrent() throws Exception {
            Object value = current();
            if (value != null) {
                read(sidecar.value(), value);
            }
            return value;
        }

        /** Removes the marks of all these windows, and leaves the target as the current one. */
        private long[] takeMarks(Object target, Collection<Object> sources) throws Exception {
            Object[] namespaces = Arrays.copyOf(sources.toArray(), sources.size() + 1);
            namespaces[sources.size()] = target;
            long[] merged = null;
            boolean whole = true;
            for (Object namespace : namespaces) {
                state.setCurrentNamespace(namespace);
                sidecar.setCurrentNamespace(namespace);
                long[] marks = sidecar.value();
                Object value = current();
                whole &= marks == null ? value == null : marks[marks.length - 1] == checksum.of(value);
                merged = joined(merged, marks == null ? null : marks.clone());
                sidecar.clear();
            }
            if (merged != null && !whole) {
                merged[merged.length - 1] = NOT_WHOLE;
            }
            return merged;
        }
    }
}
