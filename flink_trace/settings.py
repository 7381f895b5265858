"""What the user chose. Settings travel to the workers inside the job's pickled functions."""

import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1
DEFAULT_TOPIC = "data-lineage-flink-traces"

# Job parameters, for what is known only at submission, after the functions were pickled.
RUN_PARAMETER = "flink-trace.run"
GRAPH_PARAMETER = "flink-trace.graph"

_KAFKA_ADDRESS = re.compile(r"kafka://(?P<servers>[^/@\s]+)(?:/(?P<topic>[\w.-]*))?")


class UnsupportedError(Exception):
    """The job uses something that cannot be traced faithfully."""


@dataclass(kw_only=True)
class Settings:
    to: str
    sample: float = 1.0
    sample_by: str | int | Callable[[Any], Any] | None = None
    always: frozenset[str] = frozenset()
    mask: frozenset[str] = frozenset()
    hide_keys: bool = False
    max_value_bytes: int = 2048
    max_parents: int = 10_000
    max_buffer_bytes: int = 32 << 20
    max_folder_bytes: int = 1 << 30
    kafka: dict[str, Any] = field(default_factory=dict, repr=False)
    # Without a secret, a hidden key as short as a card number could be found by trying them all.
    key_secret: bytes = field(default_factory=lambda: secrets.token_bytes(16), repr=False)

    def __post_init__(self) -> None:
        if not 0 <= self.sample <= 1:
            raise ValueError(f"sample is a share from 0 to 1, not {self.sample}")
        if (self.sample < 1 or self.always) and self.sample_by is None:
            raise ValueError("sampling needs sample_by: the field, position or function that gives a record's key")
        if "" in self.mask:
            raise ValueError("mask has an empty field name")
        if not 0 <= self.max_value_bytes <= 100_000:
            raise ValueError(f"max_value_bytes must be from 0 to 100000, not {self.max_value_bytes}")
        if not 1 <= self.max_parents <= 20_000:
            raise ValueError(f"max_parents must be from 1 to 20000, not {self.max_parents}")
        for name in ("max_buffer_bytes", "max_folder_bytes"):
            if getattr(self, name) < 1:
                raise ValueError(f"{name} must be positive, not {getattr(self, name)}")
        if self.kafka_address:
            if find_spec("confluent_kafka") is None:
                raise ImportError("tracing to Kafka needs its client: pip install './flink_trace[kafka]'")
        elif "://" in self.to or not self.to:
            raise ValueError("to must be a folder, or kafka://HOST:PORT/TOPIC")
        else:
            # Workers run in a temporary directory of their own.
            self.to = str(Path(self.to).expanduser().absolute())

    @property
    def kafka_address(self) -> tuple[str, str] | None:
        """The bootstrap servers and the topic, unless traces go to a folder."""
        match = _KAFKA_ADDRESS.fullmatch(self.to)
        return (match["servers"], match["topic"] or DEFAULT_TOPIC) if match else None
