package io.kafkalineage.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

class ValuesTest {
    record Payment(String pin, long amount) {}

    private static Settings settings(String name, String value) {
        return new Settings(Map.of("flink-trace.to", "traces", "flink-trace." + name, value));
    }

    private static String shown(Object value, String setting, String to) {
        Json json = new Json();
        new Values(settings(setting, to), null).write(value, json);
        return json.toString();
    }

    private static String shown(Object value) {
        return shown(value, "mask", "");
    }

    @Test
    void anyValueBecomesJsonThatJavaScriptReadsExactly() {
        assertEquals("[0,-10,9007199254740991,\"9007199254740992\",\"-9223372036854775808\"]",
                shown(new long[] {0, -10, (1L << 53) - 1, 1L << 53, Long.MIN_VALUE}));
        assertEquals("[\"NaN\",1.5,\"1.10\",\"ff\"]",
                shown(List.of(Double.NaN, 1.5f, new BigDecimal("1.10"), new byte[] {-1})));
        assertEquals("\"\\\"\\u000a\\\\é😀?\"", shown("\"\n\\é😀\ud800"));
        assertEquals("{\"f0\":{\"pin\":null,\"amount\":3},\"f1\":true}", shown(Tuple2.of(new Payment(null, 3), true)));
    }

    @Test
    void anIdIsSixteenHexadecimalDigits() {
        assertEquals("\"0123456789abcdef\"\"f9a0000000000001\"",
                new Json().id(0x0123456789abcdefL).id(0xf9a0000000000001L).toString());
    }

    @Test
    void longAndCircularValuesAreCut() {
        assertEquals("\"[\\\"é\"", shown(List.of("éééé"), "max-value-bytes", "5"));
        List<Object> circular = new ArrayList<>();
        IntStream.range(0, 100).forEach(ignored -> circular.add(circular));
        assertEquals("\"[[[[[\"", shown(circular, "max-value-bytes", "5"));
    }

    @Test
    void aMaskedFieldIsHiddenWhereverItIs() {
        Row named = Row.withNames();
        named.setField("pin", 4711);
        for (Object value
                : List.of(new Payment("4711", 1), Map.of("deep", List.of(Map.of("PIN", 4711))), named, Row.of(4711),
                "{\"pin\": \"a\\\"4711\"}", "{\"pin\": {\"a\": 4711}}", "{\"\\u0070in\": 4711}", "{\"pin\": \"4711",
                        "pin=4711",
                "{\"inner\": \"{\\\"pin\\\": 4711}\"}", "{\"pin\": 4711}".getBytes(StandardCharsets.UTF_8))) {
            assertTrue(shown(value).contains("4711"), shown(value));
            assertFalse(shown(value, "mask", "cvc,pin").contains("4711"), shown(value));
        }
        assertEquals(shown("{\"pin\": \"***\", \"spin\": 2}"), shown("{\"pin\": 1, \"spin\": 2}", "mask", "pin"));
    }
}
