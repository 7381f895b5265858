package io.kafkalineage.audit;

import static io.kafkalineage.audit.Requests.action;
import static io.kafkalineage.audit.Requests.request;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.server.authorizer.AuthorizationResult.ALLOWED;
import static org.apache.kafka.server.authorizer.AuthorizationResult.DENIED;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.internals.PluginMetricsImpl;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.metadata.authorizer.StandardAcl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AuditingAuthorizerTest {
    private static AuditingAuthorizer configured(String name, String value) {
        Map<String, String> config = new HashMap<>(Map.of("lineage.audit.output", "log"));
        config.put(name, value);
        AuditingAuthorizer authorizer = new AuditingAuthorizer();
        authorizer.configure(config);
        return authorizer;
    }

    @Test
    void theWrappedAuthorizerDecidesEvenWhenNothingCanBeLogged() {
        AuditingAuthorizer authorizer = configured("lineage.audit.memory.bytes", "4096");
        authorizer.withPluginMetrics(new PluginMetricsImpl(new Metrics(), Map.of()));
        authorizer.addAcl(
                Uuid.randomUuid(),
                new StandardAcl(TOPIC, "orders", PatternType.LITERAL, "User:alice", "*", READ, AclPermissionType.ALLOW));
        authorizer.completeInitialLoad();
        var actions = List.of(action(READ, TOPIC, "orders"), action(READ, TOPIC, "cards"));
        for (int i = 0; i < 100; i++) {
            assertEquals(List.of(ALLOWED, DENIED), authorizer.authorize(request(ApiKeys.FETCH, "alice", "c" + i), actions));
        }
        assertEquals(1, authorizer.aclCount());
    }

    @Test
    void aFaultInRecordingDoesNotFailTheRequest() {
        AuditingAuthorizer authorizer = configured("lineage.audit.authorizer", "none");
        assertEquals(List.of(ALLOWED), authorizer.authorize(null, List.of(action(READ, TOPIC, "orders"))));
    }

    @ParameterizedTest
    @CsvSource({
        "lineage.audit.topics,     audit,                                    Unknown setting lineage.audit.topics",
        "lineage.audit.output,     topic,                                    lineage.audit.client.bootstrap.servers",
        "lineage.audit.fold.ms,    soon,                                     lineage.audit.fold.ms",
        "lineage.audit.authorizer, no.such.Class,                            could not be found",
        "lineage.audit.authorizer, java.lang.String,                         Name the authorizer that decides",
        "lineage.audit.authorizer, io.kafkalineage.audit.AuditingAuthorizer, Name the authorizer that decides",
    })
    void aWrongSettingIsNamed(String name, String value, String message) {
        String error = assertThrows(ConfigException.class, () -> configured(name, value)).getMessage();
        assertTrue(error.contains(message), error);
    }

    @Test
    void theClassForOlderKafkasNamesTheRightOne() {
        var error = assertThrows(
                ConfigException.class, () -> new Kafka3AuditingAuthorizer().configure(Map.of("lineage.audit.output", "log")));
        assertTrue(error.getMessage().endsWith("io.kafkalineage.audit.AuditingAuthorizer"));
    }

    @Test
    void secretsAreNotPrinted() {
        var config = Map.of("lineage.audit.client.bootstrap.servers", "b:1", "lineage.audit.client.ssl.key.password", "CANARY");
        assertFalse(Settings.of(config).toString().contains("CANARY"));
    }
}
