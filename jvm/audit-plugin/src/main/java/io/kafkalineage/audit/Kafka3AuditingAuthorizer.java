package io.kafkalineage.audit;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.common.Endpoint;
import org.apache.kafka.common.Reconfigurable;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.NotControllerException;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.metadata.authorizer.AclMutator;
import org.apache.kafka.metadata.authorizer.ClusterMetadataAuthorizer;
import org.apache.kafka.metadata.authorizer.StandardAcl;
import org.apache.kafka.server.authorizer.AclCreateResult;
import org.apache.kafka.server.authorizer.AclDeleteResult;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;
import org.apache.kafka.server.authorizer.Authorizer;
import org.apache.kafka.server.authorizer.AuthorizerServerInfo;
import org.slf4j.LoggerFactory;

/**
 * Leaves every decision to the cluster's own authorizer, and records what it decided.
 *
 * <p>The value of {@code authorizer.class.name} up to Kafka 4.0, which lacks an interface that
 * {@link AuditingAuthorizer} must implement.
 */
public class Kafka3AuditingAuthorizer implements ClusterMetadataAuthorizer, Reconfigurable {
    private static final String ZOOKEEPER_AUTHORIZER = "kafka.security.authorizer.AclAuthorizer";

    private Authorizer delegate;
    private Settings settings;
    private Backlog backlog;
    private Deduplicator deduplicator;
    private Recorder recorder;
    private Publisher publisher;
    private Switch recording;
    private Role role;

    final Authorizer delegate() {
        return delegate;
    }

    @Override
    public void configure(Map<String, ?> config) {
        settings = Settings.of(config);
        delegate = settings.newAuthorizer();
        if (isMonitorable(delegate) && !isMonitorable(this)) {
            throw new ConfigException("On this Kafka, set authorizer.class.name=io.kafkalineage.audit.AuditingAuthorizer");
        }
        if (delegate instanceof ClusterMetadataAuthorizer && usesZooKeeper(config)) {
            // It would wait for ever for KRaft to give it the ACLs, and the broker with it.
            throw new ConfigException(
                    "With ZooKeeper, set lineage.audit.authorizer=" + ZOOKEEPER_AUTHORIZER + ", or none");
        }
        delegate.configure(config);
        recording = new Switch(Settings.enabled(config), System::currentTimeMillis);
        role = new Role(config);
        backlog = new Backlog(settings.memoryBytes() / 2);
        deduplicator = new Deduplicator(backlog, settings.memoryBytes() / 2, settings.services());
        recorder = new Recorder(
                deduplicator, settings.topic(), settings.principals(), settings.services(), System::currentTimeMillis);
    }

    private static boolean usesZooKeeper(Map<String, ?> config) {
        return config.get("zookeeper.connect") != null && Objects.toString(config.get("process.roles"), "").isBlank();
    }

