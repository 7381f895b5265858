import java.io.IOException;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.typeutils.TupleTypeInfo;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.util.Collector;

/**
 * Pairs each value of a Kafka source with "TOPIC PARTITION OFFSET". offsets.py compiles it with Flink's own Janino,
 * which has no generics, and fills in CONSUMER_RECORD, whose package depends on the connector's jar.
 */
public class KafkaOffsets implements KafkaRecordDeserializationSchema, Collector {
    private static final long serialVersionUID = 1L;

    private final KafkaRecordDeserializationSchema users;
    private transient Collector output;
    private transient String position;

    public KafkaOffsets(KafkaRecordDeserializationSchema users) {
        this.users = users;
    }

    public void open(DeserializationSchema.InitializationContext context) throws Exception {
        users.open(context);
    }

    public void deserialize(CONSUMER_RECORD message, Collector output) throws IOException {
        this.output = output;
        position = message.topic() + " " + message.partition() + " " + message.offset();
        users.deserialize(message, this);
    }

    public void collect(Object value) {
        output.collect(new Tuple2(position, value));
    }

    public void close() {}

    public TypeInformation getProducedType() {
        return new TupleTypeInfo(new TypeInformation[] {Types.STRING, users.getProducedType()});
    }
}
