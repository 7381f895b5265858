"""What the job that indexes Flink traces tells the routes."""

import asyncio
from pathlib import Path

from kafka_lineage.stores.base import StoreUnavailable


class TraceIndexStatus:
    """Where the index of Flink traces is, once it is open, and whether it is being kept up."""

    def __init__(self) -> None:
        self.opened = asyncio.Event()
        self.path: Path | None = None
        self.problem: str | None = None
        """Why no new traces are being taken in. It is no warning on the graph, which is right without them."""

    async def database(self) -> Path:
        """Waits until the files that the server was given are in it."""
        await self.opened.wait()
        if self.path is None:
            raise StoreUnavailable(self.problem or "the server is stopping")
        return self.path
