import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.time.Duration;
import java.util.*;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** {@code Overhead FOLDER} runs each JOB,MODE,RECORDS of its input, and answers with a line of JSON. */
public class Overhead {
    static final int KEYS = 1000;
    static final ObjectMapper JSON = new ObjectMapper();
    static final Map<String, String> QUERIES = Map.of(
            "tumble", "SELECT MAX(id), SUM(amount) FROM TABLE(TUMBLE(TABLE payments, DESCRIPTOR(rowtime),"
                    + " INTERVAL '100' SECOND(3))) WHERE amount > 9 GROUP BY card, window_start, window_end",
            "top-n", "SELECT id, amount FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY card ORDER BY id DESC) AS place"
                    + " FROM payments) WHERE place <= 3");
    static volatile long[] first;
    static volatile long[] last;

    public static class Payment {
        public long id;
        public String card;
        public long amount;
    }

    public static void main(String[] arguments) throws Exception {
        Path work = Path.of(arguments[0]);
        for (Scanner input = new Scanner(System.in); input.hasNextLine();) {
            String[] parts = input.nextLine().split(",");
            run(parts[0], parts[1], Long.parseLong(parts[2]), work.resolve("trace"));
            long[] trace = weighAndDelete(work.resolve("trace"));
            Map<String, Object> result = Map.of("job", parts[0], "mode", parts[1], "records", Long.parseLong(parts[2]),
                    "wall", (last[0] - first[0]) / 1e9, "cpu", (last[1] - first[1]) / 1e9, "bytes", trace[0], "lost",
                            trace[1]);
            System.out.println(JSON.writeValueAsString(result));
        }
    }

    static void run(String job, String mode, long records, Path traces) throws Exception {
        Configuration config = Configuration.fromMap(Map.of(
                "rest.bind-address", "127.0.0.1", "jobmanager.bind-host", "127.0.0.1", "taskmanager.bind-host",
                        "127.0.0.1",
                "parallelism.default", "1", "flink-trace.to", traces.toString(), "flink-trace.max-folder-bytes", "1e10",
                "flink-trace.sample", mode.equals("sampled") ? "0.01" : "1", "flink-trace.sample-by", "card"));
        var env = StreamExecutionEnvironment.getExecutionEnvironment(config);
        DataStream<Payment> payments;
        if (job.equals("json")) {
            var source = new DataGeneratorSource<>(number -> text(payment(number)), records, Types.STRING);
            payments = env.fromSource(source, WatermarkStrategy.noWatermarks(), "text")
                    .map(text -> JSON.readValue(text, Payment.class))
                    .assignTimestampsAndWatermarks(inOrder());
        } else {
            var source = new DataGeneratorSource<>(Overhead::payment, records, Types.POJO(Payment.class));
            payments = env.fromSource(source, inOrder(), "payments");
        }
        DataStream<Long> ids = QUERIES.containsKey(job) ? query(env, payments, QUERIES.get(job)) : payments
                .filter(payment -> payment.amount > 9)
                .map(payment -> sum(payment, payment))
                .keyBy(payment -> payment.card)
                .window(TumblingEventTimeWindows.of(Duration.ofSeconds(100)))
                .reduce(Overhead::sum)
                .map(total -> total.id);
        ids.filter(id -> {
            if (id >= records - 10) {
                last = clocks();
            }
            return true;
        }).sinkTo(new DiscardingSink<>());
        env.execute(job);
    }

    static DataStream<Long> query(StreamExecutionEnvironment env, DataStream<Payment> payments, String query) {
        var tables = StreamTableEnvironment.create(env);
        tables.createTemporaryView("payments", payments, Schema.newBuilder()
                .columnByMetadata("rowtime", "TIMESTAMP_LTZ(3)").watermark("rowtime", "SOURCE_WATERMARK()").build());
        return tables.toChangelogStream(tables.sqlQuery(query)).map(row -> row.<Long>getFieldAs(0), Types.LONG);
    }

    static WatermarkStrategy<Payment> inOrder() {
        return WatermarkStrategy.<Payment>forMonotonousTimestamps()
                .withTimestampAssigner((payment, time) -> payment.id);
    }

    static Payment payment(long number) {
        if (number == 0) {
            first = clocks();
        }
        Payment payment = new Payment();
        payment.id = number;
        payment.card = "card-" + number % KEYS;
        payment.amount = number % 97;
        return payment;
    }

    static String text(Payment payment) {
        return "{\"id\":" + payment.id + ",\"card\":\"" + payment.card + "\",\"amount\":" + payment.amount + "}";
    }

    static Payment sum(Payment older, Payment newer) {
        Payment total = new Payment();
        total.id = newer.id;
        total.card = newer.card;
        total.amount = older.amount + newer.amount;
        return total;
    }

    static long[] clocks() {
        return new long[] {System.nanoTime(),
                ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos()};
    }

    /** The trace's bytes and lost events, once its writer has ended. */
    static long[] weighAndDelete(Path traces) throws Exception {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().equals("flink-trace")) {
                thread.join();
            }
        }
        long[] totals = {0, 0};
        if (Files.exists(traces)) {
            try (var files = Files.walk(traces)) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    String text = Files.readString(file, StandardCharsets.ISO_8859_1);
                    totals[0] += text.length();
                    for (int at = text.indexOf("\"count\":"); at >= 0; at = text.indexOf("\"count\":", at + 1)) {
                        totals[1] += Long.parseLong(text.substring(at + "\"count\":".length(), text.indexOf(',', at)));
                    }
                    Files.delete(file);
                }
            }
        }
        return totals;
    }
}
