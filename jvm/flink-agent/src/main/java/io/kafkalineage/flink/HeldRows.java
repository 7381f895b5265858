package io.kafkalineage.flink;

import io.kafkalineage.flink.Coverage.Method;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * Explains the results of SQL operators that give out rows which they hold: deduplication, Top-N, and joins on time.
 *
 * <p>They read many rows to give out one, and copy them in and out of caches. So a row is known by a hash of its
 * columns: the marks of a state entry are pairs of an event's id and that hash, one pair for each traced row in it.
 */
final class HeldRows {
    /** For rows that Top-N has given out and may not yet have written to state. Older ones become a gap. */
    private static final int RECENT_LIMIT = 100_000;
    /** A serialized row starts with its length, and then the kind of change, which operators alter. */
    private static final int HEADER_BYTES = 5;

    /** For each state, a way to learn all of the current key's marks. */
    final List<ThrowingRunnable<Exception>> states = new ArrayList<>();
    final boolean cached;

    private final Recorder recorder;
    private final List<Input> inputs = new ArrayList<>();
    private final DataOutputSerializer bytes = new DataOutputSerializer(128);
    private final CRC32 low = new CRC32();
    private final CRC32C high = new CRC32C();
    private final Map<Long, Long> recent = new LinkedHashMap<>(16, 0.75f, true);
    /** The ids of the rows that this call has come across. */
    private Map<Long, List<Long>> known = new HashMap<>();
    private Object arrived;
    private int arrivedSide;
    private long arrivedHash;
    private Values arrivedValues;
    private boolean arrivedIsStored;

    /** One input's columns, in a row of its own and in a result. */
    private record Input(TypeSerializer<Object> type, ProjectedRowData alone, ProjectedRowData inResult) {}

    @SuppressWarnings("unchecked")
    HeldRows(Recorder recorder) {
        this.recorder = recorder;
        cached = recorder.operator.method == Method.CACHED_ROWS;
        int start = 0;
        for (int i = 0; i < recorder.operator.inputCount(); i++) {
            TypeSerializer<?> type = recorder.operator.inputType(i);
            int arity = new Values(recorder.task.settings, type).rows.arity();
            inputs.add(new Input((TypeSerializer<Object>) type.duplicate(), columns(0, arity), columns(start, arity)));
            start += arity;
        }
    }

    void arrive(Object row, int side, Values values) throws IOException {
        arrived = row;
        arrivedSide = side;
        arrivedHash = hash(row, side);
        arrivedValues = values;
        arrivedIsStored = false;
    }

    void forget() {
        arrived = null;
        if (!known.isEmpty()) {
            known = new HashMap<>();
        }
    }

    void learn(long[] marks) {
        for (int i = 0; marks != null && i < marks.length; i += 2) {
            List<Long> ids = known.computeIfAbsent(marks[i + 1], ignored -> new ArrayList<>(1));
            if (ids.size() < recorder.task.settings.maxParents && !ids.contains(marks[i])) {
                ids.add(marks[i]);
            }
        }
    }

    long hash(Object row, int side) throws IOException {
        return hash(inputs.get(side).alone().replaceRow((RowData) row), inputs.get(side), side);
    }

    /**
     * The marks of a state entry's new value, or null if none of its rows is traced. If the input is among them, this
     * writes the event {@code stored}, and leaves it open.
     */
    long[] marksOf(Object value, int side, long[] old, Json stored) throws IOException {
        learn(old);
        if (arrived == null && known.isEmpty() && recent.isEmpty()) {
            return null;
        }
        Map<Long, Integer> counts = new LinkedHashMap<>();
        boolean holdsInput = false;
        for (Object row : rowsIn(value, new ArrayList<>())) {
            counts.merge(hash(row, side), 1, Integer::sum);
            holdsInput |= row == arrived;
        }
        List<Long> marks = new ArrayList<>();
        for (var equal : counts.entrySet()) {
            long hash = equal.getKey();
            List<Long> ids = new ArrayList<>(known.getOrDefault(hash, List.of()));
            boolean isNew = arrived != null && !arrivedIsStored && hash == arrivedHash
                    && (holdsInput || equal.getValue() > ids.size());
            if (isNew) {
                ids.add(storeInput(stored));
            } else if (ids.size() < equal.getValue() && recent.containsKey(hash)) {
                ids.add(recent.get(hash));
            }
            // Of equal rows, a cache drops the newest, and the other operators the oldest.
            int spare = Math.max(0, ids.size() - equal.getValue());
            for (long id : cached && !isNew ? ids.subList(0, ids.size() - spare) : ids.subList(spare, ids.size())) {
                marks.addAll(List.of(id, hash));
            }
        }
        return marks.isEmpty() ? null : marks.stream().mapToLong(Long::longValue).toArray();
    }

