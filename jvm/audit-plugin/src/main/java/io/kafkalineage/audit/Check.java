package io.kafkalineage.audit;

import java.util.Objects;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.resource.ResourcePattern;

/** One decision of the authorizer. */
final class Check {
    private final ApiKeys api;
    private final AclOperation operation;
    private final ResourcePattern resource;
    private final boolean granted;
    private final String group;
    private final String transaction;

    Check(ApiKeys api, AclOperation operation, ResourcePattern resource, boolean granted, String group,
            String transaction) {
        this.api = api;
        this.operation = operation;
        this.resource = resource;
        this.granted = granted;
        this.group = group;
        this.transaction = transaction;
    }

    ApiKeys api() {
        return api;
    }

    AclOperation operation() {
        return operation;
    }

    ResourcePattern resource() {
        return resource;
    }

    boolean granted() {
        return granted;
    }

    /** For a topic, the group that the same request named; else null. */
    String group() {
        return group;
    }

    /** For a topic or a group, the transactional id that the same request named; else null. */
    String transaction() {
        return transaction;
    }

    /** Whether requests of this kind name a group, then its topics. */
    static boolean tiesTopicsToGroup(ApiKeys api) {
        // By name, as older Kafkas have no constant for it.
        return api == ApiKeys.OFFSET_COMMIT
                || api == ApiKeys.TXN_OFFSET_COMMIT
                || api == ApiKeys.OFFSET_FETCH
                || api.name.equals("ShareFetch");
    }

    /** Whether requests of this kind may name one transactional id, then a group or topics. */
    static boolean mayBeInTransaction(ApiKeys api) {
        return api == ApiKeys.PRODUCE || api == ApiKeys.ADD_OFFSETS_TO_TXN || api == ApiKeys.TXN_OFFSET_COMMIT;
    }

    /** An upper estimate of the memory that it and its count or event take. */
    long bytes() {
        return 300 + 2L * (resource.name().length() + length(group) + length(transaction));
    }

    private static int length(String name) {
        return name == null ? 0 : name.length();
    }

    @Override
    public boolean equals(Object object) {
        if (!(object instanceof Check)) {
            return false;
        }
        Check other = (Check) object;
        return api == other.api
                && operation == other.operation
                && granted == other.granted
                && resource.equals(other.resource)
                && Objects.equals(group, other.group)
                && Objects.equals(transaction, other.transaction);
    }

    /** Not by Objects.hash, which would make an array on every request. */
    @Override
    public int hashCode() {
        int names = 31 * (31 * resource.name().hashCode() + Objects.hashCode(group)) + Objects.hashCode(transaction);
        return 31 * (31 * names + api.ordinal()) + operation.ordinal();
    }
}
