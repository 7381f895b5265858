import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.client.ClientUtils;
import org.apache.flink.client.program.PackagedProgram;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.DefaultExecutorServiceLoader;
import org.apache.flink.runtime.minicluster.*;
import org.apache.flink.util.ExceptionUtils;

/** Submits programs, unchanged, to one cluster, and keeps what each prints: {@code Examples FOLDER LIST.json}. */
public class Examples {
    public static class Example {
        public String name;
        public String main;
        public List<String> arguments;
        /** One that never ends is cancelled once it has printed this many lines, or run this long. */
        public int lines;
        public int seconds;
    }

    public static void main(String[] arguments) throws Exception {
        Run.exitOnFailure();
        Path folder = Files.createDirectories(Path.of(arguments[0]));
        Configuration config = Run.local();
        config.setString("flink-trace.to", folder.resolve("trace").toString());
        config.setString("restart-strategy.type", "none");
        config.setString("rest.port", "0");
        MiniCluster cluster = new MiniCluster(
                new MiniClusterConfiguration.Builder().setConfiguration(config).setNumSlotsPerTaskManager(8).build());
        cluster.start();
        Configuration client = new Configuration(config);
        client.setString("execution.target", "remote");
        client.setString("execution.attached", "true");
        client.setString("rest.address", "127.0.0.1");
        client.setString("rest.port", "" + cluster.getRestAddress().get().getPort());
        String port = serveText();
        for (Example example : Patterns.JSON.readValue(new File(arguments[1]), Example[].class)) {
            example.arguments.replaceAll(argument -> argument.equals("PORT") ? port : argument);
            try {
                Files.writeString(folder.resolve(example.name + ".txt"), run(example, cluster, client));
            } catch (ExecutionException failure) {
                Files.writeString(
                        folder.resolve(example.name + ".failure"), ExceptionUtils.stringifyException(failure));
            }
        }
        System.exit(0);
    }

    static String run(Example example, MiniCluster cluster, Configuration client) throws Exception {
        var printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true));
        var program = PackagedProgram.newBuilder().setEntryPointClassName(example.main)
                .setArguments(example.arguments.toArray(String[]::new)).build();
        var running = new FutureTask<Void>(() -> {
            ClientUtils.executeProgram(
                    new DefaultExecutorServiceLoader(), new Configuration(client), program, false, true);
            return null;
        });
        new Thread(running).start();
        boolean cancelled = false;
        for (long ticks = 0; !running.isDone(); Thread.sleep(100)) {
            for (var job : cluster.listJobs().get()) {
                if (job.getJobState() == JobStatus.RUNNING && (++ticks > example.seconds * 10L
                        || printed.toString().lines().count() > example.lines)) {
                    cancelled = true;
                    cluster.cancelJob(job.getJobId()).get();
                }
            }
        }
        try {
            running.get();
        } catch (ExecutionException ended) {
            String cause = ExceptionUtils.stringifyException(ended);
            if (cause.contains("wahahahaha")) {
                // The async example fails one request in a thousand on purpose.
                return run(example, cluster, client);
            }
            if (!cancelled || !cause.contains("JobCancellationException")) {
                throw ended;
            }
        }
        return printed.toString();
    }

    /** For the socket example, which stops if the connection closes. */
    static String serveText() throws IOException {
        var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        new Thread(new FutureTask<>(() -> {
            Socket reader = server.accept();
            reader.getOutputStream().write("one two three\n".getBytes());
            return reader.getInputStream().read();
        })).start();
        return "" + server.getLocalPort();
    }
}
