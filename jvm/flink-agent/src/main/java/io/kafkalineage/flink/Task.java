package io.kafkalineage.flink;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One attempt of one subtask. Flink gives each a thread of its own, on which it builds and opens the operators. */
final class Task {
    static final Logger LOG = LoggerFactory.getLogger("flink-trace");

    private static final ThreadLocal<Task> OF_THREAD = new ThreadLocal<>();
    private static final ThreadLocal<Boolean> DECIDED = ThreadLocal.withInitial(() -> false);

    final Environment environment;
    final Settings settings;
    final long run;
    final long started = System.currentTimeMillis();
    /** The checkpoint that the task's state came from, or 0. */
    final long restored;
    final TraceWriter writer;
    final TraceWriter.Lines lines;
    final List<TracedOutput> sources = new ArrayList<>();

    /** The last checkpoint whose barrier the task has passed. */
    long checkpoint;

    private final Map<Object, Recorder> recorders = new IdentityHashMap<>();

    private Task(Environment environment, Settings settings) {
        this.environment = environment;
        this.settings = settings;
        run = environment.getJobID().getLowerPart() ^ environment.getJobID().getUpperPart();
        restored = environment.getTaskStateManager().getRestoreCheckpointId().orElse(0L);
        checkpoint = restored;
        lines = TraceWriter.join(run, settings);
        writer = lines.writer();
        writer.describe("job", line("job")
                .field("name").string(environment.getJobInfo().getJobName())
                .field("runtime").string("jvm")
                .field("time").number(started)
                .field("sample").raw(Double.toString(settings.sample))
                .field("flink_job_id").string(environment.getJobID().toHexString()));
    }

    /** The calling thread's task, or null if its job is not to be traced. */
    static Task start(StreamTask<?, ?> streamTask) {
        if (!DECIDED.get()) {
            DECIDED.set(true);
            Environment environment = streamTask.getEnvironment();
            Map<String, String> configuration =
                    new HashMap<>(environment.getTaskManagerInfo().getConfiguration().toMap());
            configuration.putAll(environment.getJobConfiguration().toMap());
            try {
                if (Settings.wantsTracing(configuration)) {
                    refuseUnsupported(environment.getJobType(), configuration);
                    OF_THREAD.set(new Task(environment, new Settings(configuration)));
                }
            } catch (IllegalArgumentException refusal) {
                LOG.error("Job {} runs untraced: {}", environment.getJobInfo().getJobName(), refusal.getMessage());
            }
        }
        return OF_THREAD.get();
    }

    static Task ofThread() {
        return OF_THREAD.get();
    }

    static Recorder recorderOf(Object operator) {
        Task task = OF_THREAD.get();
        return task == null ? null : task.recorders.get(operator);
    }

    static Recorder recorderUsing(KeyedStateBackend<?> backend) {
        Task task = OF_THREAD.get();
        return task == null ? null : task.recorders.values().stream()
                .filter(recorder -> recorder.guard(false, () -> recorder.operator.backend() == backend))
                .findFirst()
                .orElse(null);
    }

    Recorder add(Object flinkOperator, StreamConfig config) {
        Recorder recorder = new Recorder(this, new Operator(this, flinkOperator, config));
        recorders.put(flinkOperator, recorder);
        recorder.operator.describe();
        return recorder;
    }

    /** Null where several sources are chained to one operator, as it is then unknown whose reader is being made. */
    TracedOutput onlySource() {
        return sources.size() == 1 ? sources.get(0) : null;
    }

    /** The start of a line of the trace. */
    Json line(String kind) {
        return new Json().raw("{\"v\":1").field("kind").string(kind).field("run").id(run);
    }

    /** @throws IllegalArgumentException if no part of such a job can be traced */
    static void refuseUnsupported(JobType type, Map<String, String> configuration) {
        if (type == JobType.BATCH) {
            throw new IllegalArgumentException("batch execution sorts records away from their ids");
        }
        if (isOn(configuration, "execution.checkpointing.unaligned", "execution.checkpointing.unaligned.enabled")) {
            throw new IllegalArgumentException("unaligned checkpoints would save ids that only the agent can read");
        }
        if (isOn(configuration, "state.backend.changelog.enabled", "state.changelog.enabled")) {
            throw new IllegalArgumentException("the changelog state backend is not covered");
        }
    }

    private static boolean isOn(Map<String, String> configuration, String oldKey, String key) {
        return Boolean.parseBoolean(configuration.getOrDefault(key, configuration.get(oldKey)));
    }
}
