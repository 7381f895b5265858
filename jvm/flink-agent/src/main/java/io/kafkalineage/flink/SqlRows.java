package io.kafkalineage.flink;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Decodes SQL's binary rows. */
final class SqlRows {
    /** Names that the planner makes up, such as {@code EXPR$0}. Such a column may be made of a masked one. */
    private static final Pattern MADE_UP = Pattern.compile("f\\d+|(?!\\$(?:slice|window)_end$).*\\$.*");
    private static final Pattern COLUMN_IN_CODE = Pattern.compile("\\bin1\\.\\w+\\((\\d+)");

    /** Null if the job was built without the agent, and for rows that Flink does not name, such as accumulators. */
    final List<String> names;
    /** What follows a row's last column in its JSON. */
    final Json ending = new Json().raw(']');

    private final LogicalType[] types;
    private final RowData.FieldGetter[] getters;
    private final boolean[] masked;

    SqlRows(TypeSerializer<?> serializer, Mask mask) {
        types = (LogicalType[]) Fields.read(serializer, "types");
        String[] given = ColumnNames.of(serializer);
        names = given != null && given.length == types.length ? List.of(given) : null;
        getters = new RowData.FieldGetter[types.length];
        masked = new boolean[types.length];
        for (int i = 0; i < types.length; i++) {
            getters[i] = RowData.createFieldGetter(types[i], i);
            masked[i] = !mask.isEmpty() && (names == null || MADE_UP.matcher(names.get(i)).matches()
                    || mask.hides(names.get(i)) || isRenamed(names.get(i), mask));
        }
        if (names != null) {
            ending.field("names").raw('[');
            for (int i = 0; i < names.size(); i++) {
                (i == 0 ? ending : ending.raw(',')).string(names.get(i));
            }
            ending.raw(']');
        }
        ending.raw('}');
    }

    /** Where both sides of a join have a column {@code pin}, the planner calls the second {@code pin0}. */
    private static boolean isRenamed(String name, Mask mask) {
        return mask.hides(name.replaceAll("_?\\d+$", ""));
    }

    int arity() {
        return types.length;
    }

    boolean isRow(Object value) {
        return value instanceof RowData;
    }

    String change(Object value) {
        return ((RowData) value).getRowKind().shortString();
    }

    Object shownColumn(Object value, int index) {
        return masked[index] ? Mask.HIDDEN : column(value, index);
    }

    Object asKey(Object value) {
        List<Object> columns = new ArrayList<>(types.length);
        for (int i = 0; i < types.length; i++) {
            columns.add(column(value, i));
        }
        return types.length == 1 ? columns.get(0) : columns;
    }

    Object column(Object value, int index) {
        RowData row = (RowData) value;
        return row.isNullAt(index) ? null : plain(getters[index].getFieldOrNull(row), types[index]);
    }

    /** Only the generated code of a key selector says which columns it takes. In doubt, the answer is yes. */
    boolean masksPartOfKey(Object selector) {
        if (selector != null && selector.getClass().getSimpleName().equals("EmptyRowDataKeySelector")) {
            return false;
        }
        String code = String.valueOf(Fields.read(selector, "generatedProjection", "code"));
        int[] used = COLUMN_IN_CODE.matcher(code).results()
                .mapToInt(found -> Integer.parseInt(found.group(1))).toArray();
        for (int index : used) {
            if (index >= masked.length || masked[index]) {
                return true;
            }
        }
        return used.length == 0;
    }

    private static List<Object> items(ArrayData array, LogicalType type) {
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(type);
        List<Object> items = new ArrayList<>();
        for (int i = 0; i < array.size(); i++) {
            items.add(plain(getter.getElementOrNull(array, i), type));
        }
        return items;
    }

    private static Object plain(Object value, LogicalType type) {
        if (value instanceof StringData || value instanceof DecimalData || value instanceof TimestampData) {
            return value.toString();
        }
        if (value instanceof Number) {
            return value;
        }
        List<LogicalType> children = type.getChildren();
        if (value instanceof RowData row) {
            List<String> names = LogicalTypeChecks.getFieldNames(type);
            Map<String, Object> fields = new LinkedHashMap<>();
            for (int i = 0; i < children.size(); i++) {
                LogicalType child = children.get(i);
                Object field = row.isNullAt(i) ? null : RowData.createFieldGetter(child, i).getFieldOrNull(row);
                fields.put(names.get(i), plain(field, child));
            }
            return fields;
        }
        if (value instanceof ArrayData array) {
            return items(array, children.get(0));
        }
        if (value instanceof MapData map && children.size() == 2) {
            List<Object> keys = items(map.keyArray(), children.get(0));
            List<Object> values = items(map.valueArray(), children.get(1));
            Map<Object, Object> entries = new LinkedHashMap<>();
            for (int i = 0; i < keys.size(); i++) {
                entries.put(keys.get(i), values.get(i));
            }
            return entries;
        }
        return value;
    }
}
