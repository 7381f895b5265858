package io.kafkalineage.flink;

import java.io.IOException;
import java.util.zip.CRC32C;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** Tells whether a value has changed, from its bytes as Flink would save them. */
final class Checksum {
    private final TypeSerializer<Object> serializer;
    private final DataOutputSerializer bytes = new DataOutputSerializer(64);
    private final CRC32C sum = new CRC32C();

    @SuppressWarnings("unchecked")
    Checksum(TypeSerializer<?> serializer) {
        this.serializer = (TypeSerializer<Object>) serializer.duplicate();
    }

    long of(Object value) {
        if (value == null) {
            return -1;
        }
        bytes.clear();
        try {
            serializer.serialize(value, bytes);
        } catch (IOException | RuntimeException unserializable) {
            // Heap state can hold such a value until the next checkpoint. That is the job's affair.
            return -1;
        }
        sum.reset();
        sum.update(bytes.getSharedBuffer(), 0, bytes.length());
        return sum.getValue();
    }
}
