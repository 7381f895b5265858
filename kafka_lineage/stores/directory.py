"""A store in a folder, for running with no Kafka of our own. All facts are held in memory, and in SQLite."""

import asyncio
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from kafka_lineage.answers import Caveat
from kafka_lineage.errors import BadInput, NewerFormat
from kafka_lineage.facts import ActivityDelta, Fact, FactKey, FactSet, has_expired
from kafka_lineage.facts.codec import decode_fact, encode_fact, encode_key
from kafka_lineage.stores.base import RawRecord, StoreStatus, StoreUnavailable

FILE_NAME = "facts.sqlite"
FORMAT_VERSION = 1


class DirectoryStore:
    """A store that saves its facts in a data folder, so that they outlive the process."""

    kind = "folder"
    _database: sqlite3.Connection

    def __init__(self, folder: Path, facts: FactSet | None = None) -> None:
        self.facts = FactSet() if facts is None else facts
        self._path = folder / FILE_NAME
        self._unsaved: set[FactKey] = set()
        # Held while writing. Whoever gets it next saves all that arrived meanwhile, so many requests share one sync.
        self._writing = asyncio.Lock()
        self._failure: str | None = None

    async def start(self) -> None:
        try:
            self.facts.add_all(await asyncio.to_thread(self._open))
        except (OSError, sqlite3.Error, BadInput) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise StoreUnavailable(f"{self._path} is in use by another kafka-lineage; stop that one") from None
            cause = error.strerror if isinstance(error, OSError) else error
            raise StoreUnavailable(f"cannot open {self._path}: {cause}") from None

    async def stop(self) -> None:
        try:
            await self._save()
        finally:
            self._database.close()

    def status(self) -> StoreStatus:
        return StoreStatus(warnings=(Caveat(code="store-failing", message=self._failure),) if self._failure else ())

    async def publish(self, facts: Sequence[Fact | ActivityDelta]) -> None:
        for update in facts:
            self.facts.add(update)
            # Changed or not: what was read from a file is in memory, and not yet on disk.
            self._unsaved.add(update.key)
        await self._save()

    async def accept(self, records: Sequence[RawRecord], facts: Sequence[Fact | ActivityDelta]) -> None:
        await self.publish(facts)

    async def expire(self, now: int) -> None:
        for fact in self.facts:
            if has_expired(fact, now):
                self.facts.discard(fact.key)
                self._unsaved.add(fact.key)
        await self._save()

    def _open(self) -> list[Fact]:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(self._path, timeout=1, check_same_thread=False)
        try:
            # Two processes would overwrite each other's facts. The lock ends with the process, however it ends.
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise NewerFormat(str(self._path), version, FORMAT_VERSION)
            database.executescript(f"""
                PRAGMA journal_mode = WAL;
                PRAGMA synchronous = FULL;
                CREATE TABLE IF NOT EXISTS facts (key BLOB PRIMARY KEY, fact BLOB NOT NULL);
                PRAGMA user_version = {FORMAT_VERSION};
            """)
            stored = [decode_fact(data) for (data,) in database.execute("SELECT fact FROM facts")]
        except BaseException:
            database.close()
            raise
        self._database = database
        return stored

    async def _save(self) -> None:
        # Shielded: a caller that is cancelled must not release the lock while its thread still writes.
        await asyncio.shield(self._save_in_turn())

    async def _save_in_turn(self) -> None:
        async with self._writing:
            keys, self._unsaved = self._unsaved, set()
            if not keys:
                return
            try:
                await asyncio.to_thread(self._write, keys)
            except sqlite3.Error as error:
                self._unsaved |= keys
                self._failure = f"cannot write to {self._path}: {error}; new facts are held in memory only"
                raise StoreUnavailable(self._failure) from None
            self._failure = None

    def _write(self, keys: set[FactKey]) -> None:
        with self._database:
            for key in keys:
                if (fact := self.facts.get(key)) is None:
                    self._database.execute("DELETE FROM facts WHERE key = ?", (encode_key(key),))
                else:
                    self._database.execute("REPLACE INTO facts VALUES (?, ?)", (encode_key(key), encode_fact(fact)))
