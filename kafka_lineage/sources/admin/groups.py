"""Lists a cluster's groups of every type, with their members and offsets."""

from collections.abc import Collection, Mapping

from aiokafka.errors import GroupAuthorizationFailedError, GroupIdNotFound, IncompatibleBrokerVersion

from kafka_lineage.facts.client_ids import normalise_group
from kafka_lineage.kafka.groups import (
    GroupDescription,
    GroupEntry,
    Offsets,
    committed_offsets,
    describe_groups,
    list_groups,
)
from kafka_lineage.kafka.security import Connection
from kafka_lineage.kafka.security.remedies import missing_right
from kafka_lineage.sources.admin.listing import Group, Listing, some
from kafka_lineage.sources.admin.statements import GroupMember

TIMEOUT = 10.0
EMPTY_GROUPS_PER_POLL = 100
"""The client reads one group's offsets per request, so groups with no members take turns."""

# Connect's and Schema Registry's workers use these groups to elect a leader, not to read.
_ELECTION_PROTOCOLS = ("connect", "sr")
_NO_MEMBERS = GroupDescription("Empty", [])


class GroupReader:
    """Fills in the groups of a `Listing`. What cannot be read becomes a warning."""

    def __init__(self, connection: Connection, client_id: str) -> None:
        self._connection = connection
        self._client_id = client_id

    def read(self, listing: Listing, earlier: Mapping[str, Group], stored: Mapping[str, str]) -> None:
        """`stored` has the type of each group that was known before, by its normalised id."""
        listed = self._list(listing)
        present = set(map(normalise_group, listed))
        missing = {name: kind for name, kind in stored.items() if name not in present}
        missing |= {name: group.type for name, group in earlier.items() if name not in listed}
        if "group" in listing.complete:
            # While its coordinator moves, no broker lists a group, and none says so. Asking by name tells.
            listed |= {name: GroupEntry("consumer", type=kind or "classic") for name, kind in missing.items()}
        empty = {name for name, group in listed.items() if group.state == "Empty"}
        resting = [name for name in empty if name in earlier and not earlier[name].members]
        for name in sorted(resting, key=lambda name: earlier[name].time)[EMPTY_GROUPS_PER_POLL:]:
            listing.groups[name] = earlier[name]
        due = [name for name in listed if name not in listing.groups]
        busy = {name: group.type for name, group in listed.items() if name not in empty}
        described = describe_groups(self._connection, self._client_id, busy, TIMEOUT)
        shares = {name for name in due if listed[name].type == "share"}
        committed = committed_offsets(self._connection, self._client_id, due, TIMEOUT, shares=shares)
        failed: dict[str, Exception] = {}
        opaque = []
        for name in due:
            group, description, offsets = listed[name], described.get(name, _NO_MEMBERS), committed[name]
            if isinstance(description, GroupIdNotFound | IncompatibleBrokerVersion) and name in missing:
                continue
            if isinstance(description, IncompatibleBrokerVersion):
                description = GroupDescription("Unknown", [])
                if isinstance(offsets, Exception) or not offsets:
                    opaque.append(name)
                    continue
            if isinstance(description, Exception):
                failed[name] = description
            elif isinstance(offsets, Exception):
                failed[name] = offsets
            elif group.type == "classic" and group.protocol not in ("consumer", "") and not offsets:
                opaque += [name] if description.members else []
            elif description.state != "Dead":
                listing.groups[name] = _group(group.type, description, offsets, listing.time)
        listing.unread |= {(name, "group") for name in (*failed, *opaque)}
        self._warn(listing, failed, opaque)

    def _list(self, listing: Listing) -> dict[str, GroupEntry]:
        listed: dict[str, GroupEntry] = {}
        listing.complete.add("group")
        for broker, reply in list_groups(self._connection, self._client_id, list(listing.nodes), TIMEOUT).items():
            if isinstance(reply, Exception):
                listing.complete.discard("group")
                listing.warnings["groups-unread"] = f"Broker {broker} did not list its groups: {reply}"
            else:
                listed |= {name: group for name, group in reply.items() if group.protocol not in _ELECTION_PROTOCOLS}
        return listed

    def _warn(self, listing: Listing, failed: Mapping[str, Exception], opaque: Collection[str]) -> None:
        if failed:
            cause = f"The last error was {[*failed.values()][-1]}."
            if any(isinstance(error, GroupAuthorizationFailedError) for error in failed.values()):
                cause = missing_right(self._connection, "Describe", "group", "'*'").remedy
            listing.warnings["groups-unread"] = f"These groups could not be read: {some(failed)}. {cause}"
        if opaque:
            listing.warnings["groups-opaque"] = (
                f"These groups use a protocol that we do not know, and have committed nothing: {some(opaque)}. "
                "An audit log shows what they read."
            )


def _group(kind: str, described: GroupDescription, offsets: Offsets, time: int) -> Group:
    members = sorted(
        GroupMember(
            client_id=member.client_id,
            host=member.host.rpartition("/")[2],
            topics=tuple(sorted({topic for topic, _ in member.partitions})),
        )
        for member in described.members
    )
    return Group(type=kind, state=described.state, members=tuple(members), offsets=offsets, time=time)
