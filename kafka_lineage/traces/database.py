"""The SQLite file that holds traces. One thread writes it, and any number read it meanwhile."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kafka_lineage.cancelling import is_cancelled, stop_if_cancelled
from kafka_lineage.errors import BadQuestion, LineageError, NewerFormat

FILE_NAME = "traces.sqlite"
_MIGRATIONS = ("schema.sql", "schema_2.sql")
FORMAT_VERSION = len(_MIGRATIONS)
QUESTION_SECONDS = 20.0


def open_for_writing(path: Path) -> sqlite3.Connection:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        database = sqlite3.connect(path, timeout=30, check_same_thread=False, isolation_level="IMMEDIATE")
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            database.close()
            raise NewerFormat(str(path), version, FORMAT_VERSION)
        # A power cut may undo the last writes. They are read again then, as their positions are undone too.
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
            "PRAGMA cache_size = -65536; PRAGMA wal_autocheckpoint = 10000; PRAGMA secure_delete = FAST"
        )
        if version < FORMAT_VERSION:
            schema = "".join(Path(__file__).with_name(name).read_text() for name in _MIGRATIONS[version:])
            database.executescript(f"BEGIN; {schema} PRAGMA user_version = {FORMAT_VERSION}; COMMIT")
    except (OSError, sqlite3.Error) as error:
        raise LineageError(f"cannot open {path}: {error.strerror if isinstance(error, OSError) else error}") from None
    return database


@contextmanager
def snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    """The store as it is now, for one question."""
    deadline = time.monotonic() + QUESTION_SECONDS
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.row_factory = sqlite3.Row
        database.set_progress_handler(lambda: time.monotonic() > deadline or is_cancelled(), 100_000)
        database.execute("PRAGMA mmap_size = 2000000000")
        database.execute("BEGIN")
        try:
            yield database
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_INTERRUPT:
                raise
            stop_if_cancelled()
            raise BadQuestion(f"that takes more than {QUESTION_SECONDS:g} s; narrow it by key, run or time") from None
