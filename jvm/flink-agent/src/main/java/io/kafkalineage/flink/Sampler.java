package io.kafkalineage.flink;

import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.types.Row;

/** Which records start a trace. The choice is by key, and picks the same keys as {@code flink_trace} does. */
final class Sampler {
    /** Enough for malformed records, and for a small table that all keys share. */
    static final int KEYLESS_ALLOWANCE = 1000;

    /** Avro's generic records and Jackson's nodes give a field by its name. Either may be renamed by shading. */
    private static final ClassValue<Optional<Method>> GETTERS = new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> type) {
            try {
                return type.getName().matches(".*\\.(avro\\.generic|jackson\\.databind\\.node)\\..*")
                        ? Optional.of(type.getMethod("get", String.class))
                        : Optional.empty();
            } catch (NoSuchMethodException noRecord) {
                return Optional.empty();
            }
        }
    };

    private final Settings settings;
    private final SqlRows rows;
    private final int position;
    private final String quotedName;
    private final Consumer<String> warn;
    private final Matcher jsonValue = Pattern.compile("\\s*+:\\s*+(?:\"([^\"]*+)\"|([\\d.-]++))").matcher("");
    private final CRC32 checksum = new CRC32();
    /** The last class that had the key as a field, which spares most records the search. */
    private Class<?> plainClass;
    private Fields plainFields;
    private int plainIndex;
    private long seen;
    private long keylessChosen;
    private boolean warned;

    /** @param atSource a position means nothing in the records of other operators */
    Sampler(Settings settings, Values values, boolean atSource, Consumer<String> warn) {
        this.settings = settings;
        this.warn = warn;
        rows = values.rows;
        String by = String.valueOf(settings.sampleBy);
        if (by.matches("\\d{1,4}")) {
            position = atSource ? Integer.parseInt(by) : -1;
        } else {
            position = rows != null && rows.names != null ? rows.names.indexOf(by) : -1;
        }
        quotedName = '"' + by + '"';
    }

    /** Records with no key are all traced at first, and then only the share that was asked for. */
    boolean chooses(Object record) {
        if (settings.sample == 1) {
            return true;
        }
        seen++;
        String key = keyOf(record);
        if (key != null) {
            return isChosen(key);
        }
        boolean chosen = keylessChosen < KEYLESS_ALLOWANCE + settings.sample * seen;
        keylessChosen += chosen ? 1 : 0;
        if (!warned && (seen == 1 || !chosen)) {
            warned = true;
            warn.accept(complaint());
        }
        return chosen;
    }

    boolean choosesByKey(Object record) {
        String key = keyOf(record);
        return key != null && isChosen(key);
    }

    /** What is known to be wrong before any record has come, or null. */
    String knownComplaint() {
        return settings.sample < 1 && rows != null && (position < 0 || position >= rows.arity()) ? complaint() : null;
    }

    private String complaint() {
        String columns = rows == null ? "" : rows.names == null
                ? " Their columns have no names here: give the agent to the client and the JobManager too."
                : " Their columns are " + String.join(", ", rows.names) + ".";
        return "It gives out records in which sample-by finds no " + quotedName + ". The first " + KEYLESS_ALLOWANCE
                + " of those are traced, and then a share of them that is not chosen by key." + columns;
    }

    private boolean isChosen(String key) {
        checksum.reset();
        checksum.update(key.getBytes(StandardCharsets.UTF_8));
        // The multiplication spreads the checksums of keys that differ in one digit.
        return (checksum.getValue() * 0x9E3779B1L & 0xFFFFFFFFL) < settings.sample * 0x1p32
                || settings.always.contains(key);
    }

    private String keyOf(Object record) {
        try {
            Object key = record == null ? null : fieldOf(record);
            return key == null ? null : key.toString();
        } catch (ReflectiveOperationException | RuntimeException noSuchField) {
            return null;
        }
    }

    private Object fieldOf(Object record) throws ReflectiveOperationException {
        if (record.getClass() == plainClass) {
            return plainFields.get(record, plainIndex);
        }
        if (record instanceof String json) {
            return inJson(json);
        }
        if (rows != null) {
            return position < 0 || position >= rows.arity() ? null : rows.column(record, position);
        }
        if (record instanceof byte[] json) {
            return inJson(new String(json, StandardCharsets.UTF_8));
        }
        if (record instanceof Row row) {
            return position < 0 ? row.getField(settings.sampleBy) : row.getField(position);
        }
        if (record instanceof Tuple tuple && position >= 0) {
            return tuple.getField(position);
        }
        Fields fields = Fields.of(record);
        int index = fields.indexOf(settings.sampleBy);
        if (index >= 0) {
            plainClass = record.getClass();
            plainFields = fields;
            plainIndex = index;
            return fields.get(record, index);
        }
        if (record instanceof Map<?, ?> map) {
            return map.get(settings.sampleBy);
        }
        Optional<Method> getter = GETTERS.get(record.getClass());
        Object field = getter.isEmpty() ? null : getter.get().invoke(record, settings.sampleBy);
        // The text of a Jackson node is JSON, with quotes.
        boolean isNode = field != null && record.getClass().getName().contains(".jackson.");
        return isNode ? inJson(quotedName + ':' + field) : field;
    }

    /** The first field of that name. Parsing the whole record would cost more than most jobs do. */
    private String inJson(String json) {
        for (int at = json.indexOf(quotedName); at >= 0; at = json.indexOf(quotedName, at + 1)) {
            if (jsonValue.reset(json).region(at + quotedName.length(), json.length()).lookingAt()) {
                return jsonValue.group(jsonValue.start(1) >= 0 ? 1 : 2);
            }
        }
        return null;
    }
}
