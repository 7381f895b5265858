import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Materialized;

/** One Java application of the estate. Arguments: PROPERTIES NAME RUNTIME TRAITS WRITES [GROUP=TOPICS]... */
public final class EstateApplication {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Properties SIGN_IN = new Properties();
    private static String name;
    private static List<String> traits;
    private static List<String> writes;

    public static void main(String[] arguments) throws Exception {
        SIGN_IN.load(Files.newBufferedReader(Path.of(arguments[0])));
        name = arguments[1];
        traits = list(arguments[3]);
        writes = list(arguments[4]);
        List<String[]> reads = Arrays.stream(arguments).skip(5).map(read -> read.split("=")).toList();
        if (arguments[2].equals("streams")) {
            count(reads.get(0)[0], list(reads.get(0)[1]), Path.of(arguments[0]).getParent());
        } else if (traits.contains("transactional")) {
            copyInTransactions(reads.get(0)[0], list(reads.get(0)[1]));
        } else {
            copy(reads);
        }
    }

    private static void copy(List<String[]> reads) throws InterruptedException {
        List<Supplier<ConsumerRecords<String, String>>> inputs = new ArrayList<>();
        for (String[] read : reads) {
            if (traits.contains("share-group")) {
                var consumer = new KafkaShareConsumer<>(
                        config(Map.of("group.id", read[0])), new StringDeserializer(), new StringDeserializer());
                consumer.subscribe(list(read[1]));
                inputs.add(() -> consumer.poll(POLL));
            } else {
                var consumer = consumer(read[0], list(read[1]));
                inputs.add(() -> consumer.poll(POLL));
            }
        }
        var producer = writes.isEmpty() ? null : producer();
        while (true) {
            Thread.sleep(500);
            boolean due = inputs.isEmpty();
            for (var input : inputs) {
                due |= !input.get().isEmpty();
            }
            if (due && producer != null) {
                send(producer);
            }
        }
    }

    private static void copyInTransactions(String group, List<String> topics) {
        var consumer = consumer(group, topics);
        var producer = producer();
        producer.initTransactions();
        while (true) {
            var records = consumer.poll(POLL);
            if (!records.isEmpty()) {
                producer.beginTransaction();
                send(producer);
                producer.sendOffsetsToTransaction(records.nextOffsets(), consumer.groupMetadata());
                producer.commitTransaction();
            }
        }
    }

    private static void count(String applicationId, List<String> topics, Path folder) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(topics)
                .groupBy((key, value) -> value)
                .count(Materialized.as("counts"))
                .toStream()
                .mapValues(total -> Long.toString(total))
                .to(writes.get(0));
        Properties config = config(Map.of(
                "application.id", applicationId,
                "state.dir", folder.toString(),
                "commit.interval.ms", "1000",
                "processing.guarantee", traits.contains("transactional") ? "exactly_once_v2" : "at_least_once",
                "default.key.serde", Serdes.StringSerde.class.getName(),
                "default.value.serde", Serdes.StringSerde.class.getName()));
        new KafkaStreams(builder.build(), config).start();
    }

    private static KafkaConsumer<String, String> consumer(String group, List<String> topics) {
        Properties config = config(Map.of(
                "auto.offset.reset", "earliest",
                "group.protocol", traits.contains("new-protocol") ? "consumer" : "classic"));
        if (!group.isEmpty()) {
            config.put("group.id", group);
            config.put("enable.auto.commit", !traits.contains("transactional"));
        }
        if (traits.contains("chosen-id")) {
            config.put("client.id", name + "-consumer-0");
        }
        var consumer = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer());
        if (group.isEmpty()) {
            consumer.assign(topics.stream().map(topic -> new TopicPartition(topic, 0)).toList());
        } else {
            consumer.subscribe(topics);
        }
        return consumer;
    }

    private static KafkaProducer<String, String> producer() {
        Properties config = config(traits.contains("transactional") ? Map.of("transactional.id", "books-tx-0") : Map.of());
        if (traits.contains("chosen-id")) {
            config.put("client.id", name + "-producer-1");
        }
        return new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
    }

    private static void send(KafkaProducer<String, String> producer) {
        writes.forEach(topic -> producer.send(new ProducerRecord<>(topic, 0, name, name)));
    }

    private static Properties config(Map<String, String> more) {
        Properties config = new Properties();
        config.putAll(SIGN_IN);
        config.putAll(more);
        return config;
    }

    private static List<String> list(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split(","));
    }
}
