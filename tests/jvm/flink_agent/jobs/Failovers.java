import java.nio.file.*;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Sums 600 random numbers, and fails twice on the way, each time some records after a checkpoint. */
public class Failovers {
    static void run(StreamExecutionEnvironment env, Path result) throws Exception {
        String file = result.toString();
        env.fromSource(new NumberSequenceSource(1, 600), WatermarkStrategy.noWatermarks(), "numbers")
                .map(new Tag()).name("tag")
                .keyBy(tag -> 0, Types.INT).reduce(Long::sum).name("sum")
                .rebalance().map(sum -> {
                    Files.writeString(Path.of(file), sum.toString());
                    return sum;
                }).name("no state");
        env.execute("checkpoints");
    }

    static class Tag extends RichMapFunction<Long, Long> implements CheckpointedFunction, CheckpointListener {
        private int seen;
        private long firstCheckpointAfterFive = Long.MAX_VALUE;
        private int failAt = Integer.MAX_VALUE;

        public Long map(Long number) throws InterruptedException {
            if (getRuntimeContext().getTaskInfo().getAttemptNumber() < 2) {
                Thread.sleep(30);
                if (++seen == failAt) {
                    throw new ArithmeticException();
                }
            }
            return ThreadLocalRandom.current().nextLong(1L << 40);
        }

        public void initializeState(FunctionInitializationContext context) {}

        /** A failure straight after a checkpoint would leave nothing to roll back. */
        public void snapshotState(FunctionSnapshotContext context) {
            failAt = Math.max(failAt, seen + 2);
        }

        public void notifyCheckpointComplete(long id) {
            if (id > firstCheckpointAfterFive) {
                failAt = Math.min(failAt, seen + 4);
            } else if (seen > 5) {
                firstCheckpointAfterFive = id;
            }
        }
    }
}
