"""Reads files, folders and standard input into one set of facts."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from kafka_lineage.answers import Caveat
from kafka_lineage.config import ConnectorRow
from kafka_lineage.errors import BadInput
from kafka_lineage.facts import FactSet, Json
from kafka_lineage.files.documents import Flaw
from kafka_lineage.files.outcome import FLAWS_KEPT, Outcome
from kafka_lineage.files.parts import Workers
from kafka_lineage.files.reader import TEXT_LIMIT, FileReader
from kafka_lineage.files.streams import STANDARD_INPUT, open_source, raw_blocks, text_blocks
from kafka_lineage.sources import registry
from kafka_lineage.sources.audit import AuditDeduplicator
from kafka_lineage.sources.flink.files import TRACE_FILES
from kafka_lineage.sources.recogniser import (
    ALL_OFFERED,
    SIGNS_OF_LINEAGE,
    FileContext,
    NotRead,
    ReadLater,
    SetAside,
    Unrelated,
)
from kafka_lineage.text import decode_file
from kafka_lineage.traces.saved_jobs import saved_jobs

# In a folder these are passed over unless they show signs of lineage. Any other unread file may be lost evidence.
_BYSTANDERS = {".md", ".rst", ".toml", ".py", ".sh", ".html", ".ini"}
_BINARY = {".pyc", ".png", ".jpg", ".svg", ".pdf", ".db"}
_QUOTED = "it quotes a connector, SQL or events, which may be only an example; to read them, save them on their own"


@dataclass(slots=True)
class Loaded:
    """The facts read from files, with warnings and the lines that were skipped."""

    facts: FactSet = field(default_factory=FactSet)
    warnings: list[Caveat] = field(default_factory=list)
    """For every answer that is given from these facts."""
    skipped: list[str] = field(default_factory=list)
    """What was not read, as `file:line: cause`; only the first few lines of each file."""
    set_aside: dict[str, list[Path]] = field(default_factory=dict)


def list_files(source: Path) -> list[Path]:
    """A folder's files at any depth, less hidden ones, documents and scripts; or else the source itself."""
    if source == STANDARD_INPUT or not source.is_dir():
        return [source]
    return [path for path in _walk(source) if path.suffix.lower() not in _BYSTANDERS]


def _walk(source: Path) -> list[Path]:
    found = []
    for folder, subfolders, names in os.walk(source, onerror=_cannot_list):
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "__"))]
        found += [Path(folder, name) for name in names if not name.startswith(".")]
    return sorted(path for path in found if path.is_file() and path.suffix.lower() not in _BINARY)


def load_files(
    sources: Sequence[Path],
    now: int,
    progress: Callable[[int], None] = lambda _: None,
    workers: int = 1,
    connector_rows: Sequence[ConnectorRow] = (),
) -> Loaded:
    """`progress` is told of each further block's size. Raises `BadInput` for a source with nothing that we know."""
    listed = {source: list_files(source) for source in sources}
    with closing(Workers(chain(*listed.values()), workers, now, progress)) as others:
        loader = _Loader(now, progress, others, connector_rows)
        for source, paths in listed.items():
            if paths == [source]:
                loader.read_file(source, may_be_empty=len(listed) > 1)
            else:
                loader.read_folder(source, paths)
        loader.read_postponed()
    if sources and not loader.files_read:
        raise BadInput(loader.problems[0] if loader.problems else f"every file is empty; {_expected()}")
    return loader.finish()


