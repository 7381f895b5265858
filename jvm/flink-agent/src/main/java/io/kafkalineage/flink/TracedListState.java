package io.kafkalineage.flink;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.runtime.state.internal.InternalListState;
import org.apache.flink.util.FlinkRuntimeException;

/** Has a mark for each traced element. They pair up by position only if every element has one. */
final class TracedListState extends TracedState<InternalListState<Object, Object, Object>,
        InternalListState<Object, Object, long[]>, List<Object>> implements InternalListState<Object, Object, Object> {

    TracedListState(Parts parts) {
        super(parts);
    }

    @Override
    public Iterable<Object> get() throws Exception {
        if (mayStartRecording() && !listOf(sidecar.get()).isEmpty()) {
            startRecording();
        }
        Iterable<Object> elements = state.get();
        if (!recorder.recording || elements == null) {
            return elements;
        }
        List<long[]> marks = listOf(sidecar.get());
        int size = listOf(elements).size();
        if (size != marks.size()) {
            if (size > 0) {
                recorder.reads.gap();
                marks.forEach(this::readUnchecked);
            }
            return elements;
        }
        return new Elements(elements, marks);
    }

    @Override
    public void add(Object value) throws Exception {
        state.add(value);
        if (recorder.recording) {
            sidecar.add(store(add, value));
        }
    }

    @Override
    public void addAll(List<Object> values) throws Exception {
        state.addAll(values);
        if (recorder.recording) {
            for (Object value : values) {
                sidecar.add(store(add, value));
            }
        }
    }

    @Override
    public void update(List<Object> values) throws Exception {
        List<long[]> marks = recorder.recording ? marksAfterRewrite(values) : List.of();
        state.update(values);
        sidecar.update(marks);
    }

    @Override
    public void clear() {
        try {
            if (recorder.recording && !listOf(state.get()).isEmpty()) {
                store(clear, null);
            }
        } catch (Exception failure) {
            throw new FlinkRuntimeException("The state backend failed", failure);
        }
        state.clear();
        sidecar.clear();
    }

    @Override
    public void mergeNamespaces(Object target, Collection<Object> sources) throws Exception {
        state.mergeNamespaces(target, sources);
        sidecar.mergeNamespaces(target, sources);
    }

    @Override
    public List<Object> getInternal() throws Exception {
        Iterable<Object> elements = get();
        return elements == null ? null : listOf(elements);
    }

    @Override
    public void updateInternal(List<Object> values) throws Exception {
        state.updateInternal(values);
        sidecar.clear();
    }

    /** An element that is written back unchanged keeps its mark. */
    private List<long[]> marksAfterRewrite(List<Object> values) throws Exception {
        List<long[]> marks = new ArrayList<>();
        Set<Long> kept = new HashSet<>();
        for (Object value : values) {
            long[] known = recorder.elements.get(value);
            boolean unchanged = known != null && known[1] == checksum.of(value) && kept.add(known[0]);
            marks.add(unchanged ? known : store(add, value));
        }
        List<Object> old = listOf(state.get());
        List<long[]> oldMarks = listOf(sidecar.get());
        for (int i = 0; old.size() == oldMarks.size() && i < old.size(); i++) {
            if (!kept.contains(oldMarks.get(i)[0])) {
                takeSnapshot(old.get(i));
                store(remove, null);
            }
        }
        return marks;
    }

    private static <T> List<T> listOf(Iterable<T> items) {
        List<T> list = new ArrayList<>();
        if (items != null) {
            items.forEach(list::add);
        }
        return list;
    }

    /** A list's elements, each of which counts as read when a loop reaches it. Users cast it to the list it was. */
    private final class Elements extends AbstractList<Object> {
        private final List<Object> elements;
        private final List<long[]> marks;

        Elements(Iterable<Object> elements, List<long[]> marks) {
            this.elements = elements instanceof List<Object> list ? list : listOf(elements);
            this.marks = marks;
        }

        @Override
        public Object get(int index) {
            Object element = elements.get(index);
            if (recorder.recording) {
                long[] mark = index < marks.size() ? marks.get(index) : null;
                recorder.reads.loopElement = read(mark, element);
                if (mark != null && !recorder.operator.isWindow && Recorder.hasIdentity(element)) {
                    recorder.elements.put(element, mark);
                }
            }
            return element;
        }

        @Override
        public int size() {
            marks.stream().filter(Objects::nonNull).forEach(TracedListState.this::readUnchecked);
            return elements.size();
        }

        @Override
        public Object set(int index, Object element) {
            return elements.set(index, element);
        }

        @Override
        public void add(int index, Object element) {
            elements.add(index, element);
            marks.add(Math.min(index, marks.size()), null);
        }

        @Override
        public Object remove(int index) {
            if (index < marks.size()) {
                marks.remove(index);
            }
            return elements.remove(index);
        }

        @Override
        public Iterator<Object> iterator() {
            return new Iterator<>() {
                private int next;

                @Override
                public boolean hasNext() {
                    if (next >= elements.size()) {
                        recorder.reads.loopElement = Carrier.NO_ID;
                    }
                    return next < elements.size();
                }

                @Override
                public Object next() {
                    if (next >= elements.size()) {
                        throw new NoSuchElementException();
                    }
                    return get(next++);
                }

                @Override
                public void remove() {
                    Elements.this.remove(--next);
                }
            };
        }
    }
}
