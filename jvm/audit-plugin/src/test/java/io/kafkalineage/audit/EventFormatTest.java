package io.kafkalineage.audit;

import static io.kafkalineage.audit.Requests.action;
import static io.kafkalineage.audit.Requests.client;
import static io.kafkalineage.audit.Requests.fetch;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;

class EventFormatTest {
    private final ObjectMapper mapper = new ObjectMapper();
    private final EventFormat format = new EventFormat("c1", 3, false, "audit");

    private JsonNode withoutId(String event) throws Exception {
        return ((ObjectNode) mapper.readTree(event)).without("id");
    }

    @Test
    void aFoldedFetch() throws Exception {
        String expected = """
            {"specversion": "1.0", "source": "crn:///kafka=c1", "type": "io.confluent.kafka.server/authorization",
             "time": "1970-01-01T00:00:05.000Z", "datacontenttype": "application/json",
             "subject": "crn:///kafka=c1/topic=orders", "route": "audit",
             "data": {"serviceName": "crn:///kafka=c1", "methodName": "kafka.FetchConsumer",
                      "resourceName": "crn:///kafka=c1/topic=orders",
                      "authenticationInfo": {"principal": "User:alice"},
                      "authorizationInfo": {"granted": true, "operation": "Read", "resourceType": "Topic",
                                            "resourceName": "orders", "patternType": "LITERAL"},
                      "request": {"client_id": "reader", "correlation_id": "9"},
                      "requestMetadata": {"client_address": "/127.0.0.1"},
                      "folded": {"count": 8, "since": "1970-01-01T00:00:01.250Z"}}}""";
        Event event = new Event(client("reader"), fetch("orders"), 9, 5000, 8, 1250);
        assertEquals(mapper.readTree(expected), withoutId(format.authorization(event)));
    }

    @Test
    void aHeartbeat() throws Exception {
        String expected = """
            {"specversion": "1.0", "source": "crn:///kafka=c1", "type": "io.kafkalineage.audit/heartbeat",
             "time": "1970-01-01T00:00:05.000Z", "datacontenttype": "application/json",
             "data": {"serviceName": "crn:///kafka=c1", "methodName": "lineage.Heartbeat",
                      "heartbeat": {"node": "3", "dropped": 12, "role": "broker",
                                    "since": "1970-01-01T00:00:01.000Z"}}}""";
        assertEquals(mapper.readTree(expected), withoutId(format.heartbeat(new Switch.Stretch(true, 1000, 5000), 12)));
    }

    @Test
    void anyNameStaysTextOnOneLine() throws Exception {
        String name = "a \"b\"\\\n\u2028é😀*/topic=x";
        var resource = action(WRITE, ResourceType.TRANSACTIONAL_ID, name).resourcePattern();
        String line = format.authorization(
                new Event(client(name), new Check(ApiKeys.END_TXN, WRITE, resource, true, null, null), 0, 0, 0, 0));
        JsonNode data = mapper.readTree(line).get("data");
        assertTrue(line.matches("[ -~]+"));
        assertEquals(name, data.at("/request/client_id").asText());
        assertEquals(name, data.at("/authorizationInfo/resourceName").asText());
        assertEquals("TransactionalId", data.at("/authorizationInfo/resourceType").asText());
        assertTrue(data.get("resourceName").asText().matches("crn:///kafka=c1/transaction-id=a%20[\\w%]+"));
        assertFalse(data.has("folded"));
    }

    @Test
    void aTopicWhoseGroupIsUnknownCannotBePairedByCorrelationId() throws Exception {
        Check check = new Check(ApiKeys.OFFSET_FETCH, DESCRIBE, fetch("orders").resource(), true, null, null);
        JsonNode event = mapper.readTree(format.authorization(new Event(client("monitor"), check, 9, 0, 0, 0)));
        assertEquals(mapper.readTree("{\"client_id\": \"monitor\"}"), event.at("/data/request"));
    }
}
