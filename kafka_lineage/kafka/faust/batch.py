"""What an app on the batch path is given, and what it must do."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol


class Record(Protocol):
    """One Kafka record, as aiokafka unpacks it."""

    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: Sequence[tuple[str, bytes | None]]


@dataclass
class Batch:
    """Every record of one partition from the offset `start` up to, but not including, `end`."""

    topic: str
    partition: int
    start: int
    end: int
    records: list[Record] = field(repr=False)
    origin: str = ""
    """Names the partition by its topic's id, so it differs between clusters and after a topic is recreated."""
    unreadable: int = 0
    """Records left out because aiokafka cannot unpack them."""

    @cached_property
    def offsets(self) -> list[int]:
        if len(self.records) == self.end - self.start:
            return list(range(self.start, self.end))
        return [record.offset for record in self.records]

    @cached_property
    def values(self) -> list[bytes]:
        return [record.value or b"" for record in self.records]

    def record_at(self, offset: int) -> Record:
        return self.records[bisect_left(self.offsets, offset)]

    def since(self, offset: int) -> "Batch":
        if offset <= self.start:
            return self
        records = self.records[bisect_left(self.offsets, offset) :]
        return Batch(self.topic, self.partition, offset, self.end, records, self.origin)


class Handler(ABC):
    """What a service does with each batch.

    All methods are called on one thread, and may block. An exception ends the process with nothing committed.
    """

    @abstractmethod
    def handle(self, batch: Batch) -> None:
        """A partition's batches come in order, with none missing. After a crash, those not flushed come again."""

    def flush(self) -> None:  # noqa: B027
        """Return only when all that was handled is durable. Its offsets are committed next."""

    def lost(self, topic: str, count: int) -> None:  # noqa: B027
        """Records were deleted by the broker before they were read, or could not be unpacked."""

    def release(self) -> None:  # noqa: B027
        """The partitions may now go to other workers. Follows a flush."""

    def maintain(self, ends: Mapping[tuple[str, int], int]) -> None:  # noqa: B027
        """Called every few seconds outside rebalances, with the end offset of each partition assigned."""
