"""What runs in the background for as long as the app does."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial

from lineage_api.web.registry import JOBS
from lineage_api.web.service import Service

EXPIRY_INTERVAL = 3600.0
FIRST_PAUSE, LONGEST_PAUSE = 1.0, 30.0

log = logging.getLogger(__name__)


@asynccontextmanager
async def running(service: Service) -> AsyncIterator[None]:
    """Opens and closes everything."""
    await service.store.start()
    jobs: list[tuple[str, Callable[[], Awaitable[None]]]] = [
        ("graph", partial(service.graph_cache.follow, service.warnings)),
        ("expiry", partial(_expire, service)),
        *((runner.name, runner.run) for runner in service.runners),
        *((job.__name__, partial(job, service)) for job in JOBS),
    ]
    tasks = [asyncio.create_task(_keep_running(service, name, job)) for name, job in jobs]
    try:
        await service.lineage()
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await asyncio.gather(*(runner.collector.close() for runner in service.runners), return_exceptions=True)
        await service.store.stop()


async def _keep_running(service: Service, name: str, job: Callable[[], Awaitable[None]]) -> None:
    pause = FIRST_PAUSE
    while True:
        started = time.monotonic()
        # It counts as failing until it has run for a while, or the warning would flicker with each new start.
        recovery = asyncio.get_running_loop().call_later(LONGEST_PAUSE, service.failing_jobs.discard, name)
        try:
            await job()
        except Exception:
            log.exception("The job %s failed, and will start again", name)
            service.failing_jobs.add(name)
        else:
            service.failing_jobs.discard(name)
            return
        finally:
            recovery.cancel()
        pause = FIRST_PAUSE if time.monotonic() - started > LONGEST_PAUSE else min(2 * pause, LONGEST_PAUSE)
        await asyncio.sleep(pause)


async def _expire(service: Service) -> None:
    while service.live:
        await service.store.expire(service.clock())
        await asyncio.sleep(EXPIRY_INTERVAL)
