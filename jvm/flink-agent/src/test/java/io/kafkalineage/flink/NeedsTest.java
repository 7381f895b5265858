package io.kafkalineage.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.State;
import org.junit.jupiter.api.Test;

class NeedsTest {
    /** As a stand-in would be, had a later Flink added {@code clear}. */
    abstract static class Outdated implements State {}

    @Test
    void aFlinkWhoseMethodHasOtherParametersIsRefusedByName() throws IOException {
        Needs.require(Changes.ESSENTIAL);
        Change real = Changes.ESSENTIAL.get(0);
        var edit = real.edits().values().iterator().next();
        Change other = new Change(real.owner(), false, Map.of("createOutputCollector(StreamConfig,", edit));
        var refusal = assertThrows(IllegalArgumentException.class, () -> Needs.require(List.of(other)));
        assertTrue(refusal.getMessage().endsWith("OperatorChain with createOutputCollector(StreamConfig,"));
    }

    @Test
    void aFlinkWhoseInterfaceHasGrownIsRefusedByName() {
        var refusal = assertThrows(IllegalArgumentException.class, () -> Needs.requireComplete("NeedsTest$Outdated"));
        assertTrue(refusal.getMessage().endsWith("clear()V"));
    }

    @Test
    void theEntryPointLoadsOnJava8() throws IOException {
        assertEquals(52, Files.readAllBytes(Path.of("target/classes/io/kafkalineage/flink/Agent.class"))[7]);
    }
}
