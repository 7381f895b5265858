package io.kafkalineage.audit;

import java.net.InetAddress;
import java.util.Objects;

/** Who made a request. It holds the principal's text, as a custom principal may keep much else alive. */
final class Client {
    private final String principalType;
    private final String principalName;
    private final String id;
    private final InetAddress address;

    Client(String principalType, String principalName, String id, InetAddress address) {
        this.principalType = principalType;
        this.principalName = principalName;
        this.id = id;
        this.address = address;
    }

    String id() {
        return id;
    }

    InetAddress address() {
        return address;
    }

    String principal() {
        return principalType + ":" + principalName;
    }

    /** An upper estimate of the memory that it and its place in a map take. */
    long bytes() {
        return 400 + 2L * (principalType.length() + principalName.length() + id.length());
    }

    @Override
    public boolean equals(Object object) {
        if (!(object instanceof Client)) {
            return false;
        }
        Client other = (Client) object;
        return id.equals(other.id)
                && principalName.equals(other.principalName)
                && principalType.equals(other.principalType)
                && Objects.equals(address, other.address);
    }

    @Override
    public int hashCode() {
        return 31 * (31 * id.hashCode() + principalName.hashCode()) + Objects.hashCode(address);
    }
}
