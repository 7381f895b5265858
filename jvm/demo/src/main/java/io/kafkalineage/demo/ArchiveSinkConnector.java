package io.kafkalineage.demo;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;

/**
 * Appends each record's value to {@code archive.jsonl}, in the folder that the system property {@code demo.archive}
 * names, or the temporary folder. The path is no connector setting, as the demo's Connect takes those from anyone.
 */
public final class ArchiveSinkConnector extends SinkConnector {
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
        return List.of(config);
    }

    @Override
    public ConfigDef config() {
        return new ConfigDef();
    }

    @Override
    public String version() {
        return VERSION;
    }

    @Override
    public void stop() {}

    public static final class Task extends SinkTask {
        private final Path file =
                Path.of(System.getProperty("demo.archive", System.getProperty("java.io.tmpdir")), "archive.jsonl");

        @Override
        public void start(Map<String, String> config) {}

        @Override
        public void put(Collection<SinkRecord> records) {
            try {
                Files.write(file, records.stream().map(record -> String.valueOf(record.value())).toList(), CREATE, APPEND);
            } catch (IOException e) {
                throw new ConnectException("Cannot append to " + file, e);
            }
        }

        @Override
        public String version() {
            return VERSION;
        }

        @Override
        public void stop() {}
    }
}