    /** By name, as older Kafkas lack it. StandardAuthorizer fails each request unless it is given metrics. */
    private static boolean isMonitorable(Authorizer authorizer) {
        try {
            return Class.forName("org.apache.kafka.common.metrics.Monitorable").isInstance(authorizer);
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    @Override
    public Map<Endpoint, ? extends CompletionStage<Void>> start(AuthorizerServerInfo server) {
        var ready = delegate.start(server);
        String cluster = server.clusterResource().clusterId();
        var format = new EventFormat(cluster, server.brokerId(), role.isController(server.endpoints()), settings.topic());
        Sink sink = settings.toTopic() ? new TopicSink(settings, server.brokerId()) : new LogSink();
        publisher = new Publisher(settings, deduplicator, backlog, format, sink, recording);
        publisher.start();
        return ready;
    }

    @Override
    public List<AuthorizationResult> authorize(AuthorizableRequestContext request, List<Action> actions) {
        List<AuthorizationResult> results = delegate.authorize(request, actions);
        if (recording.isOn()) {
            try {
                recorder.record(request, actions, results);
            } catch (RuntimeException | LinkageError e) {
                backlog.lost(actions.size(), e);
            }
        }
        return results;
    }

    /** Not recorded: it asks about no resource, and the default implementation makes one up. */
    @Override
    public AuthorizationResult authorizeByResourceType(
            AuthorizableRequestContext request, AclOperation operation, ResourceType type) {
        return delegate.authorizeByResourceType(request, operation, type);
    }

    @Override
    public void close() throws IOException {
        if (publisher != null) {
            publisher.close();
        }
        if (delegate != null) {
            delegate.close();
        }
    }

    @Override
    public Set<String> reconfigurableConfigs() {
        Set<String> names = new HashSet<>(Set.of(Settings.ENABLED));
        if (delegate instanceof Reconfigurable) {
            names.addAll(((Reconfigurable) delegate).reconfigurableConfigs());
        }
        return names;
    }

    @Override
    public void validateReconfiguration(Map<String, ?> config) {
        Settings.enabled(config);
        if (delegate instanceof Reconfigurable) {
            ((Reconfigurable) delegate).validateReconfiguration(config);
        }
    }

    @Override
    public void reconfigure(Map<String, ?> config) {
        recording.set(Settings.enabled(config));
        LoggerFactory.getLogger(getClass()).info("{} is now {}", Settings.ENABLED, recording.isOn());
        if (delegate instanceof Reconfigurable) {
            ((Reconfigurable) delegate).reconfigure(config);
        }
    }

    @Override
    public List<? extends CompletionStage<AclCreateResult>> createAcls(
            AuthorizableRequestContext request, List<AclBinding> bindings) {
        return delegate.createAcls(request, bindings);
    }

    @Override
    public List<? extends CompletionStage<AclDeleteResult>> deleteAcls(
            AuthorizableRequestContext request, List<AclBindingFilter> filters) {
        return delegate.deleteAcls(request, filters);
    }

    @Override
    public Iterable<AclBinding> acls(AclBindingFilter filter) {
        return delegate.acls(filter);
    }

    @Override
    public int aclCount() {
        return delegate.aclCount();
    }

    // The rest hands the ACLs in KRaft's metadata to an authorizer that keeps them there.

    @Override
    public void setAclMutator(AclMutator mutator) {
        if (delegate instanceof ClusterMetadataAuthorizer) {
            ((ClusterMetadataAuthorizer) delegate).setAclMutator(mutator);
        }
    }

    @Override
    public AclMutator aclMutatorOrException() {
        if (delegate instanceof ClusterMetadataAuthorizer) {
            return ((ClusterMetadataAuthorizer) delegate).aclMutatorOrException();
        }
        throw new NotControllerException("This authorizer keeps no ACLs in the cluster's metadata.");
    }

    @Override
    public void completeInitialLoad() {
        if (delegate instanceof ClusterMetadataAuthorizer) {
            ((ClusterMetadataAuthorizer) delegate).completeInitialLoad();
        }
    }

    @Override
    public void completeInitialLoad(Exception failure) {
        if (delegate instanceof ClusterMetadataAuthorizer) {
            ((ClusterMetadataAuthorizer) delegate).completeInitialLoad(failure);
        }
    }

    @Override
    public void loadSnapshot(Map<Uuid, StandardAcl> acls) {
        if (delegate instanceof ClusterMetadataAuthorizer) {
            ((ClusterMetadataAuthorizer) delegate).loadSnapshot(acls);
        }
    }

    @Override
    public void addAcl(Uuid id, StandardAcl acl) {
        if (delegate instanceof ClusterMetadataAuthorizer) {
            ((ClusterMetadataAuthorizer) delegate).addAcl(id, acl);
        }
    }

    @Override
    public void removeAcl(Uuid id) {
        if (delegate instanceof ClusterMetadataAuthorizer) {
            ((ClusterMetadataAuthorizer) delegate).removeAcl(id);
        }
    }
}
