"""Two snapshots of a cluster, compared, as the facts that `lineage_core.formats.cluster` describes."""

from collections.abc import Iterator, Mapping

import msgspec

from lineage_api.collectors.admin_snapshot import Group, Snapshot
from lineage_core.facts import Action, Activity, ActivityKey, FactSet, History, Json, Reading, ReadingKey
from lineage_core.facts.polls import Poll
from lineage_core.formats.cluster import ADMIN_DIALECT, SOURCE_PREFIX, acl_subject
from lineage_core.naming.stems import stem_of
from lineage_core.times import MINUTE


def to_poll(now: Snapshot, before: Snapshot | None, known: FactSet) -> Poll:
    source = SOURCE_PREFIX + now.cluster
    poll = Poll(complete=set(now.complete), warnings=dict(now.warnings))
    poll.listing["", "cluster"] = {"brokers": now.brokers}
    for name, topic in now.topics.items():
        poll.listing[name, "topic"] = {"partitions": topic.partitions, "internal": topic.internal, "id": topic.id}
    for name, group in now.groups.items():
        stored = known.statement(source, name, "group")
        poll.listing[name, "group"] = _describe(group, stored.value if stored else None, now)
    for acl in now.acls:
        poll.listing[acl_subject(acl), "acl"] = msgspec.structs.asdict(acl)
    for subject, aspect in now.unread:
        if (stored := known.statement(source, subject, aspect)) and stored.value is not None:
            poll.listing[subject, aspect] = stored.value

    poll.others.append(_activity(now, Action.FEED, ADMIN_DIALECT))
    for found in (*_topic_measures(now, before), *_group_measures(now, before)):
        if isinstance(found, Activity) or _is_news(found, known):
            poll.others.append(found)
    return poll


def _describe(group: Group, stored: Json, now: Snapshot) -> Json:
    topics = {*group.offsets, *(topic for member in group.members for topic in member.topics)}
    if stored and group.members and group.state != "Stable":
        # While a group rebalances, its members hold nothing.
        topics.update(stored["topics"])
    elif stored:
        # A broker leaves out the offsets of a topic that we may not describe.
        topics.update(topic for topic in stored["topics"] if (topic, "topic") in now.unread)
    stems = sorted({stem_of(member.client_id) for member in group.members})
    if stored and not stems:
        # An application that has stopped is still the same application.
        stems = stored["client_ids"]
    return {"topics": sorted(topics), "client_ids": stems, "type": group.type}


def _topic_measures(now: Snapshot, before: Snapshot | None) -> Iterator[Activity | Reading]:
    if before is None:
        return
    for name, ends in now.ends.items():
        earlier = before.topics.get(name)
        if earlier and earlier.id == now.topics[name].id:
            moved = _moved(before.ends.get(name, {}), ends)
            if moved is not None and now.time > before.time:
                yield _reading(now, name, "rate", _per_second(moved, now.time - before.time))
        else:
            # Made since the last look, or only now shown to us: the rate is not known, but a new topic grew.
            moved = sum(ends.values()) if earlier or "topics-hidden" not in before.warnings else 0
        if moved:
            yield _activity(now, Action.GROW, name)


def _group_measures(now: Snapshot, before: Snapshot | None) -> Iterator[Activity | Reading]:
    for name, group in now.groups.items():
        earlier = before.groups.get(name) if before else None
        advancing = {topic for member in group.members for topic in member.topics}
        lags = {}
        for topic, offsets in group.offsets.items():
            rate = None
            if earlier and group.time > earlier.time:
                moved = _moved(earlier.offsets.get(topic, {}), offsets)
                rate = None if moved is None else _per_second(moved, group.time - earlier.time)
                if moved or topic not in earlier.offsets:
                    advancing.add(topic)
            if offsets.keys() <= (ends := now.ends.get(topic, {})).keys():
                lag = sum(max(0, ends[partition] - offset) for partition, offset in offsets.items())
                lags[topic] = {"lag": lag, "rate": rate}
        yield from (_activity(now, Action.ADVANCE, topic, name) for topic in sorted(advancing))
        members = [{"client_id": m.client_id, "host": m.host, "topics": list(m.topics)} for m in group.members]
        yield _reading(now, name, "members", {"state": group.state, "members": members})
        yield _reading(now, name, "lag", lags)


def _moved(before: Mapping[int, int], after: Mapping[int, int]) -> int | None:
    """None where no partition can be compared. An offset that was wound back has not moved."""
    shared = before.keys() & after.keys()
    return sum(max(0, after[partition] - before[partition]) for partition in shared) if shared else None


def _per_second(messages: int, milliseconds: int) -> float:
    return round(messages * 1000 / milliseconds, 3)


def _is_news(reading: Reading, known: FactSet) -> bool:
    stored = known.reading(*reading.key)
    return stored is None or stored.value != reading.value or reading.time - stored.time >= MINUTE


def _reading(now: Snapshot, subject: str, measure: str, value: Json) -> Reading:
    return Reading(ReadingKey(SOURCE_PREFIX + now.cluster, subject, measure), now.time, value)


def _activity(now: Snapshot, action: Action, resource: str, group: str = "") -> Activity:
    return Activity(ActivityKey(now.cluster, "", "", action, resource, group), History.of([now.time]))
