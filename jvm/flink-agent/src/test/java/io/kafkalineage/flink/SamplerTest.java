package io.kafkalineage.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.util.Utf8;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.JsonNodeFactory;
import org.junit.jupiter.api.Test;

class SamplerTest {
    record Payment(String card) {}

    private static final Schema AVRO = SchemaBuilder.record("Payment").fields().requiredString("card").endRecord();

    private final List<String> warnings = new ArrayList<>();

    private List<Integer> chosen(String by, int count, IntFunction<Object> record) {
        var settings = new Settings(
                Map.of("flink-trace.to", "traces", "flink-trace.sample", "0.1", "flink-trace.sample-by", by));
        Sampler sampler = new Sampler(settings, new Values(settings, null), true, warnings::add);
        return IntStream.range(0, count).filter(n -> sampler.chooses(record.apply(n))).boxed().toList();
    }

    private static Object avro(int card) {
        return new GenericRecordBuilder(AVRO).set("card", new Utf8("" + card)).build();
    }

    @Test
    void aboutTheShareOfKeysIsChosenWhateverFormARecordHas() {
        List<Integer> chosen = chosen("card", 5000, n -> new Payment("" + n));
        assertTrue(chosen.size() > 400 && chosen.size() < 600);
        for (IntFunction<Object> form : List.<IntFunction<Object>>of(
                n -> "{\"card\" : " + n + "}",
                n -> ("{\"card\":\"" + n + "\"}").getBytes(StandardCharsets.UTF_8),
                n -> Map.of("card", n),
                n -> JsonNodeFactory.instance.objectNode().put("card", "" + n),
                SamplerTest::avro)) {
            assertEquals(chosen, chosen("card", 5000, form));
        }
        assertEquals(List.of(), warnings);
    }

    @Test
    void recordsWithNoKeyAreReportedOnceAndCannotTurnASampleIntoEverything() {
        List<Integer> chosen = chosen("account", 50_000, SamplerTest::avro);
        assertEquals(List.of(6000, 999), List.of(chosen.size(), chosen.get(999)));
        assertEquals(1, warnings.size());
        assertTrue(warnings.get(0).contains("sample-by finds no \"account\""));
    }
}
