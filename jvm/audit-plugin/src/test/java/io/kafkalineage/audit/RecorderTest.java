package io.kafkalineage.audit;

import static io.kafkalineage.audit.Requests.action;
import static io.kafkalineage.audit.Requests.drain;
import static io.kafkalineage.audit.Requests.request;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;
import static org.apache.kafka.server.authorizer.AuthorizationResult.ALLOWED;
import static org.apache.kafka.server.authorizer.AuthorizationResult.DENIED;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.List;
import java.util.Set;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.RequestContext;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizationResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RecorderTest {
    private final Backlog backlog = new Backlog(1 << 20);
    private final Services services = new Services(Set.of("User:lineage"));
    private final Deduplicator deduplicator = new Deduplicator(backlog, 1 << 20, services);
    private long now = 1000;
    private final Recorder recorder = new Recorder(deduplicator, "audit", Set.of("User:broker"), services, () -> now);

    private void grant(RequestContext request, Action action) {
        recorder.record(request, List.of(action), List.of(ALLOWED));
    }

    @ParameterizedTest
    @EnumSource(names = {"OFFSET_COMMIT", "TXN_OFFSET_COMMIT", "OFFSET_FETCH", "SHARE_FETCH"})
    void twoGroupsOfOneClientIdKeepTheirOwnTopics(ApiKeys api) throws Exception {
        for (String group : List.of("billing", "shipping")) {
            RequestContext request = request(api, "apps", "rdkafka");
            grant(request, action(READ, GROUP, group));
            grant(request, action(READ, TOPIC, "orders"));
        }
        List<Event> events = drain(backlog);
        assertEquals("billing", events.get(1).check().group());
        assertEquals("shipping", events.get(3).check().group());
    }

    @Test
    void aTransactionsGroupAndTopicsNameItAndAPlainWriteAfterItDoesNot() throws Exception {
        RequestContext commit = request(ApiKeys.TXN_OFFSET_COMMIT, "apps", "rdkafka");
        grant(commit, action(WRITE, TRANSACTIONAL_ID, "tx"));
        grant(commit, action(READ, GROUP, "billing"));
        grant(commit, action(READ, TOPIC, "orders"));
        RequestContext produce = request(ApiKeys.PRODUCE, "apps", "rdkafka");
        grant(produce, action(WRITE, TRANSACTIONAL_ID, "tx"));
        grant(produce, action(WRITE, TOPIC, "invoices"));
        grant(request(ApiKeys.PRODUCE, "apps", "rdkafka"), action(WRITE, TOPIC, "invoices"));
        assertEquals(
                List.of("null null", "null tx", "billing tx", "null null", "null tx", "null null"),
                drain(backlog).stream().map(e -> e.check().group() + " " + e.check().transaction()).toList());
    }

    @Test
    void aTopicNeverTakesTheGroupOfAnotherRequest() throws Exception {
        grant(request(ApiKeys.OFFSET_FETCH, "apps", "rdkafka"), action(READ, GROUP, "billing"));
        grant(request(ApiKeys.OFFSET_FETCH, "apps", "rdkafka"), action(READ, TOPIC, "orders"));
        assertNull(drain(backlog).get(1).check().group());
    }

    @Test
    void heldRepeatsComeBeforeTheLeaveAndAReturnIsSentAtOnce() throws Exception {
        RequestContext fetch = request(ApiKeys.FETCH, "alice", "reader");
        for (int i = 0; i < 3; i++) {
            grant(fetch, action(READ, TOPIC, "orders"));
        }
        grant(request(ApiKeys.LEAVE_GROUP, "alice", "reader"), action(READ, GROUP, "billing"));
        grant(fetch, action(READ, TOPIC, "orders"));
        assertEquals(
                List.of("Fetch 0", "Fetch 2", "LeaveGroup 0", "Fetch 0"),
                drain(backlog).stream().map(event -> event.check().api().name + " " + event.repeats()).toList());
    }

    @Test
    void eachDeletionIsAnEventOfItsOwn() {
        grant(request(ApiKeys.DELETE_TOPICS, "ops", "admin"), action(DELETE, TOPIC, "orders"));
        grant(request(ApiKeys.DELETE_TOPICS, "ops", "admin"), action(DELETE, TOPIC, "orders"));
        assertEquals(2, backlog.size());
    }

    @ParameterizedTest
    @CsvSource({
        "broker,  lineage-audit-1-1, audit,  0",
        "mallory, lineage-audit-1-1, audit,  1",
        "broker,  lineage-audit-1-1, orders, 1",
        "broker,  console-producer,  audit,  1",
        "broker,                   , audit,  1",
    })
    void onlyItsOwnWritesArePassedOver(String user, String clientId, String topic, int logged) {
        grant(request(ApiKeys.PRODUCE, user, clientId), action(WRITE, TOPIC, topic));
        assertEquals(logged, backlog.size());
    }

    @ParameterizedTest
    @CsvSource({
        "lineage, data-lineage-admin, DESCRIBE, ALLOWED, 0",
        "lineage, data-lineage,       DESCRIBE, ALLOWED, 0",
        "lineage, data-lineage-admin, DESCRIBE, DENIED,  1",
        "lineage, data-lineage-admin, READ,     ALLOWED, 1",
        "lineage, data-lineage-admin, WRITE,    ALLOWED, 1",
        "lineage, data-lineages,      DESCRIBE, ALLOWED, 1",
        "lineage, rdkafka,            DESCRIBE, ALLOWED, 1",
        "alice,   data-lineage-admin, DESCRIBE, ALLOWED, 1",
    })
    void onlyThePollingOfOurServicesIsPassedOver(
            String user, String clientId, AclOperation operation, AuthorizationResult result, int logged) {
        var request = request(ApiKeys.OFFSET_FETCH, user, clientId);
        recorder.record(request, List.of(action(operation, TOPIC, "orders")), List.of(result));
        assertEquals(logged, backlog.size());
    }

    @ParameterizedTest
    @CsvSource({"lineage, 4", "alice, 37"})
    void ourServicesRepeatsAreSentOnceAMinuteAndAllAreCounted(String user, int sent) throws Exception {
        for (now = 0; now < 180_000; now += 1000) {
            grant(request(ApiKeys.FETCH, user, "data-lineage-forwarder"), action(READ, TOPIC, "audit"));
            if (now % 5000 == 4000) {
                deduplicator.releaseDue(now);
            }
        }
        deduplicator.releaseDue(now);
        List<Event> events = drain(backlog);
        assertEquals(sent, events.size());
        assertEquals(180, events.stream().mapToLong(Event::checks).sum());
    }

    @Test
    void followersAndChecksThatKafkaMarksAsUnloggedAreLeftOut() {
        grant(request(ApiKeys.FETCH, "broker", "replica-2"), action(CLUSTER_ACTION, CLUSTER, "kafka-cluster"));
        Action probe = new Action(WRITE, action(WRITE, TOPIC, "orders").resourcePattern(), 1, true, false);
        recorder.record(request(ApiKeys.PRODUCE, "alice", "writer"), List.of(probe), List.of(DENIED));
        assertEquals(0, backlog.size());
    }

    @Test
    void eachTopicOfARequestHasItsOwnOutcome() throws Exception {
        recorder.record(
                request(ApiKeys.FETCH, "alice", "reader"),
                List.of(action(READ, TOPIC, "orders"), action(READ, TOPIC, "cards")),
                List.of(ALLOWED, DENIED));
        assertEquals(List.of(true, false), drain(backlog).stream().map(event -> event.check().granted()).toList());
    }
}
