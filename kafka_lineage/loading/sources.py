"""What a SOURCE is."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from kafka_lineage.errors import BadQuestion
from kafka_lineage.sources.http import public_url


@dataclass(slots=True)
class Sources:
    """The SOURCE arguments, sorted by kind."""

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
