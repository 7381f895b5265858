"""Runs the app until it is told to stop."""

import asyncio
import errno
import logging
import resource
import signal
import socket
import sys

import uvicorn

from kafka_lineage.errors import LineageError
from kafka_lineage.garbage import collect_seldom
from kafka_lineage.settings import Settings
from lineage_api.web.access import Access, is_loopback
from lineage_api.web.app import create_app
from lineage_api.web.connection import CONNECTION_LIMIT, HEAD_LIMIT, HttpConnection
from lineage_api.web.jobs import running
from lineage_api.web.service import Service

SHUTDOWN_SECONDS = 5
SWITCH_SECONDS = 0.0005
"""While a question's thread works, the event loop waits this long for the GIL after each read or write of a socket.

At Python's 5 ms, a health check would wait a second behind a hundred other requests.
"""

log = logging.getLogger(__name__)


def run_server(service: Service) -> None:
    app = create_app(service)
    config = uvicorn.Config(
        app,
        # We open the store ourselves, so that a failure is one line and not a traceback.
        lifespan="off",
        log_config=None,
        log_level="warning",
        access_log=False,
        server_header=False,
        # Trust in a proxy rests on the peer's true address, which no header may replace.
        proxy_headers=False,
        http=HttpConnection,
        h11_max_incomplete_event_size=HEAD_LIMIT,
        ws="none",
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    # uvicorn raises a signal again once it has shut down, which by default would end us before the store is closed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    collect_seldom()
    sys.setswitchinterval(SWITCH_SECONDS)
    _allow_files(4 * CONNECTION_LIMIT)
    with _bind(service.settings) as listener:
        try:
            asyncio.run(_serve(service, uvicorn.Server(config), listener))
        except KeyboardInterrupt:
            log.info("Stopped")


async def _serve(service: Service, server: uvicorn.Server, listener: socket.socket) -> None:
    async with running(service):
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
        if warning := exposure_warning(service.settings):
            log.warning(warning)
        host = service.settings.host
        host = "localhost" if host in ("127.0.0.1", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        address = f"http://{host}:{listener.getsockname()[1]}{service.settings.path_prefix.rstrip('/')}"
        listener.listen(CONNECTION_LIMIT)
        if sys.stderr.isatty():
            print(f"\n  Open {address}  (Ctrl-C stops the server)\n", file=sys.stderr)
        else:
            log.info("Listening on %s", address)
        await server.serve([listener])


def exposure_warning(settings: Settings) -> str | None:
    access = Access(settings)
    if is_loopback(settings.host) or not access.open_to_read:
        return None
    return (
        f"NO AUTHENTICATION: listening on {settings.host}, where anyone who can reach this port may read the whole "
        f"graph{' and change it' if access.open_to_write else ''}. "
        "Set LINEAGE_READ_TOKEN and LINEAGE_WRITE_TOKEN, or LINEAGE_TRUSTED_PROXIES."
    )


def _allow_files(wanted: int) -> None:
    """Many shells allow 1,024 or 256, and then connections would leave none for the store and the collectors."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 < allowed < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if most < 0 else min(wanted, most), most))


def _bind(settings: Settings) -> socket.socket:
    # With the protocol named, asyncio turns off Nagle's delay on each connection.
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((settings.host, settings.port))
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise LineageError(f"port {settings.port} is in use; choose another with --port") from None
        raise LineageError(f"cannot listen on {settings.host}:{settings.port}: {error.strerror}") from None
    return listener
