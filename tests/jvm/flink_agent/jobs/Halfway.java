import java.nio.file.*;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.*;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** A cluster that outlives its one job, which waits halfway until a file exists: {@code Halfway PORT FILE}. */
public class Halfway {
    public static void main(String[] arguments) throws Exception {
        Run.exitOnFailure();
        Configuration config = Run.local();
        config.setString("rest.bind-port", arguments[0]);
        config.setString("metrics.fetcher.update-interval", "200 ms");
        var cluster = new MiniCluster(new MiniClusterConfiguration.Builder().setConfiguration(config).build());
        cluster.start();
        var env = StreamExecutionEnvironment.getExecutionEnvironment(config);
        String go = arguments[1];
        env.fromSequence(0, 999).filter(number -> {
            while (number == 500 && !Files.exists(Path.of(go))) {
                Thread.sleep(50);
            }
            return number % 2 == 0;
        }).name("even").map(number -> number).name("copy").keyBy(number -> number % 7).reduce(Long::sum).name("sum")
                .sinkTo(new DiscardingSink<>());
        cluster.executeJobBlocking(env.getStreamGraph().getJobGraph());
        Thread.currentThread().join();
    }
}
