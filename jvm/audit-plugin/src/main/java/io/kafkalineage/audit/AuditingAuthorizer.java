package io.kafkalineage.audit;

import org.apache.kafka.common.metrics.Monitorable;
import org.apache.kafka.common.metrics.PluginMetrics;

/** The value of {@code authorizer.class.name} on Kafka 4.1 and later. */
public final class AuditingAuthorizer extends Kafka3AuditingAuthorizer implements Monitorable {
    @Override
    public void withPluginMetrics(PluginMetrics metrics) {
        if (delegate() instanceof Monitorable) {
            ((Monitorable) delegate()).withPluginMetrics(metrics);
        }
    }
}
