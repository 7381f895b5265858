"""Runs Faust apps as a process that either works or ends: it never lingers stuck, nor looks healthy when it is."""

import asyncio
import ctypes
import json
import logging
import os
import platform
import signal
import threading
import time
from collections.abc import Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NoReturn

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from kafka_lineage.errors import LineageError, NewerFormat
from kafka_lineage.garbage import collect_seldom
from kafka_lineage.kafka import metrics
from kafka_lineage.kafka.faust.app import BatchApp
from kafka_lineage.kafka.security import SetupError
from kafka_lineage.logs import configure_logs
from kafka_lineage.settings import Settings

STOP_GRACE = 15.0
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_log = logging.getLogger(__name__)


def run_service(name: str, settings: Settings, apps: Sequence[BatchApp]) -> int:
    """Returns 0 after SIGTERM or SIGINT. After a failure the process ends at once, so that nothing is committed."""
    configure_logs(settings, name)
    health = _Health(apps, settings.stall_timeout.total_seconds())
    if settings.metrics_port:
        _serve(settings.host, settings.metrics_port, health)
    threading.Thread(target=health.watch, name="watchdog", daemon=True).start()
    _tune_memory()
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    stopping = asyncio.Event()

    def stop(*_: object) -> None:
        health.stop_asked = health.stop_asked or time.monotonic()
        loop.call_soon_threadsafe(stopping.set)

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)
    for app in apps:
        _log.info("Reading %s at %s as %s", ", ".join(app.topics), app.connection.bootstrap_servers, app.name)
    try:
        session_timeout = settings.session_timeout.total_seconds()
        loop.run_until_complete(asyncio.gather(*(app.run(session_timeout, stopping) for app in apps)))
    except (NewerFormat, SetupError) as error:
        _leave(2, str(error))
    except LineageError as error:
        _leave(1, str(error))
    except Exception as error:
        _leave(1, f"Stopped by {type(error).__name__}: {error}", error)
    _log.info("Stopped")
    return 0


def _tune_memory() -> None:
    collect_seldom(50_000)
    # Left alone, glibc hands each batch's memory back to the kernel, and faulting it in again costs as much as parsing.
    if platform.libc_ver()[0] == "glibc":
        for option, value in ((_M_TRIM_THRESHOLD, 32 * 2**20), (_M_MMAP_THRESHOLD, 8 * 2**20), (_M_ARENA_MAX, 2)):
            ctypes.CDLL(None).mallopt(option, value)


def _leave(status: int, message: str, error: BaseException | None = None) -> NoReturn:
    _log.error("%s", message, exc_info=error)
    os._exit(status)


class _Health:
    def __init__(self, apps: Sequence[BatchApp], stall_timeout: float) -> None:
        self._apps = apps
        self._stall_timeout = stall_timeout
        self.stop_asked = 0.0
        metrics.STALLED.set_function(self.stalled)

    def stalled(self) -> float:
        return time.monotonic() - min(app.progressed for app in self._apps)

    def is_healthy(self) -> bool:
        return self.stalled() < self._stall_timeout / 2

    def is_ready(self) -> bool:
        return self.is_healthy() and not self.stop_asked and all(app.ready for app in self._apps)

    def watch(self) -> None:
        while True:
            time.sleep(0.5)
            if self.stop_asked and time.monotonic() - self.stop_asked > STOP_GRACE:
                _leave(1, "The broker did not answer in time for a last commit; the next start reads some input again")
            if self.stalled() > self._stall_timeout:
                _leave(1, f"No progress for {self._stall_timeout:.0f} s; exiting, so that it can be restarted")


def _serve(host: str, port: int, health: _Health) -> None:
    checks = {"/healthz": health.is_healthy, "/readyz": health.is_ready}

    class Requests(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                self._reply(200, CONTENT_TYPE_LATEST, generate_latest())
            elif path in checks:
                passed = checks[path]()
                body = json.dumps({"ok": passed, "stalled_seconds": round(health.stalled(), 1)})
                self._reply(200 if passed else 503, "application/json", body.encode())
            else:
                self.send_error(404)

        def _reply(self, status: int, kind: str, body: bytes) -> None:
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    try:
        server = ThreadingHTTPServer((host, port), Requests)
    except OSError as error:
        problem = f"Cannot listen on {host}:{port}: {error.strerror}"
        raise SetupError(problem, "Choose another LINEAGE_METRICS_PORT.") from None
    threading.Thread(target=server.serve_forever, name="health", daemon=True).start()
