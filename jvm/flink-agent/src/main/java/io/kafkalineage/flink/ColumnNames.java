package io.kafkalineage.flink;

import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;

/** Flink sends a TaskManager the types of SQL's columns, but not their names. The agent adds them to the serializer. */
final class ColumnNames {
    private ColumnNames() {}

    static String[] of(Object serializer) {
        return (String[]) Fields.read(serializer, Change.FIELD);
    }

    /** Null unless it is the type of a row. */
    static String[] ofType(Object logicalType) {
        return Fields.read(logicalType, "fields") instanceof List<?> fields
                ? fields.stream().map(field -> (String) Fields.read(field, "name")).toArray(String[]::new)
                : null;
    }

    static Object give(Object serializer, String[] names) {
        Fields fields = Fields.of(serializer);
        int index = fields.indexOf(Change.FIELD);
        if (index >= 0) {
            fields.set(serializer, index, names);
        }
        return serializer;
    }

    /** For a job that was built without the agent. Kafka's and the file system's sources know their own columns. */
    static void takeFromSource(TypeSerializer<?> serializer, Object factory) {
        if (Values.areRows(serializer) && of(serializer) == null
                && Fields.read(factory, "source") instanceof ResultTypeQueryable<?> source) {
            give(serializer, ofType(Fields.read(source.getProducedType(), "type")));
        }
    }
}
