package io.kafkalineage.audit;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.Endpoint;

/** Tells a controller's authorizer from a broker's. A node that is both has one of each, with the same settings. */
final class Role {
    private final List<String> roles;
    private final List<String> controllerListeners;

    Role(Map<String, ?> config) {
        roles = names(config.get("process.roles"));
        controllerListeners = names(config.get("controller.listener.names"));
    }

    @SuppressWarnings({"deprecation", "removal"}) // Kafka 3.9 and 4.0 have no other way to a listener's name.
    boolean isController(Collection<Endpoint> endpoints) {
        if (!roles.contains("CONTROLLER") || !roles.contains("BROKER")) {
            return roles.contains("CONTROLLER");
        }
        try {
            return endpoints.stream()
                    .map(endpoint -> endpoint.listenerName().orElse("").toUpperCase(Locale.ROOT))
                    .anyMatch(controllerListeners::contains);
        } catch (LinkageError e) {
            return false; // Both then speak for the broker, whose notice that it is switched off still prevails.
        }
    }

    private static List<String> names(Object setting) {
        return Arrays.asList(Objects.toString(setting, "").toUpperCase(Locale.ROOT).split("[\\s,\\[\\]]+"));
    }
}
