package io.kafkalineage.flink;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;

/** Decodes SQL's binary rows. A TaskManager is told their columns' types, but not their names. */
final class SqlRows {
    private final LogicalType[] types;

    SqlRows(TypeSerializer<?> serializer) {
        Fields fields = Fields.of(serializer);
        types = (LogicalType[]) fields.get(serializer, fields.indexOf("types"));
    }

    boolean isRow(Object value) {
        return value instanceof RowData;
    }

    Object asValue(Object value, boolean hidden) {
        RowData row = (RowData) value;
        Map<String, Object> shown = new LinkedHashMap<>();
        shown.put("change", row.getRowKind().shortString());
        shown.put("columns", hidden ? Collections.nCopies(types.length, Mask.HIDDEN) : columns(row, List.of(types)));
        return shown;
    }

    Object asKey(Object value) {
        return types.length == 1 ? column(value, 0) : columns((RowData) value, List.of(types));
    }

    Object column(Object row, int index) {
        return plain(RowData.createFieldGetter(types[index], index).getFieldOrNull((RowData) row), types[index]);
    }

    private static List<Object> columns(RowData row, List<LogicalType> types) {
        List<Object> columns = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) {
            Object field = row.isNullAt(i) ? null : RowData.createFieldGetter(types.get(i), i).getFieldOrNull(row);
            columns.add(plain(field, types.get(i)));
        }
        return columns;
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
        List<LogicalType> children = type.getChildren();
        if (value instanceof RowData row) {
            return columns(row, children);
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
