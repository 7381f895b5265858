package io.kafkalineage.audit;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.metrics.Monitorable;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;

/**
 * The plugin, but for one client id, whose requests go straight to StandardAuthorizer. So one JVM serves both sides of
 * benchmarks/plugin.py. It also measures each call, and prints the figures when the client "report" makes a request.
 */
public final class SwitchingAuthorizer extends Kafka3AuditingAuthorizer implements Monitorable {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private volatile Map<String, Calls> sides = newSides();

    @Override
    public void withPluginMetrics(PluginMetrics metrics) {
        ((Monitorable) delegate()).withPluginMetrics(metrics);
    }

    @Override
    public List<AuthorizationResult> authorize(AuthorizableRequestContext request, List<Action> actions) {
        String client = String.valueOf(request.clientId());
        Calls calls = sides.get(client);
        if (calls == null) {
            if (client.equals("report")) {
                sides.forEach((side, measured) -> System.out.println("authorize " + side + " " + measured));
                sides = newSides();
            }
            return super.authorize(request, actions);
        }
        long allocated = THREADS.getCurrentThreadAllocatedBytes();
        long began = System.nanoTime();
        var results = calls.audited ? super.authorize(request, actions) : delegate().authorize(request, actions);
        calls.add(System.nanoTime() - began, THREADS.getCurrentThreadAllocatedBytes() - allocated);
        return results;
    }

    private static Map<String, Calls> newSides() {
        return Map.of("plain", new Calls(false), "again", new Calls(false), "audit", new Calls(true));
    }

    private static final class Calls {
        private static final int STEP_NANOS = 10;

        final boolean audited;
        private final AtomicLongArray byDuration = new AtomicLongArray(2000);
        private final LongAdder count = new LongAdder();
        private final LongAdder bytes = new LongAdder();

        Calls(boolean audited) {
            this.audited = audited;
        }

        void add(long nanos, long allocated) {
            byDuration.incrementAndGet((int) Math.min(nanos / STEP_NANOS, byDuration.length() - 1));
            count.increment();
            bytes.add(allocated);
        }

        /** The median nanoseconds, as a mean would count the time that a thread was descheduled; and the mean bytes. */
        @Override
        public String toString() {
            int step = 0;
            for (long left = count.sum() / 2; left > byDuration.get(step); step++) {
                left -= byDuration.get(step);
            }
            return step * STEP_NANOS + " " + bytes.sum() / Math.max(1, count.sum());
        }
    }
}
