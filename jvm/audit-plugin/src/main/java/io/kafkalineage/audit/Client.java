package io.kafkalineage.audit;

import java.net.InetAddress;

/** Who made a request. It holds the principal's text, as a custom principal may keep much else alive. */
record Client(String principalType, String principalName, String id, InetAddress address) {
    String principal() {
        return principalType + ":" + principalName;
    }

    /** An upper estimate of the memory that it and its place in a map take. */
    long bytes() {
        return 400 + 2L * (principalType.length() + principalName.length() + id.length());
    }
}
