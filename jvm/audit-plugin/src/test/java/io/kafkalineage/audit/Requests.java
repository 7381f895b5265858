package io.kafkalineage.audit;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.network.ClientInformation;
import org.apache.kafka.common.network.ListenerName;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.RequestContext;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kafka.server.authorizer.Action;

/** What the tests feed the plugin. */
final class Requests {
    private Requests() {}

    static RequestContext request(ApiKeys api, String user, String clientId) {
        return new RequestContext(
                new RequestHeader(api, api.latestVersion(), clientId, 7),
                "connection",
                InetAddress.getLoopbackAddress(),
                new KafkaPrincipal("User", user),
                new ListenerName("CLIENT"),
                SecurityProtocol.PLAINTEXT,
                ClientInformation.EMPTY,
                false);
    }

    static Action action(AclOperation operation, ResourceType type, String name) {
        return new Action(operation, new ResourcePattern(type, name, PatternType.LITERAL), 1, true, true);
    }

    static Client client(String id) {
        return new Client("User", "alice", id, InetAddress.getLoopbackAddress());
    }

    static Check fetch(String topic) {
        var resource = new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL);
        return new Check(ApiKeys.FETCH, AclOperation.READ, resource, true, null, null);
    }

    static List<Event> drain(Backlog backlog) throws InterruptedException {
        List<Event> events = new ArrayList<>();
        while (backlog.size() > 0) {
            events.add(backlog.next(0));
        }
        return events;
    }
}
