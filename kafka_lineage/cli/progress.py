"""Reads files on every core, with a progress bar."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from kafka_lineage import clock
from kafka_lineage.cli.output import note
from kafka_lineage.config import ConnectorRow
from kafka_lineage.files.loader import Loaded, list_files, load_files
from kafka_lineage.files.streams import STANDARD_INPUT

_BAR_FROM = 8 * 2**20
_MOST_WORKERS = 32


def read_files(files: Sequence[Path], connector_rows: Sequence[ConnectorRow] = ()) -> Loaded:
    """Each bad line is reported on standard error."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with _progress(files) as advance:
        loaded = load_files(files, clock.now(), advance, min(cores, _MOST_WORKERS), connector_rows)
    for line in loaded.skipped:
        note(f"skipped {line}")
    return loaded


@contextmanager
def _progress(files: Sequence[Path]) -> Iterator[Callable[[int], None]]:
    size = sum(path.stat().st_size for source in files for path in list_files(source) if path.is_file())
    piped = STANDARD_INPUT in files
    if not sys.stderr.isatty() or (size < _BAR_FROM and not piped):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    columns = ("Reading", BarColumn(), DownloadColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None if piped else size)
        yield lambda count: bar.advance(task, count)
