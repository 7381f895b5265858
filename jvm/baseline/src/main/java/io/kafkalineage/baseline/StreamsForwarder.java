package io.kafkalineage.baseline;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Properties;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;

/** Parses each audit event and emits one Avro record for it. Arguments: broker, group, then input, fetch, produce and other topics. */
public final class StreamsForwarder {
  record Authentication(String principal) {}

  record Authorization(boolean granted, String operation, String resourceName) {}

  record Request(String client_id) {}

  record Data(String methodName, Authentication authenticationInfo, Authorization authorizationInfo, Request request) {}

  record Event(String id, String time, Data data) {}

  private static final ObjectReader EVENTS =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES).readerFor(Event.class);
  private static final Schema REQUEST =
      SchemaBuilder.record("Request")
          .fields()
          .requiredString("id")
          .requiredString("methodName")
          .requiredString("topic")
          .requiredString("user")
          .requiredString("operation")
          .requiredString("client_id")
          .endRecord();
  private static final GenericDatumWriter<GenericRecord> WRITER = new GenericDatumWriter<>(REQUEST);

  private StreamsForwarder() {}

  public static void main(String[] arguments) {
    Serde<Event> events = Serdes.serdeFrom((topic, event) -> toAvro(event), (topic, json) -> parse(json));
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(arguments[2], Consumed.with(Serdes.ByteArray(), events))
        .selectKey((key, event) -> event.data().authorizationInfo().resourceName())
        .to(
            (key, event, context) ->
                switch (event.data().methodName()) {
                  case "kafka.FetchConsumer" -> arguments[3];
                  case "kafka.Produce" -> arguments[4];
                  default -> arguments[5];
                },
            Produced.with(Serdes.String(), events));

    Properties settings = new Properties();
    settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, arguments[0]);
    settings.put(StreamsConfig.APPLICATION_ID_CONFIG, arguments[1]);
    settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 1000);
    settings.put(StreamsConfig.STATE_DIR_CONFIG, System.getProperty("java.io.tmpdir"));
    settings.put("session.timeout.ms", 900_000); // The benchmark freezes it for a while.
    settings.put("max.poll.interval.ms", 900_000);
    new KafkaStreams(builder.build(), settings).start();
  }

  private static Event parse(byte[] json) {
    try {
      return EVENTS.readValue(json);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static byte[] toAvro(Event event) {
    Data data = event.data();
    GenericRecord request = new GenericData.Record(REQUEST);
    request.put(0, event.id());
    request.put(1, data.methodName());
    request.put(2, data.authorizationInfo().resourceName());
    request.put(3, data.authenticationInfo().principal());
    request.put(4, data.authorizationInfo().operation());
    request.put(5, data.request().client_id());
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(160);
    try {
      WRITER.write(request, EncoderFactory.get().directBinaryEncoder(bytes, null));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    return bytes.toByteArray();
  }
}
