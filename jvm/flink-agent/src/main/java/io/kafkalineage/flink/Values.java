package io.kafkalineage.flink;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.AbstractList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.types.Row;

/** Users' values of one type as JSON: never throwing, never changing the value, masked and cut to size. */
final class Values {
    private static final String ROW_SERIALIZER = "org.apache.flink.table.runtime.typeutils.RowDataSerializer";
    private static final int MAX_DEPTH = 16;
    private static final int MAX_KEY_BYTES = 256;
    /** Without a secret, a hidden key as short as a card number could be found by trying them all. */
    private static final byte[] KEY_SECRET = new byte[16];

    static {
        new SecureRandom().nextBytes(KEY_SECRET);
    }

    /** Null unless the values are SQL's rows, whose classes a Flink without SQL lacks. */
    final SqlRows rows;

    private final Mask mask;
    private final int limit;
    private final boolean hideKeys;
    private final Json scratch = new Json();
    private int end;

    Values(Settings settings, TypeSerializer<?> type) {
        this(settings, type, settings.hideKeys);
    }

    private Values(Settings settings, TypeSerializer<?> type, boolean hideKeys) {
        mask = new Mask(settings.mask);
        rows = areRows(type) ? new SqlRows(type, mask) : null;
        limit = settings.maxValueBytes;
        this.hideKeys = hideKeys;
    }

    static boolean areRows(TypeSerializer<?> type) {
        return type != null && type.getClass().getName().equals(ROW_SERIALIZER);
    }

    /** For an operator's keys. SQL's have no names, so they are hidden if they may be made of a masked column. */
    static Values ofKeys(Settings settings, Operator operator) {
        TypeSerializer<?> type = operator.keyType();
        boolean hidden = settings.hideKeys;
        for (int i = 0; areRows(type) && !settings.mask.isEmpty() && i < operator.inputCount(); i++) {
            SqlRows input = new Values(settings, operator.inputType(i)).rows;
            hidden |= input == null || input.masksPartOfKey(operator.keySelector(i));
        }
        return new Values(settings, type, hidden);
    }

    /** For the keys of a map state. SQL's can be any column, as for {@code COUNT(DISTINCT pin)}. */
    static Values ofEntries(Settings settings, Operator operator, TypeSerializer<?> type) {
        return new Values(settings, type, settings.hideKeys || masksUnnamedSql(settings, operator, null));
    }

    /** Whether this is a value of SQL's own with no name, such as an aggregate keeps, while a mask is set. */
    static boolean masksUnnamedSql(Settings settings, Operator operator, TypeSerializer<?> type) {
        return !settings.mask.isEmpty() && !areRows(type) && areRows(operator.keyType());
    }

    /** Returns whether the value had to be cut. */
    boolean write(Object value, Json target) {
        int start = target.length();
        encode(value, target, limit, false);
        if (target.length() - start <= limit) {
            return false;
        }
        String beginning = target.text(start, limit);
        target.truncate(start);
        target.string(beginning);
        return true;
    }

    /** Keys are always written as text. */
    void writeKey(Object key, Json target) {
        if (!hideKeys && key instanceof String text && text.length() <= MAX_KEY_BYTES) {
            target.string(mask.apply(text));
            return;
        }
        scratch.clear();
        encode(key, scratch, hideKeys ? 1 << 16 : MAX_KEY_BYTES, true);
        if (hideKeys) {
            target.string(digest(scratch));
        } else if (scratch.array()[0] == '"' && scratch.length() <= MAX_KEY_BYTES) {
            target.append(scratch);
        } else {
            target.string(scratch.text(0, MAX_KEY_BYTES));
        }
    }

    /** Stops soon after {@code room} bytes, so a huge or circular value costs no more than a small one. */
    private void encode(Object value, Json target, int room, boolean asKey) {
        int start = target.length();
        end = start + room;
        try {
            boolean isRow = rows != null && rows.isRow(value);
            if (isRow && !asKey) {
                sqlRow(value, target);
            } else {
                any(isRow ? rows.asKey(value) : value, target, 0);
            }
        } catch (RuntimeException | LinkageError | StackOverflowError unreadable) {
            target.truncate(start);
            target.string("<" + value.getClass().getSimpleName() + ">");
        }
    }

