"""The record of what the demo started, so that exactly that is stopped.

A process is known by its id and its start time, because ids are used again.
"""

import contextlib
import json
import os
import signal
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

from demo.local.process import LaunchError, wait_for

VERSION = 1
GRACE = 30


def start_time(pid: int) -> str | None:
    """None if the process has ended."""
    if Path("/proc/self/stat").exists():
        try:
            state, *fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        except OSError:
            return None
        started = fields[18]
    else:
        command = ["ps", "-o", "state=", "-o", "lstart=", "-p", str(pid)]
        environment = {**os.environ, "LC_ALL": "C", "TZ": "UTC"}
        line = subprocess.run(command, env=environment, capture_output=True, text=True, check=False).stdout
        state, _, started = line.strip().partition(" ")
    return started.strip() if state and not state.startswith("Z") else None


@dataclass(frozen=True)
class Entry:
    name: str
    pid: int
    started: str

    @property
    def running(self) -> bool:
        return start_time(self.pid) == self.started


class Ledger:
    """`ports` is set once the demo is wholly up."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "processes.json"
        self.entries: list[Entry] = []
        self.ports: dict[str, int] = {}
        if not self._file.exists():
            return
        try:
            stored = json.loads(self._file.read_text())
            if stored["version"] > VERSION:
                raise LaunchError(f"{self._file} is from a newer version. Stop the demo with that version.")
            self.entries = [Entry(**entry) for entry in stored["processes"]]
            self.ports = stored["ports"]
        except (ValueError, KeyError, TypeError) as error:
            raise LaunchError(f"{self._file} is damaged. End the demo's processes yourself, and delete it.") from error

    def add(self, name: str, pid: int) -> None:
        self.entries.append(Entry(name, pid, start_time(pid) or ""))
        self._save()

    def finish(self, ports: dict[str, int]) -> None:
        self.ports = ports
        self._save()

    @property
    def intact(self) -> bool:
        return bool(self.ports) and all(entry.running for entry in self.entries)

    def stop_all(self) -> list[str]:
        """Returns the names of those that ran. The first, the broker, goes last, so that its clients end cleanly."""
        running = [entry for entry in self.entries if entry.running]
        # With no broker, clients would wait out the whole grace to say goodbye to it.
        grace = GRACE if running and self.entries[0].running else GRACE / 10
        _stop([entry for entry in running if entry is not self.entries[0]], grace)
        _stop([entry for entry in running if entry.running], grace)
        self.entries, self.ports = [], {}
        self._file.unlink(missing_ok=True)
        return [entry.name for entry in running]

    def _save(self) -> None:
        stored = {"version": VERSION, "processes": list(map(asdict, self.entries)), "ports": self.ports}
        draft = self._file.with_suffix(".new")
        draft.write_text(json.dumps(stored, indent=1))
        draft.replace(self._file)


def _stop(entries: list[Entry], grace: float) -> None:
    def ended() -> bool:
        return not any(entry.running for entry in entries)

    for entry in entries:
        with contextlib.suppress(ProcessLookupError):
            os.kill(entry.pid, signal.SIGTERM)
    with contextlib.suppress(TimeoutError):
        wait_for(ended, "the demo to stop", grace)
    for entry in entries:
        # Each leads a process group, which holds whatever it started and left behind.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(entry.pid, signal.SIGKILL)
    wait_for(ended, "the demo to be killed", GRACE)
