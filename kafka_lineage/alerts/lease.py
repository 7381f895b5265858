"""Chooses one API process to find and deliver events. It goes through the store, so it needs no further rights."""

import asyncio
import time
import uuid
from collections.abc import Callable
from contextlib import suppress

from kafka_lineage.alerts.feed import LEASES, SOURCE, next_value
from kafka_lineage.stores.base import Store, StoreUnavailable

LOOK_INTERVAL = 0.25
"""Seconds, as are the figures below."""
RENEWAL = 5.0
EXPIRY = 20.0
ROUND_TRIP = 3.0
"""Time for a rival's claim to arrive. The later claim wins in every process."""


class Lease:
    """Held by one process at a time, unless the aggregator is down and they cannot hear each other."""

    def __init__(self, store: Store, clock: Callable[[], int]) -> None:
        self._store = store
        self._clock = clock
        self._name = uuid.uuid4().hex

    async def acquire(self) -> None:
        """Waits until the holder has stopped. Its silence is timed here, as its clock may differ from ours."""
        seen, changed = self._read(), time.monotonic()
        while True:
            status = self._store.status()
            # While a service is behind, the holder's renewals may only be late.
            expiry = 6 * EXPIRY if status.warnings else EXPIRY
            if self._read() != seen or not status.ready:
                seen, changed = self._read(), time.monotonic()
            elif seen[0] in ("", self._name) or time.monotonic() - changed > expiry:
                with suppress(StoreUnavailable):
                    await self._write(self._name)
                    await asyncio.sleep(ROUND_TRIP)
                    if self.is_held:
                        return
            await asyncio.sleep(LOOK_INTERVAL)

    @property
    def is_held(self) -> bool:
        return self._read()[0] == self._name

    async def keep(self) -> None:
        """Returns once another process has taken over."""
        renewed = time.monotonic()
        while self.is_held:
            # After a long pause, a rival's claim may be on its way, and a renewal must not outrank it.
            if time.monotonic() - renewed > EXPIRY:
                await asyncio.sleep(ROUND_TRIP)
                return
            if time.monotonic() - renewed > RENEWAL:
                with suppress(StoreUnavailable):
                    await self._write(self._name)
                    renewed = time.monotonic()
            await asyncio.sleep(LOOK_INTERVAL)

    async def release(self) -> None:
        if self.is_held:
            with suppress(StoreUnavailable, TimeoutError):
                await asyncio.wait_for(self._write(""), 1)

    def _read(self) -> tuple[str, int]:
        gauge = LEASES.get(self._store.facts, SOURCE, "")
        return (gauge.value, gauge.time) if gauge else ("", 0)

    async def _write(self, holder: str) -> None:
        await self._store.publish([next_value(self._store.facts, LEASES.name, "", holder, self._clock())])