class _Loader:
    def __init__(
        self, now: int, progress: Callable[[int], None], workers: Workers, rows: Sequence[ConnectorRow]
    ) -> None:
        self._rows = rows
        self.files_read = 0
        self.problems: list[str] = []
        """Why files were left out. The first is the error if no file is read."""
        self._postponed: list[Path] = []
        self._shared_memory: dict[str, Json] = {}
        self._deduplicator = AuditDeduplicator()
        self._workers = workers
        self._now = now
        self._progress = progress
        self._loaded = Loaded()
        self._skipped = 0

    def read_folder(self, folder: Path, paths: list[Path]) -> None:
        before, problems = (self.files_read, len(self._postponed), len(self.problems)), []
        for path in [*paths, *(path for path in _walk(folder) if _is_telling_bystander(path))]:
            try:
                if path.suffix.lower() in _BYSTANDERS - {".sh"}:
                    raise BadInput(f"{path}: {_QUOTED}")
                self.read_file(path, may_be_empty=True)
            except BadInput as error:
                problems.append(str(error))
        if (self.files_read, len(self._postponed)) == before[:2]:
            problems += self.problems[before[2] :]
            raise BadInput(problems[0] if problems else f"{folder} holds no file that we recognise; {_expected()}")
        for problem in problems:
            self._skip(problem.removesuffix(f"; {_expected()}"))

    def read_postponed(self) -> None:
        """One may build on another, so they are offered again for as long as that settles any."""
        self._shared_memory[ALL_OFFERED] = True
        may_wait = True
        while waiting := self._postponed:
            self._postponed = []
            for path in waiting:
                try:
                    self.read_file(path, may_be_empty=True, may_wait=may_wait)
                except BadInput as error:
                    self.problems.append(str(error))
                    self._skip(str(error).removesuffix(f"; {_expected()}"))
            may_wait = len(self._postponed) < len(waiting)

    def _skip(self, problem: str) -> None:
        self._skipped += 1
        self._loaded.skipped.append(problem)

    def read_file(self, path: Path, may_be_empty: bool, may_wait: bool = True) -> None:
        name = "standard input" if path == STANDARD_INPUT else str(path)
        try:
            outcome = self._gather(path) if self._workers.have(path) else self._read_here(path, may_wait)
        except ReadLater:
            self._postponed.append(path)
            return
        except NotRead as error:
            problem = f"cannot read {name}: {error}"
            if not (may_be_empty and isinstance(error, Unrelated)):
                raise BadInput(problem) from None
            self.problems.append(problem)
            if not error.is_certain:
                self._skip(problem)
            return
        except SetAside as aside:
            if path == STANDARD_INPUT:
                raise BadInput(f"a {aside.kind} cannot be read from standard input; give its file") from None
            self._loaded.set_aside.setdefault(aside.kind, []).append(path)
            self.files_read += 1
            return
        except OSError as error:
            raise BadInput(f"cannot read {name}: {error.strerror}") from None
        except BadInput as error:
            raise BadInput(f"cannot read {name}: {error}; {_expected()}") from None
        if outcome.blank and may_be_empty:
            return
        if not outcome.recognised:
            cause = f" (line {outcome.flaws[0].line}: {outcome.flaws[0].reason})" if outcome.flaws else ""
            state = "is empty" if outcome.blank else f"holds nothing that we recognise{cause}"
            raise BadInput(f"{name} {state}; {_expected()}")
        self.files_read += 1
        self._skipped += outcome.skipped
        self._loaded.warnings += [warning for warning in outcome.warnings if warning not in self._loaded.warnings]
        self._loaded.skipped += [f"{name}:{line}: {reason}" for line, reason in outcome.flaws]
        if more := outcome.skipped - len(outcome.flaws):
            self._loaded.skipped.append(f"{name}: and {more:,} more")

    def finish(self) -> Loaded:
        self._loaded.facts.add_all(self._deduplicator.take_all())
        self._loaded.facts.add_all(saved_jobs(self._loaded.set_aside.get(TRACE_FILES, ()), self._skip))
        if self._skipped:
            rest = f", and {self._skipped - 1:,} more" if self._skipped > 1 else ""
            message = f"Some input was skipped, so flows may be missing: {self._loaded.skipped[0]}{rest}."
            self._loaded.warnings.append(Caveat(code="skipped-input", message=message))
        return self._loaded

    def _read_here(self, path: Path, may_wait: bool) -> Outcome:
        facts = self._loaded.facts
        with open_source(path) as file:
            context = FileContext(
                str(path), self._now, facts, connector_rows=self._rows, shared_memory=self._shared_memory
            )
            # A pipe cannot be read again.
            context.may_wait = may_wait and path != STANDARD_INPUT and path.is_file()
            reader = FileReader(context, facts.add_all, deduplicator=self._deduplicator)
            return reader.read(text_blocks(raw_blocks(file, self._progress)))

    def _gather(self, path: Path) -> Outcome:
        total = Outcome(blank=False)
        for found, outcome in self._workers.findings(path):
            self._loaded.facts.add_all(found)
            flaws = [Flaw(total.lines + line, reason) for line, reason in outcome.flaws]
            total.flaws = [*total.flaws, *flaws][:FLAWS_KEPT]
            total.recognised += outcome.recognised
            total.skipped += outcome.skipped
            total.lines += outcome.lines
            total.warnings += outcome.warnings
        return total


def _is_telling_bystander(path: Path) -> bool:
    if path.suffix.lower() not in _BYSTANDERS or path.name == "lineage.toml":
        return False
    try:
        with path.open("rb") as file:
            return bool(SIGNS_OF_LINEAGE.search(decode_file(file.read(TEXT_LIMIT))))
    except OSError:
        return path.suffix.lower() == ".sh"


def _cannot_list(error: OSError) -> None:
    raise BadInput(f"cannot read {error.filename}: {error.strerror}")


def _expected() -> str:
    others = dict.fromkeys(each.expected for each in registry.JSON_FORMATS)
    others |= dict.fromkeys(each.expected for each in registry.TEXT_FORMATS)
    kinds = ", ".join(["audit events (Confluent, Redpanda or our plugin's)", "Kafka's authorizer log", *others])
    return f"expected {kinds}, or a kafka-lineage export"
