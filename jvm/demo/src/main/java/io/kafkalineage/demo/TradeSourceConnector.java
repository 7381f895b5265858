package io.kafkalineage.demo;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;

/** Makes up five stock trades a second, as JSON text with the fields of Confluent's Datagen {@code stock_trades}. */
public final class TradeSourceConnector extends SourceConnector {
    private static final String TOPIC = "kafka.topic";
    private static final String VERSION = "0.1.0";

    private Map<String, String> config;

    @Override
    public void start(Map<String, String> config) {
        this.config = config;
    }

    @Override
    public Class<Task> taskClass() {
        return Task.class;
    }

    @Override
    public List<Map<String, String>> taskConfigs(int tasks) {
        return Collections.nCopies(tasks, config);
    }

    @Override
    public ConfigDef config() {
        return new ConfigDef().define(TOPIC, ConfigDef.Type.STRING, ConfigDef.Importance.HIGH, "The topic to write.");
    }

    @Override
    public String version() {
        return VERSION;
    }

    @Override
    public void stop() {}

    public static final class Task extends SourceTask {
        private static final List<String> SYMBOLS = List.of("ZBZX", "ZJZZT", "ZTEST", "ZVV", "ZWZZT");

        private final Random random = new Random();
        private String topic;

        @Override
        public void start(Map<String, String> config) {
            topic = config.get(TOPIC);
        }

        @Override
        public List<SourceRecord> poll() throws InterruptedException {
            Thread.sleep(200);
            String symbol = SYMBOLS.get(random.nextInt(SYMBOLS.size()));
            String trade = String.format(
                    Locale.ROOT,
                    "{\"side\":\"%s\",\"quantity\":%d,\"symbol\":\"%s\",\"price\":%d,\"account\":\"A%d\",\"userid\":\"User_%d\"}",
                    random.nextBoolean() ? "BUY" : "SELL",
                    random.nextInt(1, 5000),
                    symbol,
                    random.nextInt(5, 500),
                    random.nextInt(100, 110),
                    random.nextInt(1, 10));
            return List.of(new SourceRecord(null, null, topic, Schema.STRING_SCHEMA, symbol, Schema.STRING_SCHEMA, trade));
        }

        @Override
        public String version() {
            return VERSION;
        }

        @Override
        public void stop() {}
    }
}
