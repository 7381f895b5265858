package io.kafkalineage.audit;

import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.resource.ResourcePattern;

/**
 * One decision of the authorizer.
 *
 * @param group for a topic, the group that the same request named; else null
 * @param transaction for a topic or a group, the transactional id that the same request named; else null
 */
record Check(
        ApiKeys api, AclOperation operation, ResourcePattern resource, boolean granted, String group, String transaction) {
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
}
