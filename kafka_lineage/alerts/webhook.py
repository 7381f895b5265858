"""One call of a webhook. Its whole address is a secret, so no message or log line holds any of it."""

import asyncio
import logging

import httpx
import msgspec

from kafka_lineage.facts import Json
from kafka_lineage.posting import NotDelivered
from kafka_lineage.sources.http import TIMEOUT, pause_asked

# At INFO it logs the address of each request.
logging.getLogger("httpx").setLevel(logging.WARNING)


async def post(url: str, body: Json) -> None:
    """Raises `NotDelivered`. A redirect counts as a failure, as it could lead anywhere."""
    # A secret that was made from a file often ends in a line break.
    if not (url := url.strip()):
        raise NotDelivered("the variable that webhook_env names is not set")
    try:
        async with asyncio.timeout(TIMEOUT), httpx.AsyncClient(timeout=None, follow_redirects=False) as client:
            headers = {"Content-Type": "application/json"}
            async with client.stream("POST", url, content=msgspec.json.encode(body), headers=headers) as reply:
                if not reply.is_success:
                    raise NotDelivered(f"the webhook answered {reply.status_code}", pause_asked(reply) or 0)
    except NotDelivered:
        raise
    # A mistyped address raises errors of many kinds, and must not stop the feed or the other alerts.
    except Exception as error:
        cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
        raise NotDelivered(f"the webhook cannot be reached ({type(cause).__name__}); check its address") from None
