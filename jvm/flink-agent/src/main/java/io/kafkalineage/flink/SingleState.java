package io.kafkalineage.flink;

import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import org.apache.flink.runtime.state.internal.InternalAggregatingState;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.apache.flink.runtime.state.internal.InternalMergingState;
import org.apache.flink.runtime.state.internal.InternalReducingState;
import org.apache.flink.runtime.state.internal.InternalValueState;
import org.apache.flink.util.FlinkRuntimeException;

/** State that holds one value for a key and window. */
abstract class SingleState<S extends InternalKvState<Object, Object, Object>>
        extends TracedState<S, InternalValueState<Object, Object, long[]>, Object> {

    SingleState(Parts parts) {
        super(parts);
    }

    protected abstract Object current() throws Exception;

    @Override
    public void clear() {
        if (recorder.recording) {
            try {
                Object before = current();
                if (before != null) {
                    takeSnapshot(before);
                    store(clear, null);
                }
            } catch (Exception failure) {
                throw new FlinkRuntimeException("The state backend failed", failure);
            }
        }
        state.clear();
        sidecar.clear();
    }

    static final class Value extends SingleState<InternalValueState<Object, Object, Object>>
            implements InternalValueState<Object, Object, Object> {

        Value(Parts parts) {
            super(parts);
        }

        @Override
        protected Object current() throws IOException {
            return state.value();
        }

        @Override
        public Object value() throws IOException {
            Object value = state.value();
            if (recorder.recording) {
                takeSnapshot(value);
                if (value != null) {
                    read(sidecar.value(), value);
                }
            }
            return value;
        }

        @Override
        public void update(Object value) throws IOException {
            if (value == null) {
                clear();
                return;
            }
            if (recorder.recording) {
                if (!hasSnapshot()) {
                    takeSnapshot(current());
                }
                sidecar.update(store(set, value));
            }
            state.update(value);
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
            if (mayStartRecording() && sidecar.value() != null) {
                startRecording();
            }
            if (recorder.recording) {
                readCurrent();
            }
            return state.get();
        }

        @Override
        public void add(Object value) throws Exception {
            if (!recorder.recording) {
                state.add(value);
                return;
            }
            takeSnapshot(readCurrent());
            state.add(value);
            sidecar.update(openVersion(add, current()));
            recorder.parents();
        }

        @Override
        public void mergeNamespaces(Object target, Collection<Object> sources) throws Exception {
            long[] merged = {};
            boolean whole = true;
            for (Object namespace : with(sources, target)) {
                state.setCurrentNamespace(namespace);
                sidecar.setCurrentNamespace(namespace);
                long[] marks = sidecar.value();
                Object value = current();
                whole &= marks == null ? value == null : marks[marks.length - 1] == checksum.of(value);
                if (marks != null) {
                    merged = Arrays.copyOf(merged, merged.length + marks.length);
                    System.arraycopy(marks, 0, merged, merged.length - marks.length, marks.length);
                    sidecar.clear();
                }
            }
            state.mergeNamespaces(target, sources);
            state.setCurrentNamespace(target);
            if (merged.length > 0) {
                // No checksum is negative but -1, so this one shows the gap to whoever reads the result.
                merged[merged.length - 1] = whole ? checksum.of(current()) : -2;
                sidecar.update(merged);
            }
        }

        @Override
        public Object getInternal() throws Exception {
            return recorder.recording ? readCurrent() : current();
        }

        @Override
        public void updateInternal(Object value) throws Exception {
            state.updateInternal(value);
        }

        private Object readCurrent() throws Exception {
            Object value = current();
            if (value != null) {
                read(sidecar.value(), value);
            }
            return value;
        }

        private static Object[] with(Collection<Object> sources, Object last) {
            Object[] all = Arrays.copyOf(sources.toArray(), sources.size() + 1);
            all[sources.size()] = last;
            return all;
        }
    }
}
