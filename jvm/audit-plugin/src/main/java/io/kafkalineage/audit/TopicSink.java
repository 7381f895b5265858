package io.kafkalineage.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes events to the audit topic, and creates it if it is missing. */
final class TopicSink implements Sink {
    static final String CLIENT_PREFIX = "lineage-audit-";

    private static final byte[] CONTENT_TYPE = "application/cloudevents+json".getBytes(UTF_8);
    private static final Map<String, Object> DEFAULTS = Map.of(
            "buffer.memory", 8L << 20,
            "compression.type", "lz4",
            "linger.ms", 10,
            "max.block.ms", 5_000,
            "default.api.timeout.ms", 15_000,
            "request.timeout.ms", 15_000,
            "enable.metrics.push", false);
    /** A node that is both broker and controller has two authorizers. */
    private static final AtomicInteger INSTANCES = new AtomicInteger();

    private final Settings settings;
    private final Map<String, Object> config = new HashMap<>(DEFAULTS);
    private Producer<String, String> producer;
    private volatile boolean inDoubt = true;

    TopicSink(Settings settings, int node) {
        this.settings = settings;
        config.putAll(settings.client());
        config.put("client.id", CLIENT_PREFIX + node + "-" + INSTANCES.incrementAndGet());
    }

    @Override
    public void prepare() throws ExecutionException, InterruptedException {
        if (inDoubt) {
            ensureTopic();
            // Some failures leave a producer unusable for good.
            close();
            producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
            inDoubt = false;
        }
    }

    @Override
    public void send(String key, String event, Consumer<Exception> onLoss) {
        var record = new ProducerRecord<>(settings.topic(), key, event);
        record.headers().add("content-type", CONTENT_TYPE);
        Consumer<Exception> failed = failure -> {
            inDoubt = true;
            onLoss.accept(failure);
        };
        try {
            producer.send(record, (metadata, failure) -> {
                if (failure != null) {
                    failed.accept(failure);
                }
            });
        } catch (RuntimeException e) {
            failed.accept(e);
        }
    }

    @Override
    public void close() {
        if (producer != null) {
            producer.close(Duration.ofSeconds(1));
            producer = null;
        }
    }

    private void ensureTopic() throws ExecutionException, InterruptedException {
        Admin admin = Admin.create(config);
        try {
            if (!exists(admin)) {
                Optional<Short> replicas = Optional.of(settings.replicas()).filter(count -> count > 0);
                var topic = new NewTopic(settings.topic(), Optional.of(settings.partitions()), replicas);
                admin.createTopics(List.of(topic)).all().get();
            }
        } catch (ExecutionException e) {
            if (!(e.getCause() instanceof TopicExistsException)) {
                throw e;
            }
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    private boolean exists(Admin admin) throws ExecutionException, InterruptedException {
        try {
            admin.describeTopics(List.of(settings.topic())).allTopicNames().get();
            return true;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                return false;
            }
            throw e;
        }
    }
}