    /** Sets the call's reads to the parents of a result. Returns whether it is to be traced in a sampled run. */
    boolean explain(Object result) throws Exception {
        Reads reads = recorder.reads;
        reads.restart(Carrier.NO_ID);
        boolean leftIsTraced = false;
        boolean madeOfInput = false;
        for (int side = 0; side < inputs.size(); side++) {
            ProjectedRowData part = inputs.get(side).inResult().replaceRow((RowData) result);
            long hash = hash(part, inputs.get(side), side);
            List<Long> ids = isInput(result, side, hash) ? null : idsOf(hash);
            if (ids == null || ids.isEmpty() && arrived != null && hash == arrivedHash) {
                madeOfInput = true;
                reads.add(recorder.cause);
                remember(hash);
            } else if (ids.isEmpty() && (inputs.size() == 1 || !isPadding(part))) {
                reads.gap();
            } else {
                ids.forEach(reads::add);
            }
            leftIsTraced |= side == 0 && !reads.isEmpty();
        }
        if (inputs.size() == 1 && arrived != null && !madeOfInput) {
            reads.bystander = reads.isEmpty() ? Carrier.NO_ID : recorder.cause;
            reads.add(recorder.cause);
        }
        // One traced version of a table can meet every row of the stream.
        return recorder.operator.className.contains(".temporal.") ? leftIsTraced : !reads.isEmpty();
    }

    private boolean isInput(Object result, int side, long hash) {
        if (arrived == null || side != arrivedSide || hash != arrivedHash) {
            return false;
        }
        return inputs.size() > 1 || result == arrived || Fields.read(result, "row1") == arrived;
    }

    private List<Long> idsOf(long hash) throws Exception {
        if (cached && !known.containsKey(hash)) {
            for (ThrowingRunnable<Exception> learnAll : states) {
                learnAll.run();
            }
        }
        Long lately = recent.get(hash);
        return known.getOrDefault(hash, lately == null ? List.of() : List.of(lately));
    }

    private void remember(long hash) {
        if (cached && !arrivedIsStored) {
            recent.put(hash, recorder.cause);
            if (recent.size() > RECENT_LIMIT) {
                recent.remove(recent.keySet().iterator().next());
            }
        }
    }

    private long storeInput(Json stored) {
        arrivedIsStored = true;
        long id = recorder.open(stored);
        recorder.value(arrivedValues, arrived);
        recorder.reads.writeOnly(recorder.event(), recorder.cause, Carrier.NO_ID);
        return id;
    }

    private long hash(ProjectedRowData row, Input input, int side) throws IOException {
        bytes.clear();
        input.type().serialize(row, bytes);
        low.reset();
        high.reset();
        low.update(bytes.getSharedBuffer(), HEADER_BYTES, bytes.length() - HEADER_BYTES);
        high.update(bytes.getSharedBuffer(), HEADER_BYTES, bytes.length() - HEADER_BYTES);
        return (high.getValue() << 32 | low.getValue()) + side;
    }

    private static List<Object> rowsIn(Object value, List<Object> rows) {
        if (value instanceof RowData) {
            rows.add(value);
        } else if (value instanceof List<?> list) {
            list.forEach(item -> rowsIn(item, rows));
        } else if (value instanceof Tuple tuple) {
            rowsIn(tuple.getField(0), rows);
        }
        return rows;
    }

    /** The side of an outer join that found no match. */
    private static boolean isPadding(RowData part) {
        return IntStream.range(0, part.getArity()).allMatch(part::isNullAt);
    }

    private static ProjectedRowData columns(int start, int count) {
        return ProjectedRowData.from(IntStream.range(start, start + count).toArray());
    }
}
