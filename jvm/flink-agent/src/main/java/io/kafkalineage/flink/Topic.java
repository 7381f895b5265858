package io.kafkalineage.flink;

import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArraySerializer;

final class Topic implements Destination {
    private static final long HEADER_NANOS = Duration.ofMinutes(1).toNanos();

    private final String name;
    private final ObjIntConsumer<Exception> onLoss;
    private final KafkaProducer<byte[], byte[]> producer;
    private volatile long headerDue = System.nanoTime();

    Topic(Settings settings, ObjIntConsumer<Exception> onLoss) {
        name = settings.kafkaTopic;
        this.onLoss = onLoss;
        Map<String, Object> client = new HashMap<>(Map.of(
                "client.id", "flink-trace-" + Uuid.randomUuid(),
                "compression.type", "gzip",
                "compression.gzip.level", "1",
                "max.block.ms", "5000",
                "delivery.timeout.ms", "45000"));
        // Our copy of the client has been renamed, and users name its classes as Apache does. This spelling is not.
        String apaches = String.join(".", "org", "apache", "kafka", "");
        String ours = Uuid.class.getName().replace("common.Uuid", "");
        settings.kafka.forEach((key, value) -> client.put(key, value.replace(apaches, ours)));
        client.put("bootstrap.servers", settings.kafkaServers);
        producer = new KafkaProducer<>(client, new ByteArraySerializer(), new ByteArraySerializer());
    }

    @Override
    public boolean needsHeader() {
        boolean due = System.nanoTime() - headerDue >= 0;
        if (due) {
            headerDue = System.nanoTime() + HEADER_NANOS;
        }
        return due;
    }

    @Override
    public void write(Json lines, int events) {
        producer.send(new ProducerRecord<>(name, Arrays.copyOf(lines.array(), lines.length())), (sent, failure) -> {
            if (failure != null) {
                headerDue = System.nanoTime();
                onLoss.accept(failure, events);
            }
        });
    }

    @Override
    public void close() {
        producer.close(Duration.ofSeconds(5));
    }
}
