package io.kafkalineage.flink;

import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.types.Row;

/** Which source records are traced. The choice is by key, and picks the same keys as {@code flink_trace} does. */
final class Sampler {
    private final Settings settings;
    private final SqlRows rows;
    private final int position;
    private final String quotedName;
    private final Matcher jsonValue = Pattern.compile("\\s*+:\\s*+(?:\"([^\"]*+)\"|([\\d.-]++))").matcher("");
    private final CRC32 checksum = new CRC32();

    Sampler(Settings settings, Values values) {
        this.settings = settings;
        rows = values.rows;
        position = settings.sampleBy != null && settings.sampleBy.matches("\\d{1,4}")
                ? Integer.parseInt(settings.sampleBy) : -1;
        quotedName = '"' + settings.sampleBy + '"';
    }

    /** A record with no key is traced: it is malformed, or from a source that all keys share. */
    boolean chooses(Object record) {
        if (settings.sample == 1) {
            return true;
        }
        Object key;
        try {
            key = keyOf(record);
        } catch (RuntimeException noSuchField) {
            return true;
        }
        if (key == null) {
            return true;
        }
        String text = key.toString();
        checksum.reset();
        checksum.update(text.getBytes(StandardCharsets.UTF_8));
        // The multiplication spreads the checksums of keys that differ in one digit.
        return (checksum.getValue() * 0x9E3779B1L & 0xFFFFFFFFL) < settings.sample * 0x1p32
                || settings.always.contains(text);
    }

    private Object keyOf(Object record) {
        if (record instanceof String json) {
            return inJson(json);
        }
        if (rows != null) {
            return position < 0 ? null : rows.column(record, position);
        }
        if (record instanceof Row row) {
            return position < 0 ? row.getField(settings.sampleBy) : row.getField(position);
        }
        if (record instanceof Tuple tuple && position >= 0) {
            return tuple.getField(position);
        }
        if (record instanceof Map<?, ?> map) {
            return map.get(settings.sampleBy);
        }
        Fields fields = Fields.of(record);
        int index = fields.indexOf(settings.sampleBy);
        return index < 0 ? null : fields.get(record, index);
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
