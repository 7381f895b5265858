import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.operators.*;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** A user's operator with the name of one of Flink's. It keeps its inputs in a field until the last has come. */
public class StreamMap extends AbstractStreamOperator<Patterns.Item>
        implements OneInputStreamOperator<Patterns.Item, Patterns.Item>, BoundedOneInput {
    private final List<Patterns.Item> kept = new ArrayList<>();

    public void processElement(StreamRecord<Patterns.Item> record) {
        kept.add(record.getValue());
    }

    public void endInput() {
        kept.forEach(item -> output.collect(new StreamRecord<>(item)));
    }
}
