package io.kafkalineage.audit;

import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.Range.atLeast;
import static org.apache.kafka.common.config.ConfigDef.Range.between;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Type;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.server.authorizer.Authorizer;

/** The broker properties that start with {@code lineage.audit.}. docs/plugin-reference.md explains each. */
final class Settings {
    private static final String PREFIX = "lineage.audit.";
    private static final String CLIENT = PREFIX + "client.";
    private static final String AUTHORIZER = PREFIX + "authorizer";
    private static final String OUTPUT = PREFIX + "output";
    private static final String TOPIC = PREFIX + "topic";
    private static final String PARTITIONS = PREFIX + "topic.partitions";
    private static final String REPLICAS = PREFIX + "topic.replicas";
    private static final String PRINCIPAL = PREFIX + "principal";
    private static final String SERVICES = PREFIX + "services.principal";
    private static final String FOLD = PREFIX + "fold.ms";
    private static final String HEARTBEAT = PREFIX + "heartbeat.ms";
    private static final String MEMORY = PREFIX + "memory.bytes";
    static final String ENABLED = PREFIX + "enabled";

    private static final ConfigDef DEFINITIONS = new ConfigDef()
            .define(ENABLED, Type.BOOLEAN, true, MEDIUM, "")
            .define(AUTHORIZER, Type.STRING, "org.apache.kafka.metadata.authorizer.StandardAuthorizer", MEDIUM, "")
            .define(OUTPUT, Type.STRING, "topic", ConfigDef.ValidString.in("topic", "log"), MEDIUM, "")
            .define(TOPIC, Type.STRING, "confluent-audit-log-events", new ConfigDef.NonEmptyString(), MEDIUM, "")
            .define(PARTITIONS, Type.INT, 6, atLeast(1), MEDIUM, "")
            .define(REPLICAS, Type.SHORT, (short) -1, atLeast(-1), MEDIUM, "")
            .define(PRINCIPAL, Type.STRING, null, MEDIUM, "")
            .define(SERVICES, Type.STRING, null, MEDIUM, "")
            .define(FOLD, Type.LONG, 5_000L, between(100, 60_000), MEDIUM, "")
            .define(HEARTBEAT, Type.LONG, 10_000L, between(100, 30_000), MEDIUM, "")
            .define(MEMORY, Type.LONG, 64L << 20, atLeast(4096), MEDIUM, "");

    private final Map<String, Object> values;
    private final Set<String> principals;
    private final Map<String, Object> client;

    private Settings(Map<String, Object> values, Set<String> principals, Map<String, Object> client) {
        this.values = values;
        this.principals = principals;
        this.client = client;
    }

    /** Throws ConfigException for an unknown or wrong setting, so that a typing error cannot pass unseen. */
    static Settings of(Map<String, ?> config) {
        Map<String, Object> client = new HashMap<>();
        config.forEach((name, value) -> {
            if (name.startsWith(CLIENT)) {
                client.put(name.substring(CLIENT.length()), value);
            } else if (name.startsWith(PREFIX) && !DEFINITIONS.names().contains(name)) {
                throw new ConfigException("Unknown setting " + name + ". The audit plugin has " + DEFINITIONS.names());
            }
        });
        Map<String, Object> values = DEFINITIONS.parse(config);
        boolean toTopic = values.get(OUTPUT).equals("topic");
        if (toTopic && !client.containsKey("bootstrap.servers")) {
            throw new ConfigException("Set " + CLIENT + "bootstrap.servers, or " + OUTPUT + "=log");
        }
        Object principals = values.get(PRINCIPAL) != null ? values.get(PRINCIPAL) : config.get("super.users");
        return new Settings(values, principals == null ? Set.of() : split(principals.toString()), client);
    }

    boolean toTopic() {
        return values.get(OUTPUT).equals("topic");
    }

    String topic() {
        return (String) values.get(TOPIC);
    }

    int partitions() {
        return (int) values.get(PARTITIONS);
    }

    short replicas() {
        return (short) values.get(REPLICAS);
    }

    Set<String> principals() {
        return principals;
    }

    Services services() {
        return values.get(SERVICES) == null ? Services.NONE : new Services(split((String) values.get(SERVICES)));
    }

    long foldMillis() {
        return (long) values.get(FOLD);
    }

    long heartbeatMillis() {
        return (long) values.get(HEARTBEAT);
    }

    long memoryBytes() {
        return (long) values.get(MEMORY);
    }

    Map<String, Object> client() {
        return client;
    }

    static boolean enabled(Map<String, ?> config) {
        Object value = config.get(ENABLED);
        return value == null || (boolean) ConfigDef.parseType(ENABLED, value, Type.BOOLEAN);
    }

    Authorizer newAuthorizer() {
        String authorizer = (String) values.get(AUTHORIZER);
        if (authorizer.equals("none")) {
            return new AllowAll();
        }
        Class<?> type = (Class<?>) ConfigDef.parseType(AUTHORIZER, authorizer, Type.CLASS);
        if (!Authorizer.class.isAssignableFrom(type) || Kafka3AuditingAuthorizer.class.isAssignableFrom(type)) {
            throw new ConfigException(AUTHORIZER, authorizer, "Name the authorizer that decides, or none");
        }
        try {
            return (Authorizer) type.getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot create " + AUTHORIZER + "=" + authorizer, e);
        }
    }

    /** Leaves out the client's settings, which hold secrets. */
    @Override
    public String toString() {
        String output = toTopic() ? "the topic " + topic() : "the log";
        return "decisions by " + values.get(AUTHORIZER) + ", events to " + output;
    }

    private static Set<String> split(String principals) {
        return Arrays.stream(principals.split(";")).map(String::trim).collect(Collectors.toSet());
    }
}
