"""What trace files say of their jobs' topics, for questions about the graph that no server answers."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from kafka_lineage.errors import BadInput, LineageError
from kafka_lineage.facts import Statement
from kafka_lineage.facts.typed import to_json
from kafka_lineage.files.streams import open_source, raw_blocks, text_blocks
from kafka_lineage.sources.flink import statements
from kafka_lineage.times import ALWAYS
from kafka_lineage.traces.database import FILE_NAME
from kafka_lineage.traces.lines import LINE_LIMIT, JobLine, Line, OperatorLine, parse_line
from kafka_lineage.traces.store import TraceStore

_DESCRIBES = re.compile(rb'"kind": ?"(?:job|operator)"')


def saved_jobs(paths: Iterable[Path], skip: Callable[[str], None]) -> list[Statement]:
    """One for each job whose trace names a topic. The events, which are nearly all of a trace, are not parsed."""
    if not (lines := [line for path in paths for line in _descriptions(path, skip)]):
        return []
    with TemporaryDirectory(prefix="kafka-lineage-") as folder, closing(TraceStore(Path(folder, FILE_NAME))) as store:
        store.add(lines)
        return [
            Statement.of(statements.SOURCE_PREFIX, name, statements.TRACED_ASPECT, ALWAYS, to_json(job))
            for name, (_, job) in store.jobs().items()
            if job.topics
        ]


def _descriptions(path: Path, skip: Callable[[str], None]) -> Iterator[Line]:
    problems: list[Exception] = []
    try:
        for data in _lines_that_may_describe(path):
            try:
                if isinstance(line := parse_line(data), JobLine | OperatorLine):
                    yield line
            except BadInput as error:
                problems = problems or [error]
    except (LineageError, OSError) as error:
        problems = [error]
    for problem in problems:
        skip(f"{path}: {problem}")


def _lines_that_may_describe(path: Path) -> Iterator[bytes]:
    rest = b""
    with open_source(path) as file:
        for block in text_blocks(raw_blocks(file, lambda _: None)):
            whole, _, rest = (rest[-LINE_LIMIT:] + block).rpartition(b"\n")
            if _DESCRIBES.search(whole):
                yield from filter(_DESCRIBES.search, whole.split(b"\n"))
    yield from filter(_DESCRIBES.search, [rest])
