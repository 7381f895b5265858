"""The time of each topic's newest record, which the brokers tell without any record being read."""

from collections.abc import Mapping
from typing import Any

from confluent_kafka import OFFSET_INVALID, IsolationLevel, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec

from kafka_lineage.sources.admin.listing import Listing

_PARTITIONS_PER_REQUEST = 5000


def newest_records(admin: AdminClient, listing: Listing, last: Listing | None, timeout: float) -> dict[str, int]:
    """Of the topics that `last` did not list. One is left out unless all of its partitions answer."""
    topics = {
        name: [number for number, end in ends.items() if end > 0]
        for name, ends in listing.ends.items()
        if len(ends) == listing.topics[name].partitions and not (last and name in last.ends)
    }
    highest: Any = OffsetSpec.max_timestamp()  # type: ignore[no-untyped-call]
    found = _ask(admin, {(name, number): highest for name, numbers in topics.items() for number in numbers}, timeout)
    # Before Kafka 3.0, a broker takes that question for a time, and gives its oldest record. So look for a later one.
    later: Any = OffsetSpec.for_timestamp
    beyond = _ask(admin, {place: later(time + 1) for place, time in found.items() if time > 0}, timeout)
    sure = {place: time for place, time in found.items() if time <= 0 or beyond.get(place, 1) <= 0}
    newest = {
        name: max(sure[name, number] for number in numbers)
        for name, numbers in topics.items()
        if numbers and all((name, number) in sure for number in numbers)
    }
    return {name: time for name, time in newest.items() if time > 0}


def _ask(admin: AdminClient, specs: Mapping[tuple[str, int], Any], timeout: float) -> dict[tuple[str, int], int]:
    """The timestamp of each partition that answers: -1 where it has no such record."""
    places = list(specs)
    replies: dict[Any, Any] = {}
    for start in range(0, len(places), _PARTITIONS_PER_REQUEST):
        wanted = {TopicPartition(*place): specs[place] for place in places[start : start + _PARTITIONS_PER_REQUEST]}
        replies |= admin.list_offsets(wanted, isolation_level=IsolationLevel.READ_UNCOMMITTED, request_timeout=timeout)
    return {
        (place.topic, place.partition): reply.result().timestamp
        for place, reply in replies.items()
        # For a leader that does not answer, the client gives no error, but an invalid offset.
        if not reply.exception(timeout * 3) and reply.result().offset != OFFSET_INVALID
    }
