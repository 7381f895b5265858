import java.nio.file.Path;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.formats.avro.AvroDeserializationSchema;
import org.apache.flink.formats.avro.typeutils.AvroSchemaConverter;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.DataTypes;

/**
 * Keeps each card's first Avro record: {@code AvroCards FOLDER SERVERS}. It names no class of Avro's, as Flink's jar
 * for SQL has them under another package.
 */
public class AvroCards {
    public static void main(String[] arguments) throws Exception {
        Run.exitOnFailure();
        Run.work = Path.of(arguments[0]);
        var env = Run.environment("avro", "flink-trace.sample", "0.3", "flink-trace.sample-by", "card",
                "flink-trace.mask", "pin");
        var type = DataTypes.ROW(DataTypes.FIELD("n", DataTypes.INT().notNull()),
                DataTypes.FIELD("card", DataTypes.STRING().notNull()),
                DataTypes.FIELD("pin", DataTypes.STRING().notNull())).notNull();
        var records = AvroDeserializationSchema.forGeneric(AvroSchemaConverter.convertToSchema(type.getLogicalType()));
        env.fromSource(source(arguments[1], records), WatermarkStrategy.noWatermarks(), "payments")
                .keyBy(record -> record.get("card").toString())
                .reduce((first, later) -> first)
                .sinkTo(new DiscardingSink<>());
        env.execute("avro");
        System.exit(0);
    }

    static <T> KafkaSource<T> source(String servers, DeserializationSchema<T> records) {
        return KafkaSource.<T>builder().setBootstrapServers(servers).setTopics("payments")
                .setBounded(OffsetsInitializer.latest()).setValueOnlyDeserializer(records).build();
    }
}
