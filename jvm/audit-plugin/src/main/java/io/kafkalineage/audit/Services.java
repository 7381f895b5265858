package io.kafkalineage.audit;

import java.util.Set;
import org.apache.kafka.common.acl.AclOperation;

/** Recognises kafka-lineage's own services, whose polling would otherwise be most of a quiet cluster's log. */
final class Services {
    static final Services NONE = new Services(Set.of());

    private static final String CLIENT_ID = "data-lineage";

    private final Set<String> principals;

    Services(Set<String> principals) {
        this.principals = principals;
    }

    /** Anyone can claim the client id, and applications may share the principal, so both must match. */
    boolean include(Client client) {
        String id = client.id();
        return (id.equals(CLIENT_ID) || id.startsWith(CLIENT_ID + "-")) && principals.contains(client.principal());
    }

    /** A granted Describe moves no data. Reads, writes and refusals are logged whoever asks. */
    boolean arePolling(Client client, Check check) {
        boolean describes =
                check.operation() == AclOperation.DESCRIBE || check.operation() == AclOperation.DESCRIBE_CONFIGS;
        return check.granted() && describes && include(client);
    }
}
