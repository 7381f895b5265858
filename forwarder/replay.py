"""Gives dead audit events another try, as after an upgrade, or once a clock that ran ahead has been caught up with."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

from kafka_lineage.clock import now
from kafka_lineage.kafka.dead_letters import DeadLetter
from kafka_lineage.kafka.publisher import Publisher
from kafka_lineage.sources.audit import AuditDeduplicator, unwrap_binary


@dataclass(slots=True)
class Replayed:
    """How many dead letters a replay understood, and how many it did not."""

    understood: int = 0
    still_dead: int = 0
    incomplete: int = 0


def replay(letters: Iterable[DeadLetter], publisher: Publisher) -> Replayed:
    """Nothing is written to an audit topic, and a letter that is replayed twice counts once."""
    result = Replayed()
    by_origin: dict[tuple[str, str], list[DeadLetter]] = defaultdict(list)
    for letter in letters:
        if letter.is_whole and letter.origin and 0 <= letter.offset < 2**48:
            by_origin[letter.origin, letter.cluster].append(letter)
        else:
            result.incomplete += 1
    for (origin, cluster), group in by_origin.items():
        group.sort(key=attrgetter("offset"))
        values = [unwrap_binary(each.headers, each.value) if each.headers else each.value for each in group]
        deduplicator = AuditDeduplicator()
        # An origin of their own, as the count of the real one has long since passed these offsets.
        rejected = deduplicator.add(f"replayed/{origin}", [each.offset for each in group], values, now(), cluster)
        publisher.publish(deduplicator.take_all())
        result.still_dead += len(rejected)
        result.understood += len(group) - len(rejected)
    publisher.flush()
    return result
