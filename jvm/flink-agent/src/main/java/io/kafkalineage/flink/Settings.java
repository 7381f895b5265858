package io.kafkalineage.flink;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The {@code flink-trace.*} keys of Flink's configuration. */
final class Settings {
    static final String PREFIX = "flink-trace.";

    private static final String KAFKA = "kafka.";
    private static final Pattern KAFKA_ADDRESS = Pattern.compile("kafka://([^/@\\s]+)(?:/([\\w.-]+)?)?");

    final String to;
    final String kafkaServers;
    final String kafkaTopic;
    final Map<String, String> kafka = new HashMap<>();
    final double sample;
    final String sampleBy;
    final Set<String> always;
    final Set<String> mask;
    final boolean hideKeys;
    final int maxValueBytes;
    final int maxParents;
    final long maxBufferBytes;
    final long maxFolderBytes;

    private final Map<String, String> unread = new HashMap<>();

    /** @throws IllegalArgumentException if a key is unknown or its value is bad: a mistyped mask must not leak data */
    Settings(Map<String, String> configuration) {
        configuration.forEach((key, value) -> {
            if (key.startsWith(PREFIX + KAFKA)) {
                kafka.put(key.substring((PREFIX + KAFKA).length()), value);
            } else if (key.startsWith(PREFIX)) {
                unread.put(key.substring(PREFIX.length()), value.strip());
            }
        });
        to = unread.remove("to");
        Matcher address = KAFKA_ADDRESS.matcher(to);
        boolean toKafka = address.matches();
        require(toKafka || !to.contains("://"), "to must be a folder, or kafka://HOST:PORT/TOPIC");
        kafkaServers = toKafka ? address.group(1) : null;
        kafkaTopic = toKafka && address.group(2) != null ? address.group(2) : "data-lineage-flink-traces";
        sample = number("sample", 1, 0, 1);
        sampleBy = unread.remove("sample-by");
        always = names("always");
        require(sampleBy != null || sample == 1, "sample needs sample-by: the field or position of a record's key");
        mask = names("mask");
        String hide = unread.remove("hide-keys");
        require(hide == null || hide.matches("(?i)true|false"), "hide-keys must be true or false");
        hideKeys = Boolean.parseBoolean(hide);
        maxValueBytes = (int) number("max-value-bytes", 2048, 0, 100_000);
        maxParents = (int) number("max-parents", 10_000, 1, 20_000);
        maxBufferBytes = (long) number("max-buffer-bytes", 32 << 20, 1, Long.MAX_VALUE);
        maxFolderBytes = (long) number("max-folder-bytes", 1 << 30, 1, Long.MAX_VALUE);
        require(unread.isEmpty(), String.join(", ", unread.keySet()) + " is not a setting");
    }

    static boolean wantsTracing(Map<String, String> configuration) {
        return !configuration.getOrDefault(PREFIX + "to", "").isBlank();
    }

    private double number(String name, double standard, long least, long most) {
        String text = unread.remove(name);
        double value;
        try {
            value = text == null ? standard : Double.parseDouble(text);
        } catch (NumberFormatException notANumber) {
            value = Double.NaN;
        }
        require(value >= least && value <= most, name + " must be a number from " + least + " to " + most);
        return value;
    }

    /** Takes {@code a,b}, Flink's {@code a;b}, and a YAML list. */
    private Set<String> names(String name) {
        String text = unread.remove(name);
        return Arrays.stream((text == null ? "" : text).split("[,;\\[\\]'\"]"))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .collect(Collectors.toUnmodifiableSet());
    }

    private static void require(boolean holds, String complaint) {
        if (!holds) {
            throw new IllegalArgumentException(PREFIX + complaint);
        }
    }
}
