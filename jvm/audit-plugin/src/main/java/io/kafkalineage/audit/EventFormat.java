package io.kafkalineage.audit;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** Writes events as Confluent Platform does: structured CloudEvents, on one line. */
final class EventFormat {
    private static final DateTimeFormatter TIME =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);
    private static final Map<ResourceType, String> ELEMENTS = Map.of(
            ResourceType.TOPIC, "/topic=",
            ResourceType.GROUP, "/group=",
            ResourceType.TRANSACTIONAL_ID, "/transaction-id=");

    private final String source;
    private final int node;
    private final boolean controller;
    private final String route;

    EventFormat(String clusterId, int node, boolean controller, String route) {
        this.source = "crn:///kafka=" + clusterId;
        this.node = node;
        this.controller = controller;
        this.route = route;
    }

    String authorization(Event event) {
        Check check = event.check();
        ResourcePattern resource = check.resource();
        String subject = subject(resource);
        Json data = new Json()
                .text("serviceName", source)
                .text("methodName", "kafka." + (check.api() == ApiKeys.FETCH ? "FetchConsumer" : check.api().name))
                .text("resourceName", subject)
                .value("authenticationInfo", new Json().text("principal", event.client().principal()))
                .value("authorizationInfo", new Json()
                        .value("granted", check.granted())
                        .text("operation", camelCase(check.operation()))
                        .text("resourceType", camelCase(resource.resourceType()))
                        .text("resourceName", resource.name())
                        .text("patternType", resource.patternType().name()))
                .value("request", request(event))
                .value("requestMetadata", new Json()
                        .text("client_address", "/" + event.client().address().getHostAddress()));
        if (event.repeats() > 0) {
            data.value("folded", new Json().value("count", event.repeats()).text("since", time(event.since())));
        }
        return envelope("io.confluent.kafka.server/authorization", event.time(), data)
                .text("subject", subject)
                .text("route", route)
                .toString();
    }

    /** While switched off it goes by another name, so that no older reader takes it for a sign of recording. */
    String heartbeat(Switch.Stretch stretch, long dropped) {
        Json data = new Json()
                .text("serviceName", source)
                .text("methodName", stretch.on ? "lineage.Heartbeat" : "lineage.SwitchedOff")
                .value(stretch.on ? "heartbeat" : "switchedOff", new Json()
                        .text("node", Integer.toString(node))
                        .value("dropped", dropped)
                        .text("role", controller ? "controller" : "broker")
                        .text("since", time(stretch.since)));
        String type = stretch.on ? "io.kafkalineage.audit/heartbeat" : "io.kafkalineage.audit/switched-off";
        return envelope(type, stretch.until, data).toString();
    }

    private static Json request(Event event) {
        Check check = event.check();
        Json request = new Json().text("client_id", event.client().id());
        if (check.transaction() != null) {
            request.text("transactional_id", check.transaction());
        }
        if (check.group() != null) {
            request.text("group_id", check.group());
        } else if (Check.tiesTopicsToGroup(check.api()) && check.resource().resourceType() == ResourceType.TOPIC) {
            // Checked on another thread, so its group is unknown. That group's event may have been folded, and a
            // reader that paired by correlation id would then pick a wrong one.
            return request;
        }
        return request.text("correlation_id", Integer.toString(event.correlationId()));
    }

    private Json envelope(String type, long time, Json data) {
        return new Json()
                .text("specversion", "1.0")
                .text("id", UUID.randomUUID().toString())
                .text("source", source)
                .text("type", type)
                .text("time", time(time))
                .text("datacontenttype", "application/json")
                .value("data", data);
    }

    private String subject(ResourcePattern resource) {
        String element = ELEMENTS.get(resource.resourceType());
        if (element == null) {
            return source;
        }
        String name = URLEncoder.encode(resource.name(), StandardCharsets.UTF_8);
        return source + element + name.replace("+", "%20").replace("*", "%2A");
    }

    private static String time(long millis) {
        return TIME.format(Instant.ofEpochMilli(millis));
    }

    private static String camelCase(Enum<?> constant) {
        StringBuilder name = new StringBuilder();
        for (String word : constant.name().split("_")) {
            name.append(word.charAt(0)).append(word.substring(1).toLowerCase(Locale.ROOT));
        }
        return name.toString();
    }
}
