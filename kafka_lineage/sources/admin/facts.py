"""Two listings of a cluster, compared, as the facts that `kafka_lineage.sources.admin.statements` describes."""

from collections.abc import Iterator, Mapping

import msgspec

from kafka_lineage.facts import Action, Activity, ActivityKey, FactSet, Gauge, GaugeKey, History, Json
from kafka_lineage.facts.client_ids import normalise_client_id, normalise_group
from kafka_lineage.facts.polls import Poll
from kafka_lineage.kafka.groups import Offsets
from kafka_lineage.sources.admin.listing import Group, Listing
from kafka_lineage.sources.admin.statements import (
    ADMIN_DIALECT,
    AUTHORIZERS,
    COMMITS,
    ENDS,
    GROUPS,
    MOVED,
    NEWEST_RECORDS,
    POLL_GAP,
    SOURCE_PREFIX,
    TOPICS,
    GroupInfo,
    acl_subject,
)
from kafka_lineage.times import MINUTE


def to_poll(now: Listing, before: Listing | None, known: FactSet) -> Poll:
    source = SOURCE_PREFIX + now.cluster
    poll = Poll(complete=set(now.complete), warnings=dict(now.warnings))
    poll.listing["", "cluster"] = {"brokers": now.brokers}
    if now.nodes:
        poll.complete.add("broker")
        poll.listing |= {(str(node), "broker"): {"address": address} for node, address in now.nodes.items()}
    feed = _activity(now, Action.FEED, ADMIN_DIALECT)
    if isinstance(polls := known.get(feed.key), Activity) and now.time - polls.history.last > POLL_GAP:
        poll.listing["", "poll-gap"] = {"after": polls.history.last, "until": now.time}
    for name, topic in now.topics.items():
        poll.listing[name, "topic"] = {"partitions": topic.partitions, "internal": topic.internal, "id": topic.id}
    unread_groups = {normalise_group(name) for name, aspect in now.unread if aspect == "group"}
    for normalised_id, groups in _by_name(now).items():
        stored = GROUPS.get(known, source, normalised_id)
        whole = normalised_id not in unread_groups
        poll.listing[normalised_id, "group"] = _describe(
            [*groups.values()], stored.value if stored else None, now, whole
        )
    for acl in now.acls:
        poll.listing[acl_subject(acl), "acl"] = msgspec.structs.asdict(acl)
    for name, aspect in now.unread:
        subject = normalise_group(name) if aspect == "group" else name
        if (stored := known.statement(source, subject, aspect)) and stored.value is not None:
            poll.listing.setdefault((subject, aspect), stored.value)

    measured = [*_topic_measures(now, before), *_group_measures(now, before)]
    if now.authorizer is not None:
        measured.append(_gauge(now, "", AUTHORIZERS.name, now.authorizer))
    fresh = [found for found in measured if isinstance(found, Activity) or _is_news(found, known)]
    poll.others += {found.key: found for found in (feed, *fresh, *_since_stored(now, known))}.values()
    return poll


def _since_stored(now: Listing, known: FactSet) -> Iterator[Activity | Gauge]:
    """Offsets are also compared with those last stored, so that no restart, outage or failed write hides a move."""
    source = SOURCE_PREFIX + now.cluster
    for name, offsets in now.ends.items():
        topic_id, stored = now.topics[name].id, ENDS.get(known, source, name)
        ends = {str(partition): end for partition, end in offsets.items() if end >= 0}
        earlier = stored.value.ends if stored and stored.value.id == topic_id else {}
        listed = TOPICS.get(known, source, name)
        # A partition that is new began at 0. One that only had no leader began nobody knows where.
        old = (listed.value.partitions or 0) if earlier and listed and listed.value else 0
        if stored and any(end > earlier.get(n, end if int(n) < old else 0) for n, end in ends.items()):
            yield _activity(now, Action.GROW, name)
        if ends and earlier | ends != earlier:
            yield _gauge(now, name, ENDS.name, {"id": topic_id, "ends": earlier | ends})
    for name, time in now.newest_records.items():
        yield _gauge(now, name, NEWEST_RECORDS.name, time)
    for name, groups in _by_name(now).items():
        # Groups that share a normalised id come and go, so their sum says nothing.
        if name not in groups:
            continue
        sums = {topic: sum(offsets.values()) for topic, offsets in groups[name].offsets.items()}
        commits = COMMITS.get(known, source, name)
        for topic, total in sums.items():
            if commits and total > commits.value.get(topic, total):
                yield from _moves(now, topic, name)
        if sums != (commits.value if commits else {}):
            yield _gauge(now, name, COMMITS.name, sums)


def _moves(now: Listing, topic: str, group: str) -> Iterator[Activity]:
    yield (advance := _activity(now, Action.ADVANCE, topic, group))
    yield Activity(advance.key._replace(normalised_id=MOVED), advance.history)