    private void sqlRow(Object row, Json out) {
        out.raw("{\"change\":").string(rows.change(row)).raw(",\"columns\":[");
        for (int i = 0; i < rows.arity() && out.length() <= end; i++) {
            any(rows.shownColumn(row, i), i == 0 ? out : out.raw(','), 1);
        }
        out.append(rows.ending);
    }

    private void any(Object value, Json out, int depth) {
        if (value instanceof String text) {
            text(text, out);
        } else if (value instanceof Long || value instanceof Integer || value instanceof Short
                || value instanceof Byte) {
            out.number(((Number) value).longValue());
        } else if (value == null || value instanceof Boolean) {
            out.raw(String.valueOf(value));
        } else if (value instanceof Double || value instanceof Float) {
            if (Double.isFinite(((Number) value).doubleValue())) {
                out.raw(value.toString());
            } else {
                out.string(value.toString());
            }
        } else if (depth > MAX_DEPTH) {
            out.string("…");
        } else {
            composite(value, out, depth + 1);
        }
    }

    private void composite(Object value, Json out, int depth) {
        Fields fields = Fields.of(value);
        if (value instanceof Row row) {
            any(named(row), out, depth);
        } else if (value instanceof Enum<?> constant) {
            out.string(constant.name());
        } else if (value instanceof Map<?, ?> map) {
            entries(map, out, depth);
        } else if (value instanceof Collection<?> items) {
            items(items, out, depth);
        } else if (value instanceof byte[] bytes) {
            text(decoded(bytes), out);
        } else if (value.getClass().isArray()) {
            items(listOf(value), out, depth);
        } else if (value.getClass().getName().startsWith("org.apache.flink.table.data.")) {
            out.string("<" + value.getClass().getSimpleName() + ">");
        } else if (fields.names().length == 0) {
            text(value.toString(), out);
        } else {
            for (int i = 0; i < fields.names().length && out.length() <= end; i++) {
                out.raw(fields.jsonNames()[i]);
                if (mask.hides(fields.names()[i])) {
                    out.string(Mask.HIDDEN);
                } else if (fields.isWholeNumber(i)) {
                    out.number(fields.getWholeNumber(value, i));
                } else {
                    any(fields.get(value, i), out, depth);
                }
            }
            out.raw('}');
        }
    }

    private void text(String text, Json out) {
        String masked = mask.apply(text);
        int room = Math.max(0, end - out.length()) + 1;
        out.string(masked.length() > room ? masked.substring(0, room) : masked);
    }

    private void items(Collection<?> items, Json out, int depth) {
        int start = out.raw('[').length();
        for (Object item : items) {
            if (out.length() > end) {
                break;
            }
            any(item, out.length() == start ? out : out.raw(','), depth);
        }
        out.raw(']');
    }

    private void entries(Map<?, ?> map, Json out, int depth) {
        int start = out.raw('{').length();
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            if (out.length() > end) {
                break;
            }
            String name = String.valueOf(entry.getKey());
            text(name, out.length() == start ? out : out.raw(','));
            any(mask.hides(name) ? Mask.HIDDEN : entry.getValue(), out.raw(':'), depth);
        }
        out.raw('}');
    }

    /** A row with no names could hold a masked field anywhere. */
    private Object named(Row row) {
        Set<String> names = row.getFieldNames(true);
        if (names == null) {
            Object[] fields = new Object[row.getArity()];
            for (int i = 0; i < fields.length; i++) {
                fields[i] = mask.isEmpty() ? row.getField(i) : Mask.HIDDEN;
            }
            return fields;
        }
        Map<String, Object> fields = new LinkedHashMap<>();
        names.forEach(name -> fields.put(name, row.getField(name)));
        return fields;
    }

    private String decoded(byte[] bytes) {
        try {
            return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException binary) {
            return mask.isEmpty() ? HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, limit + 1)) : Mask.HIDDEN;
        }
    }

    private static List<Object> listOf(Object array) {
        return new AbstractList<>() {
            @Override
            public Object get(int index) {
                return Array.get(array, index);
            }

            @Override
            public int size() {
                return Array.getLength(array);
            }
        };
    }

    private static String digest(Json key) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(KEY_SECRET);
            digest.update(key.array(), 0, key.length());
            return HexFormat.of().formatHex(digest.digest(), 0, 8);
        } catch (NoSuchAlgorithmException everyJavaHasIt) {
            throw new IllegalStateException(everyJavaHasIt);
        }
    }
}
