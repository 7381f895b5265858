"""Runs the forwarder, the aggregator and the API as child processes, and starts again any that ends."""

import ctypes
import logging
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from kafka_lineage.kafka.audit_sources import check_sources
from kafka_lineage.kafka.records import RecordCodec
from kafka_lineage.kafka.topics import prepare
from kafka_lineage.logs import configure_logs
from kafka_lineage.settings import Settings

SERVICES = ("forwarder", "aggregator", "api")
STOP_GRACE = 20.0
LONGEST_PAUSE = 30.0
STEADY_AFTER = 60.0
_MISCONFIGURED = 2
_PR_SET_PDEATHSIG = 1
_log = logging.getLogger(__name__)


def supervise(settings: Settings) -> int:
    """Raises SetupError, before anything is started, for what would stop a service."""
    check_sources(settings)
    prepare(settings, *SERVICES)
    RecordCodec(settings).register()
    configure_logs(settings, "serve")
    children = []
    for number, name in enumerate(SERVICES):
        port = {"LINEAGE_METRICS_PORT": str(settings.metrics_port + number)} if settings.metrics_port else {}
        command = [sys.executable, "-P", "-m", "kafka_lineage", name]
        children.append(Child(name, command, settings.environment() | (port if name != "api" else {})))
    return keep_running(children)


class Child:
    """One service's process, which is started again after a pause when it ends."""

    def __init__(self, name: str, command: Sequence[str], environment: Mapping[str, str]) -> None:
        self.name = name
        self._command = command
        self._environment = environment
        self._process: subprocess.Popen[bytes] | None = None
        self._starts = 0
        self._started = self._due = self._pause = 0.0

    def tend(self) -> bool:
        """Start it if it is due. False if its first start was refused, which another try would not fix."""
        now = time.monotonic()
        if self._process is None and now >= self._due:
            self._process = subprocess.Popen(
                self._command, env=self._environment, stdin=subprocess.DEVNULL, preexec_fn=_end_with_parent
            )
            self._started, self._starts = now, self._starts + 1
            _log.info("Started the %s as process %d", self.name, self._process.pid)
        elif self._process and (status := self._process.poll()) is not None:
            self._process, was_steady = None, now - self._started > STEADY_AFTER
            if status == _MISCONFIGURED and self._starts == 1 and not was_steady:
                return False
            self._pause = 0.5 if was_steady else min(LONGEST_PAUSE, max(0.5, 2 * self._pause))
            self._due = now + self._pause
            cause = f"on signal {-status}" if status < 0 else f"with status {status}"
            _log.warning("The %s ended %s; starting it again in %g s", self.name, cause, self._pause)
        return True

    def ask_to_stop(self) -> None:
        if self._process:
            self._process.terminate()

    def wait(self, deadline: float) -> None:
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(max(0, deadline - time.monotonic()))
            self._process.kill()
            self._process.wait()


def keep_running(children: Sequence[Child]) -> int:
    """Until SIGTERM, SIGINT or SIGHUP. Every child has ended on return."""
    signals: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:
            signal.signal(number, lambda received, _: signals.append(received))
    try:
        while not signals:
            if not all(child.tend() for child in children):
                return _MISCONFIGURED
            time.sleep(0.2)
        return 0
    finally:
        for child in children:
            child.ask_to_stop()
        deadline = time.monotonic() + STOP_GRACE
        for child in children:
            child.wait(deadline)


_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def _end_with_parent() -> None:
    """So that a supervisor that is killed outright leaves no orphan holding the port."""
    if _prctl:
        _prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))
