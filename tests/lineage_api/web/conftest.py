import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import uvicorn
from starlette.testclient import TestClient

from demo.local.process import wait_for
from kafka_lineage.settings import Settings
from kafka_lineage.stores.memory import MemoryStore
from kafka_lineage.times import MINUTE
from lineage_api.web import graph_cache
from lineage_api.web.app import create_app
from lineage_api.web.connection import HttpConnection
from lineage_api.web.service import Service
from testbed.traffic import START, facts_of, shop


def service_of(store=None, collectors=(), clock=lambda: START + MINUTE, **settings):
    return Service(
        store or MemoryStore(facts_of(shop())), Settings.load(**settings), collectors=collectors, clock=clock
    )


@pytest.fixture(autouse=True)
def _every_build_is_quick(monkeypatch):
    """An answer waits for news only while builds are quick, which on a busy machine they may not be."""
    monkeypatch.setattr(graph_cache, "QUICK_BUILD", float("inf"))


@pytest.fixture
def api():
    """Makes a client of an app on the small shop, with the given store and settings."""
    with ExitStack() as stack:

        def make(peer="127.0.0.1", **options):
            app = create_app(service_of(**options))
            client = TestClient(app, "http://localhost", raise_server_exceptions=False, client=(peer, 1))
            return stack.enter_context(client)

        yield make


@pytest.fixture
def served():
    """The same over a real socket, which a stream of events needs."""

    @contextmanager
    def serving(app):
        config = uvicorn.Config(app, port=0, http=HttpConnection, log_config=None, timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            wait_for(lambda: server.started, "the server")
            port = server.servers[0].sockets[0].getsockname()[1]
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()

    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(serving(create_app(service_of(**options))))
