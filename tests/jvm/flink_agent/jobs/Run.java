import java.nio.file.*;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.*;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.execution.*;
import org.apache.flink.runtime.minicluster.*;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.InstantiationUtil;

/** Runs scenarios in one JVM: {@code Run FOLDER SCENARIO...}. The tests judge the files that it leaves. */
public class Run {
    /** Each gives a list of its true sources' numbers. */
    static final Map<String, String> QUERIES = new TreeMap<>(Map.of(
            "where", "SELECT CAST(n AS STRING) FROM items WHERE MOD(n, 3) > 0",
            "unnest", "SELECT CAST(copy AS STRING) FROM items CROSS JOIN UNNEST(ARRAY[n, n]) AS copies (copy)",
            "group by", "SELECT LISTAGG(CAST(n AS STRING)) FROM items GROUP BY k",
            "sql join", "SELECT a.n || ',' || b.n FROM (SELECT k, CAST(n AS STRING) n FROM items WHERE MOD(n, 4) > 0) a"
                    + " JOIN (SELECT k, CAST(n AS STRING) n FROM items WHERE MOD(n, 4) = 0) b ON a.k = b.k",
            "left join", "SELECT CONCAT_WS(',', CAST(a.n AS STRING), CAST(b.n AS STRING)) FROM items a"
                    + " LEFT JOIN (SELECT * FROM items WHERE n > 57) b ON a.k = b.k",
            "top 1", ranked(1),
            "top 2", ranked(2),
            "semi join", "SELECT CAST(n AS STRING) FROM items WHERE k IN (SELECT k FROM items WHERE n > 57)"));

    static Path work;

    static String ranked(int top) {
        return "SELECT CAST(n AS STRING) FROM (SELECT n, ROW_NUMBER() OVER (PARTITION BY k ORDER BY n DESC) place"
                + " FROM items) WHERE place <= " + top;
    }

    public static void main(String[] arguments) throws Exception {
        exitOnFailure();
        work = Path.of(arguments[0]);
        for (String name : Arrays.copyOfRange(arguments, 1, arguments.length)) {
            long started = System.currentTimeMillis();
            switch (name) {
                case "untraced", "traced" -> patterns(name);
                case "rocksdb" -> patterns(name, "state.backend.type", "rocksdb", "pipeline.object-reuse", "true");
                case "sampled" -> patterns(name, "flink-trace.sample", "0", "flink-trace.sample-by", "key",
                        "flink-trace.always", "k1,k3", "flink-trace.mask", "pin");
                case "sql-untraced", "sql-traced" -> sql(name);
                case "failover" -> small(name, "restart-strategy.type", "fixed-delay",
                        "restart-strategy.fixed-delay.delay", "100 ms");
                case "checkpoints" -> Failovers.run(environment(name, "restart-strategy.type", "fixed-delay",
                        "restart-strategy.fixed-delay.attempts", "2", "restart-strategy.fixed-delay.delay", "50 ms",
                        "execution.checkpointing.interval", "200 ms"), work.resolve("checkpoints.txt"));
                case "strange" -> strange(name);
                case "strange-sampled" -> strange(name, "flink-trace.sample", "0", "flink-trace.sample-by", "key",
                        "flink-trace.always", "k1");
                case "misnamed" -> small(name, "flink-trace.sample", "0.01", "flink-trace.sample-by", "card");
                case "build" -> build();
                case "submit" -> submit();
                case "unwritable" -> small(name, "flink-trace.to", Files.createFile(work.resolve("a file")).toString());
                case "unaligned" -> small(name, "execution.checkpointing.unaligned.enabled", "true");
                case "mistyped" -> small(name, "flink-trace.masks", "pin");
                case "kafka" -> small(name, "flink-trace.to", System.getenv("TRACE_TO"), "flink-trace.max-value-bytes",
                        "20",
                        "flink-trace.kafka.security.protocol", "SASL_PLAINTEXT", "flink-trace.kafka.sasl.mechanism",
                                "PLAIN",
                        "flink-trace.kafka.sasl.jaas.config", System.getenv("TRACE_JAAS"));
                case "linger" -> {
                    // The flush at exit waits only a few seconds, and a busy machine can take longer to sign in.
                    while (!Files.exists(work.resolve("done"))) {
                        Thread.sleep(100);
                    }
                }
                default -> turn(Integer.parseInt(name.replace("turn-", "")));
            }
            System.err.println(name + ": " + (System.currentTimeMillis() - started) + " ms");
        }
        System.exit(0);
    }

