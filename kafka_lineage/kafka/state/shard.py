"""One partition of the table of facts."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from rocksdict import Rdict, WriteBatch

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Activity, ActivityDelta, ActivityKey, Fact, Statement, combine, has_expired
from kafka_lineage.facts.codec import decode_fact, decode_key, encode_fact, encode_key, key_prefix
from kafka_lineage.kafka.faust.store import OFFSET_KEY
from kafka_lineage.kafka.records.codec import FACT_LIMIT

Rows = Mapping[bytes, bytes | None]
"""Stored facts by key. None deletes one."""
Expiry = Callable[[Fact, int], bool]
"""Whether a fact has expired by a time."""

_log = logging.getLogger(__name__)


class Shard:
    """One partition of the table of facts, in RocksDB.

    Holds only what the changelog holds: `merged` and `expired` propose rows, and `store` takes them once logged.
    """

    def __init__(self, db: Rdict) -> None:
        self._db = db
        stored = db.get(OFFSET_KEY)
        self.position = 0 if stored is None else int(stored) + 1
        """The next offset of the changelog."""
        self._stale: set[bytes] = set()
        self._busy: set[bytes] = set()
        self.held: dict[bytes, Fact] = {}

    def fact(self, key: bytes) -> Fact | None:
        stored = self._db.get(key)
        return None if stored is None else decode_fact(stored)

    def missing(self, keys: Iterable[ActivityKey]) -> list[ActivityKey]:
        """Those that are not stored, in order."""
        unsure = {row: key for key in keys if (row := encode_key(key)) not in self._busy}
        wanted: list[Any] = list(unsure)
        rows: Any = self._db.get(wanted)
        return [key for key, row in zip(unsure.values(), rows, strict=True) if row is None]

    def activities_of(self, cluster: str, principal: str) -> Iterator[ActivityKey]:
        start = key_prefix(cluster, principal)
        for row, _ in takewhile(lambda pair: pair[0].startswith(start), self._rows(start)):
            if isinstance(key := decode_key(row), ActivityKey):
                yield key

    def merged(self, updates: Sequence[Fact | ActivityDelta]) -> Rows:
        """The rows to write now. An activity that has only just been written is held for `take_held` instead.

        Otherwise each forwarder would add its own copy of every busy fact to the changelog, and to the API's work.
        """
        keys = [encode_key(update.key) for update in updates]
        facts = self._stored(set(keys).difference(self.held))
        changed: dict[bytes, Fact] = {}
        for key, update in zip(keys, updates, strict=True):
            facts[key], differs = combine(facts.get(key) or self.held.get(key), update)
            if differs:
                (self.held if key in self._busy else changed)[key] = facts[key]
        self._busy.update(key for key, fact in changed.items() if isinstance(fact, Activity))
        return {key: _row(fact) for key, fact in changed.items()}

    def take_held(self) -> Rows:
        held, self.held = self.held, {}
        self._busy = set(held)
        # Merged once more, as `restore` may have brought in another worker's row meanwhile.
        stored = self._stored(held)
        return {key: _row(combine(stored.get(key), fact)[0]) for key, fact in held.items()}

    def expired(self, now: int, after: bytes, limit: int, rule: Expiry = has_expired) -> tuple[Rows, bytes]:
        """Looks at up to `limit` rows past a key. Also gives the key to go on from, which is empty at the end."""
        rows: dict[bytes, None] = {}
        for count, (key, value) in enumerate(self._rows(after)):
            if count == limit:
                return rows, key
            if rule(decode_fact(value), now):
                rows[key] = None
        return rows, b""

    def stale(self) -> Rows:
        """The rows of which the changelog's last record says too little. Compaction would keep only that record."""
        return {key: self._db.get(key) for key in self._stale}

    def store(self, rows: Rows, end: int) -> None:
        """Take rows that are the changelog's last word on their keys, up to the offset `end`."""
        self._stale.difference_update(rows)
        self._write(rows, end)

    def restore(self, records: Iterable[tuple[bytes | None, bytes | None]], end: int) -> None:
        """Take changelog records. They are merged, as a worker that lost the partition may have written late."""
        rows: dict[bytes, bytes | None] = {}
        for key, value in records:
            if not key or key == OFFSET_KEY:
                continue
            known = rows[key] if key in rows else self._db.get(key)
            try:
                rows[key] = value and _union(known, value)
            except BadInput as error:
                _log.warning("Passing over a changelog record: %s", error)
                self._stale.add(key)
                continue
            if rows[key] == value:
                self._stale.discard(key)
            else:
                self._stale.add(key)
        self._write(rows, end)

    def _stored(self, keys: Iterable[bytes]) -> dict[bytes, Fact]:
        """RocksDB finds many keys at once in half the time."""
        wanted: list[Any] = sorted(keys)
        rows: Any = self._db.get(wanted)
        return {key: decode_fact(row) for key, row in zip(wanted, rows, strict=True) if row is not None}

    def _write(self, rows: Rows, end: int) -> None:
        batch = WriteBatch(raw_mode=True)
        for key, value in rows.items():
            if value:
                batch.put(key, value)
            else:
                batch.delete(key)
        self.position = max(self.position, end)
        # While rows are stale the offset stays behind, so that the next start finds them again.
        if not self._stale:
            batch.put(OFFSET_KEY, str(self.position - 1).encode())
        self._db.write(batch)

    def _rows(self, start: bytes) -> Iterator[tuple[bytes, bytes]]:
        for key, value in self._db.items(from_key=start or None):
            if isinstance(key, bytes) and key != OFFSET_KEY:
                yield key, value


def _union(known: bytes | None, value: bytes) -> bytes:
    fact = decode_fact(value)
    if known is None or known == value:
        return value
    earlier = decode_fact(known)
    if type(earlier) is not type(fact) or earlier.key != fact.key:
        raise BadInput("a fact under the key of another")
    return _row(fact) if combine(fact, earlier)[1] else value


def _row(fact: Fact) -> bytes:
    """A statement that outgrows a record loses its oldest versions."""
    row = encode_fact(fact)
    while len(row) > FACT_LIMIT and isinstance(fact, Statement) and len(fact.versions) > 1:
        fact = Statement(fact.key, fact.versions[1:])
        row = encode_fact(fact)
    return row
