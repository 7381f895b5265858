"""Keeps librdkafka's admin client from waiting for a broker that is gone.

It sends most requests to the one broker that its metadata calls the controller, and the rest to the leaders that it has
cached. If that broker dies, it waits for it, and does not renew its metadata for five minutes.
"""

from collections.abc import Collection
from contextlib import suppress

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

ATTEMPT_TIMEOUT = 1.5
"""Seconds to wait for an answer before suspecting the broker."""


def renew_metadata(admin: AdminClient, topics: Collection[str] | None = None) -> None:
    """Asks any broker that is up. A request that waits for the controller then goes on by itself."""
    with suppress(KafkaException):
        for topic in [None] if topics is None else topics:
            admin.list_topics(topic, timeout=ATTEMPT_TIMEOUT)
