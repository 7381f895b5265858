"""The real API on a free port, in a thread, over a store that a test can feed while the page is open."""

import asyncio
import socket
import threading
from contextlib import contextmanager

import httpx
import uvicorn

from demo.local.process import LOOPBACK, wait_for
from kafka_lineage.facts import FactSet
from kafka_lineage.settings import Settings
from kafka_lineage.stores.memory import MemoryStore
from lineage_api.web.app import create_app
from lineage_api.web.service import Service

CUT_OFF = "net::ERR_|500"
"""What a page logs when its site stops. A request that was under way is answered with 500."""


class Site:
    def __init__(self, facts=(), *, live=True, collectors=(), set_aside=None, **settings):
        self._store = MemoryStore(FactSet(facts))
        self._settings = Settings.load(**settings)
        self._options = {"live": live, "collectors": collectors, "set_aside": set_aside}
        self._port = 0

    def start(self):
        listener = socket.create_server((LOOPBACK, self._port))
        self._port = listener.getsockname()[1]
        self.url = f"http://{LOOPBACK}:{self._port}{self._settings.path_prefix}/"
        self.service = Service(self._store, self._settings, **self._options)
        config = uvicorn.Config(create_app(self.service), log_config=None, timeout_graceful_shutdown=0)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(listener)), daemon=True)
        self._thread.start()
        wait_for(lambda: self._server.started or not self._thread.is_alive(), "the API", interval=0.01)
        assert self._server.started
        return self

    async def _serve(self, listener):
        self._loop = asyncio.get_running_loop()
        await self._server.serve([listener])

    def stop(self):
        self._server.should_exit = True
        self._thread.join()

    @contextmanager
    def hung(self):
        """Its connections stay open, and nothing is answered."""
        released = threading.Event()
        self._loop.call_soon_threadsafe(released.wait)
        try:
            yield
        finally:
            released.set()

    def label(self, owners):
        nodes = [{"node": node, "owner": owner} for node, owner in owners.items()]
        httpx.patch(f"{self.url}api/v1/labels", json={"nodes": nodes}, timeout=60).raise_for_status()

    def publish(self, facts):
        asyncio.run_coroutine_threadsafe(self._store.publish(list(facts)), self._loop).result()

    def get(self, path, **params):
        return httpx.get(f"{self.url}api/v1/{path}", params=params, timeout=60).raise_for_status().json()
