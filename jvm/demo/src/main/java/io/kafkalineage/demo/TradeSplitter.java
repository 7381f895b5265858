package io.kafkalineage.demo;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.KStream;

/** Splits JSON trades into buys, sells and those under 100. Its one argument is a client properties file. */
public final class TradeSplitter {
    private static final ObjectMapper JSON = new ObjectMapper();

    private TradeSplitter() {}

    public static void main(String[] arguments) throws IOException {
        Properties config = new Properties();
        config.put(StreamsConfig.APPLICATION_ID_CONFIG, "trade-splitter");
        config.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        config.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        config.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 5_000);
        // Streams does not leave its group when it stops, so a restart waits this long.
        config.put("session.timeout.ms", 10_000);
        try (var file = Files.newBufferedReader(Path.of(arguments[0]))) {
            config.load(file);
        }

        StreamsBuilder builder = new StreamsBuilder();
        KStream<String, String> trades = builder.stream("stock_trades");
        trades.filter((key, trade) -> field(trade, "side").asText().equals("BUY")).to("stock_trades_buy");
        trades.filter((key, trade) -> field(trade, "side").asText().equals("SELL")).to("stock_trades_sell");
        trades.filter((key, trade) -> field(trade, "price").asDouble(Double.NaN) < 100).to("stock_trades_under_100");

        KafkaStreams streams = new KafkaStreams(builder.build(), config);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> streams.close(Duration.ofSeconds(5))));
        streams.start();
    }

    private static JsonNode field(String trade, String name) {
        try {
            return trade == null ? MissingNode.getInstance() : JSON.readTree(trade).path(name);
        } catch (JsonProcessingException e) {
            return MissingNode.getInstance();
        }
    }
}
