package io.kafkalineage.flink;

import java.util.HashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;

/**
 * Puts the topics of a Kafka source or sink into the trace, whether or not their records are sampled.
 *
 * <p>The connector's classes are in the job's jar, with Kafka's often renamed, so they are read by field names.
 */
final class KafkaTopics {
    private static final int LIMIT = 1000;

    private final Operator operator;
    private final TraceWriter writer;
    private final Set<String> known = new HashSet<>();
    private final Json client = new Json();
    private Fields messageFields;
    private int topicField;
    private String last;

    KafkaTopics(Operator operator, TraceWriter writer) {
        this.operator = operator;
        this.writer = writer;
    }

    /** Notes what the operator was set up with, so that a sink that has written nothing yet has its topic. */
    void declare(Object factory) {
        Object connector = Fields.read(factory, operator.isSource ? "source" : "sink");
        Object behindUpsertBuffer = Fields.read(connector, "wrappedSink");
        connector = behindUpsertBuffer != null ? behindUpsertBuffer : connector;
        if (connector == null || !connector.getClass().getName().startsWith("org.apache.flink.connector.kafka.")) {
            return;
        }
        if (Fields.read(connector, operator.isSource ? "props" : "kafkaProducerConfig") instanceof Properties given) {
            // Other settings can be secrets.
            put("servers", given.get("bootstrap.servers"));
            put("group_id", operator.isSource ? given.get("group.id") : null);
            put("client_id", operator.isSource
                    ? given.get("client.id.prefix")
                    : given.getOrDefault("client.id", Fields.read(connector, "transactionalIdPrefix")));
        }
        if (connector instanceof LineageVertexProvider provider) {
            declared(provider).forEach(this::add);
        }
    }

    /** The topic of a consumer's or a producer's record. */
    String note(Object message) {
        if (messageFields == null) {
            messageFields = Fields.of(message);
            topicField = messageFields.indexOf("topic");
        }
        String topic = (String) messageFields.get(message, topicField);
        if (!topic.equals(last)) {
            last = topic;
            add(topic);
        }
        return topic;
    }

    /** Leaves out the ids that Flink makes up, which many jobs share. */
    private void put(String key, Object setting) {
        if (setting != null && !setting.toString().matches("kafka-sink|KafkaSource--?\\d+")) {
            client.field(key).string(setting.toString());
        }
    }

    private static List<String> declared(LineageVertexProvider provider) {
        try {
            return provider.getLineageVertex().datasets().stream()
                    .map(LineageDataset::facets)
                    .flatMap(facets -> facets.values().stream())
                    .map(facet -> Fields.read(facet, "topicIdentifier", "topics"))
                    .flatMap(topics -> topics instanceof List<?> list ? list.stream() : Stream.empty())
                    .map(Object::toString)
                    .toList();
        } catch (RuntimeException notSaid) {
            // The topics then show as records pass.
            return List.of();
        }
    }

    private void add(String topic) {
        if (known.size() < LIMIT && known.add(topic)) {
            writer.describe(operator.line().field("topic").string(topic).append(client));
            if (known.size() == LIMIT) {
                operator.warn("It uses " + LIMIT + " topics or more, and no further ones are put on the graph.", null);
            }
        }
    }
}
