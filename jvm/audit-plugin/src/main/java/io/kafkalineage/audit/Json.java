package io.kafkalineage.audit;

/** A JSON object being written. The plugin brings no library, so that none can clash with the broker's. */
final class Json {
    private final StringBuilder members = new StringBuilder();

    /** For a number, a boolean or another object. */
    Json value(String key, Object value) {
        key(key).append(value);
        return this;
    }

    Json text(String key, String text) {
        key(key).append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '"' || c == '\\') {
                members.append('\\').append(c);
            } else if (c < ' ' || c > '~') {
                // ASCII only, so a name can neither end a log line nor depend on the log's encoding.
                members.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
            } else {
                members.append(c);
            }
        }
        members.append('"');
        return this;
    }

    @Override
    public String toString() {
        return "{" + members + "}";
    }

    private StringBuilder key(String key) {
        return members.append(members.length() == 0 ? "\"" : ",\"").append(key).append("\":");
    }
}
