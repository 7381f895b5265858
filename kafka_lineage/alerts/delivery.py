"""Calls one alert's webhook with the events that it has not been sent."""

import asyncio
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

from prometheus_client import Counter

from kafka_lineage.alerts.feed import CURSORS, EVENTS_KEPT, SOURCE, Feed, next_value
from kafka_lineage.alerts.messages import body_of, wants
from kafka_lineage.alerts.webhook import post
from kafka_lineage.config import Alert
from kafka_lineage.posting import NotDelivered
from kafka_lineage.stores.base import Store, StoreUnavailable

EVENTS_PER_CALL = 500
LOOK_INTERVAL = 0.2
"""Seconds, as are the figures below."""
REST = 2.0
"""Between calls, so that the rest of a burst goes in one."""
FIRST_RETRY, LONGEST_RETRY = 1.0, 60.0

CALLS = Counter("lineage_alert_calls", "Calls of an alert's webhook.", ["alert", "outcome"])
_log = logging.getLogger(__name__)


async def deliver(alert: Alert, store: Store, feed: Feed, start: int, clock: Callable[[], int]) -> None:
    """Runs for ever. An alert that is new begins after the event `start`."""
    stored = CURSORS.get(store.facts, SOURCE, alert.name)
    cursor, saved = (stored.value, stored.value) if stored else (start, None)
    retry, pause = FIRST_RETRY, 0.0
    while True:
        if cursor != saved:
            # If this fails, or we are killed first, the same events are sent again with the same ids.
            with suppress(StoreUnavailable):
                await store.publish([next_value(store.facts, CURSORS.name, alert.name, cursor, clock())])
                saved = cursor
        await asyncio.sleep(pause)
        newest = feed.newest
        if newest - cursor > EVENTS_KEPT:
            _log.error("The alert %r fell too far behind, and missed events", alert.name)
            cursor = newest - EVENTS_KEPT
        events = list(islice((each for each in feed.after(cursor, newest) if wants(alert, each)), EVENTS_PER_CALL))
        if not events:
            cursor, pause = max(cursor, newest), LOOK_INTERVAL
            continue
        try:
            await post(alert.webhook or os.environ.get(alert.webhook_env, ""), body_of(alert, events))
        except NotDelivered as error:
            CALLS.labels(alert.name, "failed").inc()
            pause = max(retry, error.retry_after)
            _log.warning("The alert %r will be sent again in %.0f s: %s", alert.name, pause, error)
            retry = min(2 * retry, LONGEST_RETRY)
            continue
        CALLS.labels(alert.name, "delivered").inc()
        cursor, retry, pause = events[-1].sequence, FIRST_RETRY, REST
