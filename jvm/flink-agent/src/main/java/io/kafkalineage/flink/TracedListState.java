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

/** Has a mark for each traced element. They pair up by position only if every element has one. */
final class TracedListState extends TracedState<InternalListState<Object, Object, Object>,
        InternalListState<Object, Object, long[]>, List<Object>> implements InternalListState<Object, Object, Object> {

    /** The list that a window with an evictor was last handed. It then stores what is left of it. */
    private Elements evicting;

    TracedListState(Parts parts) {
        super(parts);
    }

    @Override
    public void setCurrentNamespace(Object namespace) {
        super.setCurrentNamespace(namespace);
        evicting = null;
    }

    @Override
    public Iterable<Object> get() throws Exception {
        Iterable<Object> elements = state.get();
        return elements == null || !followsReads() ? elements : recorder.guard(elements, () -> followed(elements));
    }

    @Override
    public void add(Object value) throws Exception {
        state.add(value);
        if (recorder.recording) {
            recorder.guard(() -> noteAdded(value));
        }
    }

    @Override
    public void addAll(List<Object> values) throws Exception {
        state.addAll(values);
        if (recorder.recording) {
            values.forEach(value -> recorder.guard(() -> noteAdded(value)));
        }
    }

    @Override
    public void update(List<Object> values) throws Exception {
        recorder.guard(() -> sidecar.update(recorder.recording ? marksAfterRewrite(values) : List.of()));
        state.update(values);
    }

    @Override
    public void clear() {
        recorder.guard(() -> {
            if (recorder.recording && rows == null && !listOf(state.get()).isEmpty()) {
                store(clear, null);
            }
            sidecar.clear();
        });
        state.clear();
    }

    @Override
    public void mergeNamespaces(Object target, Collection<Object> sources) throws Exception {
        state.mergeNamespaces(target, sources);
        recorder.guard(() -> sidecar.mergeNamespaces(target, sources));
    }

    @Override
    public List<Object> getInternal() throws Exception {
        List<Object> elements = state.getInternal();
        if (elements != null && followsReads()) {
            recorder.guard(() -> followed(elements).forEach(element -> {}));
        }
        return elements;
    }

    @Override
    public void updateInternal(List<Object> values) throws Exception {
        state.updateInternal(values);
        recorder.guard(sidecar::clear);
    }

    private Iterable<Object> followed(Iterable<Object> elements) throws Exception {
        List<long[]> marks = listOf(sidecar.get());
        if (rows != null) {
            marks.forEach(rows::learn);
            return elements;
        }
        if (marks.isEmpty()) {
            if (elements.iterator().hasNext()) {
                recorder.reads.gap();
            }
            return elements;
        }
        if (!recorder.recording) {
            startRecording();
        }
        if (listOf(elements).size() != marks.size()) {
            recorder.reads.gap();
            marks.forEach(this::readUnchecked);
            return elements;
        }
        Elements handed = new Elements(elements, marks);
        evicting = recorder.operator.className.endsWith(".EvictingWindowOperator") && isWindowContents ? handed : null;
        return handed;
    }

    private void noteAdded(Object value) throws Exception {
        long[] mark = rows != null ? marksOfRows(value, null, add) : store(add, value);
        if (mark != null) {
            sidecar.add(mark);
        }
    }

    /** An element that is written back unchanged keeps its mark. */
    private List<long[]> marksAfterRewrite(List<Object> values) throws Exception {
        if (evicting != null && evicting.marks.size() == values.size()) {
            return evicting.marks;
        }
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
                recorder.guard(() -> {
                    long[] mark = index < marks.size() ? marks.get(index) : null;
                    recorder.reads.loopElement = read(mark, element);
                    if (mark != null && !recorder.operator.isWindow && Recorder.hasIdentity(element)) {
                        recorder.elements.put(element, mark);
                    }
                });
            }
            return element;
        }

        @Override
        public int size() {
            if (recorder.recording) {
                marks.stream().filter(Objects::nonNull).forEach(TracedListState.this::readUnchecked);
            }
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
            long[] mark = index < marks.size() ? marks.remove(index) : null;
            if (mark != null && evicting == this) {
                recorder.reads.remove(mark[0]);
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
