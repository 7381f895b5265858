"""Reads a small file that a command is given."""

import sys
from contextlib import nullcontext
from pathlib import Path

from kafka_lineage.errors import BadInput
from kafka_lineage.text import decode_file


def read_text(path: Path, megabytes: int) -> str:
    """`-` is standard input."""
    limit = megabytes * 2**20
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    if len(content) > limit:
        raise BadInput(f"{path} is larger than {megabytes} MB")
    return decode_file(content)
