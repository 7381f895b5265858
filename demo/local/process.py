"""Child processes that log to a file, and waiting on conditions."""

import contextlib
import functools
import itertools
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[2]
LOOPBACK = "127.0.0.1"

T = TypeVar("T")
# Below the ports that a system gives to outgoing connections and to listeners on port 0.
_PORT_BLOCKS = range(12_000, 30_000, 1000)


class LaunchError(Exception):
    """Something could not be built or started. The message names it, and the remedy where one is known."""


def free_port() -> int:
    """A port that is free now, and that nothing takes by chance while its service is starting or stopped."""
    _, ports = _own_ports()
    for port in itertools.islice(ports, _PORT_BLOCKS.step):
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind((LOOPBACK, port))
            return port
    raise LaunchError("No port is free.")


@functools.cache
def _own_ports() -> tuple[socket.socket, Iterator[int]]:
    """A block of ports, and the socket on its first port that keeps other processes from choosing it too."""
    claim = socket.socket()
    for first in _PORT_BLOCKS:
        with contextlib.suppress(OSError):
            claim.bind((LOOPBACK, first))
            return claim, itertools.cycle(range(first + 1, first + _PORT_BLOCKS.step))
    raise LaunchError("No block of ports is free.")


def wait_for(condition: Callable[[], T | None], what: str, timeout: float = 120, interval: float = 0.1) -> T:
    """Return the first true value that `condition` gives, or raise TimeoutError."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what}")
        time.sleep(interval)
    return value


def last_lines(text: str, count: int = 20) -> str:
    return "\n".join(f"  {line}" for line in text.splitlines()[-count:])


class Process:
    """A running command. A detached one leads its own process group, and outlives its parent's terminal."""

    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        log: Path,
        *,
        env: Mapping[str, str] | None = None,
        detach: bool = False,
    ) -> None:
        self.name = name
        self.log = log
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("ab") as output:
            self._log_start = output.tell()
            self._child = subprocess.Popen(
                command,
                cwd=ROOT,
                env={**os.environ, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=detach,
            )
        self.pid = self._child.pid

    @property
    def running(self) -> bool:
        return self._child.poll() is None

    def output(self) -> str:
        """What this run has logged, without earlier runs' lines."""
        return self.log.read_bytes()[self._log_start :].decode(errors="replace")

    def send(self, number: signal.Signals) -> None:
        self._child.send_signal(number)

    def stop(self, grace: float = 30) -> None:
        """Ask it to end, and kill it after `grace` seconds; with no grace, at once."""
        if grace:
            self.send(signal.SIGTERM)
            self.send(signal.SIGCONT)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._child.wait(grace)
        self._child.kill()
        self._child.wait()


def wait_until_ready(
    name: str, ready: Callable[[], object], running: Callable[[], bool], output: Callable[[], str], timeout: float = 240
) -> None:
    """Wait for a service. If it ends or the time runs out, raise LaunchError with its last log lines."""
    try:
        wait_for(lambda: not running() or ready(), name, timeout)
    except TimeoutError:
        raise LaunchError(f"{name} was not ready in {timeout:g} s. Its log ends:\n{last_lines(output())}") from None
    if not running():
        raise LaunchError(f"{name} stopped while starting. Its log ends:\n{last_lines(output())}")