    /** Flink's threads would keep the JVM alive. */
    static void exitOnFailure() {
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            System.exit(1);
        });
    }

    static Configuration local() {
        Configuration config = new Configuration();
        for (String host : List.of("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")) {
            config.setString(host, "127.0.0.1");
        }
        config.setString("parallelism.default", "1");
        config.setString("taskmanager.memory.network.min", "128m");
        config.setString("taskmanager.memory.network.max", "128m");
        return config;
    }

    static StreamExecutionEnvironment environment(String name, String... pairs) {
        Configuration config = local();
        config.setString("flink-trace.to", work.resolve(name + "-trace").toString());
        for (int i = 0; i < pairs.length; i += 2) {
            config.setString(pairs[i], pairs[i + 1]);
        }
        return StreamExecutionEnvironment.getExecutionEnvironment(config);
    }

    static void patterns(String name, String... options) throws Exception {
        var env = environment(name, options);
        note(name, labelled(Patterns.every(Patterns.timed(env.fromData(Patterns.inputs()).name("inputs")))));
        env.execute(name);
    }

    static void sql(String name) throws Exception {
        var env = environment(name);
        var tables = items(env);
        note(name, QUERIES.keySet().stream().map(pattern -> query(tables, pattern)).toList());
        env.execute(name);
    }

    static StreamTableEnvironment items(StreamExecutionEnvironment env) throws Exception {
        var tables = StreamTableEnvironment.create(env);
        Path file = Files.write(work.resolve("items.csv"),
                IntStream.range(0, 60).mapToObj(n -> n + ",k" + n % 5).toList());
        tables.executeSql("CREATE TABLE items (n INT, k STRING)"
                + " WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '" + file + "')");
        return tables;
    }

    /** As a client does, which may lack the agent. */
    static void build() throws Exception {
        var env = environment("built", "flink-trace.sample", "0", "flink-trace.sample-by", "k",
                "flink-trace.always", "k1");
        note("built", List.of(query(items(env), "group by")));
        Files.write(work.resolve("job"), InstantiationUtil.serializeObject(env.getStreamGraph().getJobGraph()));
    }

    static void submit() throws Exception {
        var cluster = new MiniCluster(
                new MiniClusterConfiguration.Builder().setConfiguration(local()).withRandomPorts().build());
        cluster.start();
        byte[] job = Files.readAllBytes(work.resolve("job"));
        cluster.executeJobBlocking(InstantiationUtil.deserializeObject(job, Run.class.getClassLoader()));
    }

    /** Takes a quarter of the inputs, with the state that the turn before saved. No operator has a uid. */
    static void turn(int turn) throws Exception {
        Path folder = Files.createDirectories(work.resolve("quarters"));
        Path last = work.resolve("last-savepoint");
        var env = turn == 0 ? environment("restored")
                : environment("restored", "execution.state-recovery.path", Files.readString(last));
        var source = FileSource.forRecordStreamFormat(new TextLineInputFormat(),
                new org.apache.flink.core.fs.Path(folder.toUri()))
                .monitorContinuously(Duration.ofMillis(200)).build();
        Files.write(folder.resolve("turn-" + turn), Patterns.inputs().subList(turn * 15, turn * 15 + 15));
        DataStream<Patterns.Item> items =
                Patterns.timed(env.fromSource(source, WatermarkStrategy.noWatermarks(), "inputs"));
        var tables = StreamTableEnvironment.create(env);
        tables.createTemporaryView("items",
                tables.sqlQuery("SELECT `from`[1] n, `key` k FROM " + tables.fromDataStream(items)));
        List<DataStream<String>> streams = new ArrayList<>(labelled(Patterns.stateful(items)));
        List.of("group by", "sql join", "top 1", "top 2").forEach(pattern -> streams.add(query(tables, pattern)));
        note("restored", streams);

        JobClient job = env.executeAsync("turn " + turn);
        Path outputs = work.resolve("restored.jsonl");
        while (!Files.exists(outputs) || Files.readString(outputs).split("value state", -1).length <= turn * 15 + 15) {
            if (job.getJobExecutionResult().isDone()) {
                job.getJobExecutionResult().get();
            }
            Thread.sleep(100);
        }
        Files.writeString(last, stop(job, turn == 3));
        job.getJobExecutionResult().get();
    }

    /** Flink refuses a savepoint until its last task has started, which can be after the first outputs. */
    static String stop(JobClient job, boolean drain) throws Exception {
        String savepoints = work.resolve("savepoints").toString();
        while (true) {
            try {
                return job.stopWithSavepoint(drain, savepoints, SavepointFormatType.CANONICAL).get();
            } catch (ExecutionException refused) {
                if (!ExceptionUtils.stringifyException(refused).contains("Not all required tasks")) {
                    throw refused;
                }
                Thread.sleep(200);
            }
        }
    }

    static void small(String name, String... options) throws Exception {
        var env = environment(name, options);
        var items = Patterns.timed(env.fromData(Patterns.inputs())).map(new FailOnce(name.equals("failover")))
                .name("fails");
        note(name, labelled(Map.of("reduce", items.keyBy(item -> item.key).reduce(Patterns::merge))));
        env.execute(name);
    }

    /** What the agent does not know, and what makes it fail. */
    static void strange(String name, String... options) throws Exception {
        var env = environment(name, options);
        var items = Patterns.timed(env.fromData(Patterns.inputs()));
        note(name, labelled(Map.of(
                "own operator", items.transform("at the end", items.getType(), new StreamMap()),
                "agent fails", items.keyBy(item -> item.key).process(new SpoilsItsSidecar()).name("spoils"),
                "reduce", items.keyBy(item -> item.key).reduce(Patterns::merge))));
        env.execute(name);
    }

    /** Puts rubbish where the agent keeps its marks, halfway through the inputs. */
    static class SpoilsItsSidecar extends Patterns.Total {
        public void processElement(Patterns.Item item, Context context, Collector<Patterns.Item> out) throws Exception {
            if (item.from[0] == 31) {
                ValueState<long[]> marks = getRuntimeContext()
                        .getState(new ValueStateDescriptor<>("flink-trace.1.state.total", long[].class));
                marks.update(new long[0]);
            }
            super.processElement(item, context, out);
        }
    }

    static class FailOnce extends RichMapFunction<Patterns.Item, Patterns.Item> {
        private final boolean fails;

        FailOnce(boolean fails) {
            this.fails = fails;
        }

        public Patterns.Item map(Patterns.Item item) {
            if (fails && item.from[0] == 2 && getRuntimeContext().getTaskInfo().getAttemptNumber() == 0) {
                throw new ArithmeticException();
            }
            return item;
        }
    }

    static DataStream<String> query(StreamTableEnvironment tables, String pattern) {
        return tables.toChangelogStream(tables.sqlQuery(QUERIES.get(pattern))).map(row -> {
            boolean retracts = row.getKind() == RowKind.DELETE || row.getKind() == RowKind.UPDATE_BEFORE;
            int[] from = Arrays.stream(row.<String>getFieldAs(0).split(",")).mapToInt(Integer::parseInt).sorted()
                    .toArray();
            return line(pattern + (retracts ? ", retracted" : ""), from);
        });
    }

    static List<DataStream<String>> labelled(Map<String, DataStream<Patterns.Item>> streams) {
        List<DataStream<String>> lines = new ArrayList<>();
        streams.forEach((pattern, stream) -> lines.add(stream.map(item -> line(pattern, item.from))));
        return lines;
    }

    static String line(String pattern, int[] from) {
        return "{\"pattern\": \"" + pattern + "\", \"from\": " + Arrays.toString(from) + "}";
    }

    static void note(String name, List<DataStream<String>> streams) {
        String file = work.resolve(name + ".jsonl").toString();
        streams.stream().reduce(DataStream::union).orElseThrow().map(line -> {
            Files.writeString(Path.of(file), line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            return line;
        }).sinkTo(new DiscardingSink<>()).name("outputs");
    }
}