def _by_name(now: Listing) -> dict[str, dict[str, Group]]:
    """Groups whose ids differ only in a random part are stored as one, so that state stays bounded."""
    found: dict[str, dict[str, Group]] = {}
    for name in sorted(now.groups):
        found.setdefault(normalise_group(name), {})[name] = now.groups[name]
    return found


def _describe(groups: list[Group], stored: GroupInfo | None, now: Listing, whole: bool) -> Json:
    members = [member for group in groups for member in group.members]
    topics = {topic for group in groups for topic in group.offsets} | {t for member in members for t in member.topics}
    normalised_ids = sorted({normalise_client_id(member.client_id) for member in members})
    if stored:
        # Members hold nothing during a rebalance, and a broker leaves out the offsets of a topic hidden from us.
        whole = whole and all(group.state == "Stable" for group in groups if group.members)
        topics.update(topic for topic in stored.topics if not whole or (topic, "topic") in now.unread)
        # An application that has stopped is still the same application.
        normalised_ids = normalised_ids or list(stored.client_ids)
    return {"topics": sorted(topics), "client_ids": normalised_ids, "type": groups[0].type}


def _topic_measures(now: Listing, before: Listing | None) -> Iterator[Activity | Gauge]:
    if before is None:
        return
    for name, ends in now.ends.items():
        earlier = before.topics.get(name)
        if earlier and earlier.id == now.topics[name].id:
            moved = _moved(before.ends.get(name, {}), ends)
            if moved is not None and now.time > before.time:
                yield _gauge(now, name, "rate", _per_second(moved, now.time - before.time))
        else:
            # Made since the last look, or only now shown to us: the rate is not known, but a new topic grew.
            moved = sum(ends.values()) if earlier or "topics-hidden" not in before.warnings else 0
        if moved:
            yield _activity(now, Action.GROW, name)


def _group_measures(now: Listing, before: Listing | None) -> Iterator[Activity | Gauge]:
    for normalised_id, groups in _by_name(now).items():
        members = [member for group in groups.values() for member in group.members]
        advancing = {topic for member in members for topic in member.topics}
        # Of groups that share a normalised id, most are abandoned, and those with members tell the lag.
        ranked = sorted(groups, key=lambda name: bool(groups[name].members))
        lags: dict[str, Json] = {}
        for name in ranked:
            earlier = before.groups.get(name) if before else None
            for topic, moved, lag in _progress(groups[name], earlier, now.ends):
                if moved:
                    yield from _moves(now, topic, normalised_id)
                lags |= {topic: lag} if lag else {}
        yield from (_activity(now, Action.ADVANCE, topic, normalised_id) for topic in sorted(advancing))
        listed = [{"client_id": each.client_id, "host": each.host, "topics": list(each.topics)} for each in members]
        yield _gauge(now, normalised_id, "members", {"state": groups[ranked[-1]].state, "members": listed})
        yield _gauge(now, normalised_id, "lag", lags)


def _progress(group: Group, earlier: Group | None, ends: Offsets) -> Iterator[tuple[str, bool, Json]]:
    """For each topic, whether the group's offsets moved, and its lag and rate if its end offsets are known."""
    for topic, offsets in group.offsets.items():
        rate, moved = None, False
        if earlier and group.time > earlier.time:
            count = _moved(earlier.offsets.get(topic, {}), offsets)
            rate = None if count is None else _per_second(count, group.time - earlier.time)
            moved = bool(count) or topic not in earlier.offsets
        if offsets.keys() <= ends.get(topic, {}).keys():
            lag = sum(max(0, ends[topic][partition] - offset) for partition, offset in offsets.items())
            yield topic, moved, {"lag": lag, "rate": rate}
        else:
            yield topic, moved, None


def _moved(before: Mapping[int, int], after: Mapping[int, int]) -> int | None:
    """None where no partition can be compared. An offset that was wound back has not moved."""
    shared = before.keys() & after.keys()
    return sum(max(0, after[partition] - before[partition]) for partition in shared) if shared else None


def _per_second(messages: int, milliseconds: int) -> float:
    return round(messages * 1000 / milliseconds, 3)


def _is_news(gauge: Gauge, known: FactSet) -> bool:
    stored = known.gauge(*gauge.key)
    return stored is None or stored.value != gauge.value or gauge.time - stored.time >= MINUTE


def _gauge(now: Listing, subject: str, measure: str, value: Json) -> Gauge:
    return Gauge(GaugeKey(SOURCE_PREFIX + now.cluster, subject, measure), now.time, value)


def _activity(now: Listing, action: Action, resource: str, group: str = "") -> Activity:
    return Activity(ActivityKey(now.cluster, "", "", action, resource, group), History.of([now.time]))
