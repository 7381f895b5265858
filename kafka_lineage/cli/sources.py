"""What a SOURCE is, and how files are read while the user watches."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from kafka_lineage import clock
from kafka_lineage.cli.output import note
from kafka_lineage.errors import BadQuestion
from kafka_lineage.files.loader import Loaded, list_files, load_files
from kafka_lineage.files.streams import STANDARD_INPUT
from kafka_lineage.sources.http import public_url

_BAR_FROM = 8 * 2**20
_MOST_WORKERS = 32


@dataclass(slots=True)
class Sources:
    files: list[Path] = field(default_factory=list)
    clusters: list[str] = field(default_factory=list)
    """Each as its bootstrap servers."""
    servers: list[str] = field(default_factory=list)

    @classmethod
    def parse(cls, given: Sequence[str], demo: bool = False) -> Self:
        sources = cls(demo_sources() if demo else [])
        for text in given:
            scheme, separator, rest = text.partition("://")
            if not separator:
                if not text:
                    raise BadQuestion("a SOURCE is empty; is a shell variable unset?")
                sources.files.append(Path(text))
            elif scheme.lower() in ("http", "https"):
                sources.servers.append(text)
            elif scheme.lower() == "kafka" and rest.strip("/") and "@" not in rest:
                sources.clusters.append(rest.strip("/"))
            else:
                raise BadQuestion(
                    f"{public_url(text)} is no source; give a file, a folder, -, a server's URL, "
                    "or kafka://HOST:PORT with any credentials in --command-config"
                )
        return sources


def examples() -> Path:
    packaged = Path(__file__).parent / "examples"
    return packaged if packaged.is_dir() else Path(__file__).parents[2] / "examples"


def demo_sources() -> list[Path]:
    return [folder for folder in (examples() / "shop", examples() / "flink") if folder.is_dir()]


def demo_config() -> Path:
    return examples() / "shop" / "lineage.toml"


def read_files(files: Sequence[Path]) -> Loaded:
    """Each bad line is reported on standard error."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with _progress(files) as advance:
        loaded = load_files(files, clock.now(), advance, min(cores, _MOST_WORKERS))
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
