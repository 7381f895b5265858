"""The folder that holds an aggregator's RocksDB files: trusted only if it is just as a clean stop left it."""

import fcntl
import itertools
import json
import logging
import os
import shutil
import zlib
from pathlib import Path
from typing import IO

from kafka_lineage.kafka.security import SetupError

FORMAT_VERSION = 1
_log = logging.getLogger(__name__)


def default_directory() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kafka-lineage"


class StateDirectory:
    """The local folder of a service's RocksDB tables.

    It is only a copy of the changelog, so in any doubt it is emptied, and so is one of another format.
    """

    def __init__(self, root: Path, changelog_id: str) -> None:
        """Takes the first numbered folder under `root` that no other process holds."""
        self._changelog_id = changelog_id
        try:
            self._lock, self.path = _claim(root)
            self._seal = self.path.with_suffix(".json")
            is_sealed = self._is_sealed()
            self._seal.unlink(missing_ok=True)
            if not is_sealed and self.path.exists():
                _log.info("Rebuilding %s from the changelog: it was not closed cleanly, or has changed", self.path)
                shutil.rmtree(self.path)
            self.path.mkdir(exist_ok=True)
        except OSError as error:
            problem = f"Cannot keep the aggregator's files in {root}: {error.strerror}"
            raise SetupError(problem, "Name a folder that can be written in LINEAGE_DATA_DIR.") from None

    def seal(self) -> None:
        """Call once the databases are closed."""
        try:
            self._seal.write_text(self._describe())
        except OSError as error:
            _log.warning("%s will be rebuilt at the next start: %s", self.path, error.strerror)
        self._lock.close()

    def _is_sealed(self) -> bool:
        try:
            return self._seal.read_bytes() == self._describe().encode()
        except OSError:
            return False

    def _describe(self) -> str:
        files = {str(path.relative_to(self.path)): _checksum(path) for path in self.path.rglob("*") if path.is_file()}
        return json.dumps({"version": FORMAT_VERSION, "changelog": self._changelog_id, "files": files}, sort_keys=True)


def _claim(root: Path) -> tuple[IO[bytes], Path]:
    root.mkdir(parents=True, exist_ok=True)
    numbers = itertools.count()
    while True:
        path = root / str(next(numbers))
        lock = path.with_suffix(".lock").open("ab")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
        else:
            return lock, path


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum
