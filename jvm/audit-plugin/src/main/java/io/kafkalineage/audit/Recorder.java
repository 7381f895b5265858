package io.kafkalineage.audit;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;

/** Chooses which of a request's checks are logged, and ties its topics to its group and its transaction. */
final class Recorder {
    private static final class Named {
        final AuthorizableRequestContext request;
        final String group;
        final String transaction;

        Named(AuthorizableRequestContext request, String group, String transaction) {
            this.request = request;
            this.group = group;
            this.transaction = transaction;
        }
    }

    /** Kafka checks a request's transactional id, then its group, then its topics, in separate calls on one thread. */
    private final ThreadLocal<Named> lastNamed = new ThreadLocal<>();

    private final Deduplicator deduplicator;
    private final String auditTopic;
    private final Set<String> ownPrincipals;
    private final Services services;
    private final LongSupplier clock;

    Recorder(Deduplicator deduplicator, String auditTopic, Set<String> ownPrincipals, Services services,
            LongSupplier clock) {
        this.deduplicator = deduplicator;
        this.auditTopic = auditTopic;
        this.ownPrincipals = ownPrincipals;
        this.services = services;
        this.clock = clock;
    }

    void record(AuthorizableRequestContext request, List<Action> actions, List<AuthorizationResult> results) {
        ApiKeys api = ApiKeys.forId(request.requestType());
        long now = clock.getAsLong();
        var principal = request.principal();
        String clientId = Objects.requireNonNullElse(request.clientId(), "");
        var client = new Client(principal.getPrincipalType(), principal.getName(), clientId, request.clientAddress());
        // Iterators, as Kafka passes wrapped Scala lists, whose get(i) walks from the start.
        var outcomes = results.iterator();
        for (Action action : actions) {
            boolean granted = outcomes.next() == AuthorizationResult.ALLOWED;
            Check check = pair(request, api, action, granted);
            boolean logged = granted ? action.logIfAllowed() : action.logIfDenied();
            if (logged && !isBetweenBrokers(check) && !isOwn(client, check) && !services.arePolling(client, check)) {
                add(client, check, request.correlationId(), now);
            }
        }
    }

    private void add(Client client, Check check, int correlationId, long now) {
        if (check.granted() && check.api() == ApiKeys.LEAVE_GROUP) {
            deduplicator.forget(client);
        }
        if (check.granted() && changesState(check.api())) {
            deduplicator.addUnfolded(client, check, correlationId, now);
        } else {
            deduplicator.add(client, check, correlationId, now);
        }
    }

    private Check pair(AuthorizableRequestContext request, ApiKeys api, Action action, boolean granted) {
        ResourcePattern resource = action.resourcePattern();
        String group = null;
        String transaction = null;
        if (Check.tiesTopicsToGroup(api) || Check.mayBeInTransaction(api)) {
            Named named = lastNamed.get();
            if (named != null && named.request == request) {
                group = resource.resourceType() == ResourceType.TOPIC ? named.group : null;
                transaction = named.transaction;
            }
            if (resource.resourceType() == ResourceType.GROUP) {
                lastNamed.set(new Named(request, resource.name(), transaction));
            } else if (resource.resourceType() == ResourceType.TRANSACTIONAL_ID) {
                lastNamed.set(new Named(request, null, resource.name()));
            }
        }
        return new Check(api, action.operation(), resource, granted, group, transaction);
    }

    /** Each of these has a time that matters. */
    private static boolean changesState(ApiKeys api) {
        return api == ApiKeys.LEAVE_GROUP
                || api == ApiKeys.CREATE_TOPICS
                || api == ApiKeys.DELETE_TOPICS
                || api == ApiKeys.DELETE_GROUPS
                || api == ApiKeys.CREATE_ACLS
                || api == ApiKeys.DELETE_ACLS;
    }

    private static boolean isBetweenBrokers(Check check) {
        return check.operation() == AclOperation.CLUSTER_ACTION
                || check.granted() && check.api() == ApiKeys.WRITE_TXN_MARKERS;
    }

    /** Anyone can claim the client id, so the principal must match too, and only writing events is passed over. */
    private boolean isOwn(Client client, Check check) {
        if (!check.granted() || !client.id().startsWith(TopicSink.CLIENT_PREFIX)) {
            return false;
        }
        ResourcePattern resource = check.resource();
        boolean writesEvents = resource.resourceType() == ResourceType.TOPIC
                ? resource.name().equals(auditTopic)
                        && (check.operation() == AclOperation.WRITE || check.operation() == AclOperation.DESCRIBE)
                : check.operation() == AclOperation.IDEMPOTENT_WRITE;
        return writesEvents && ownPrincipals.contains(client.principal());
    }
}
