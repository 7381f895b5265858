"""Finds the JSON objects in a text, however they are laid out and whatever surrounds them."""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import msgspec

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Json
from kafka_lineage.files.streams import open_source, raw_blocks, text_blocks
from kafka_lineage.gunzip import Truncated
from kafka_lineage.text import decode

SIZE_LIMIT = 32 * 2**20
"""Of one JSON object, or one line that is not JSON. An array may be of any size, on one line or many."""
NESTING_LIMIT = 100
CONTAINER_LIMIT = 500_000
"""Of the objects and arrays in one object. Each takes far more memory than its brackets do."""
_GIVE_UP_AFTER = 8 * SIZE_LIMIT

_BETWEEN = re.compile(rb"(?:[\s,\]\0\x1a\x1e]++|\xef\xbb\xbf|\[(?=\s*+(?:[\[{\]]|\Z)))*+")
_OPENING = re.compile(rb"\{(?=\s*+(?:[\"}]|//|/\*|\Z))")
_STRING = rb'"(?:[^"\\\n]++|\\.)*+"'
_COMMENT = rb"//[^\n]*+|/\*(?s:.{0,2000}?)\*/"
_TO_BRACKET = re.compile(rb'(?:[^"{}\[\]/]++|%b|%b|/)*+' % (_STRING, _COMMENT))
_LENIENCY = re.compile(rb"(%b)|%b|,(?=\s*+[}\]])" % (_STRING, _COMMENT))
_THEN_A_VALUE = re.compile(rb"[ \t:;|=>-]{1,8}\{")
_AUTHORIZER = b"Principal = "
_check = msgspec.json.Decoder(msgspec.Raw).decode


class Document(NamedTuple):
    """One JSON object or line of a file, with its position."""

    position: int
    line: int
    data: bytes
    """A JSON object, or else a whole line."""
    prefix: bytes = b""
    """What stood before it on its line: a key, headers, a time."""
    maybe_key: bool = False


class Lines(NamedTuple):
    """A run of lines that each seem to be one object: the common case, handed over in bulk and unchecked."""

    position: int
    line: int
    values: list[bytes]
    """With their line breaks."""


class Flaw(NamedTuple):
    """A line that could not be understood, and why."""

    line: int
    reason: str


class Scanner:
    """Splits a stream of bytes into JSON objects and lines."""

    def __init__(self, position: int = 0, line: int = 1, bulk: bool = True) -> None:
        self.line = line
        self._position = position
        """Of the start of the buffer."""
        self._bulk = bulk
        self._buffer = b""
        self._counted = 0
        """How far into the buffer `line` has been brought."""
        self._dropping = 0
        """How much of an overlong line has been dropped, while its end has yet to come."""
        self._resume: re.Pattern[bytes] | None = None
        """After a broken object of many lines, what the start of the next looks like."""
        self._after_object = False

    def scan(self, blocks: Iterable[bytes]) -> Iterator[Document | Lines | Flaw]:
        ending, left = None, 0
        try:
            for block in blocks:
                self._buffer += block
                # An unfinished object is scanned again from its start, so wait until there is twice as much of it.
                if len(self._buffer) >= min(2 * left, SIZE_LIMIT):
                    yield from self._drain(final=False)
                    left = len(self._buffer)
        except Truncated as error:
            ending = str(error)
        yield from self._drain(final=True)
        if ending:
            yield Flaw(self.line, ending)

    def _drain(self, final: bool) -> Iterator[Document | Lines | Flaw]:
        if self._dropping and not self._drop_line():
            return
        if self._bulk and not self._resume and (lines := self._whole_lines()):
            yield lines
        yield from self._one_by_one(final)
        if len(self._buffer) > SIZE_LIMIT:
            yield Flaw(self.line, f"longer than the limit of {SIZE_LIMIT // 2**20} MB")
            self._dropping = len(self._buffer)
            self._consume(len(self._buffer))

    def _drop_line(self) -> bool:
        end = self._buffer.find(b"\n")
        self._dropping = 0 if end >= 0 else self._dropping + len(self._buffer)
        self._consume(end if end >= 0 else len(self._buffer))
        if self._dropping > _GIVE_UP_AFTER:
            raise BadInput(f"line {self.line} goes on far past the limit of {SIZE_LIMIT // 2**20} MB")
        return end >= 0

    def _whole_lines(self) -> Lines | None:
        if not self._buffer.startswith(b'{"'):
            return None
        # This runs for every line of a large log, so none of it loops in Python.
        values = BytesIO(self._buffer).readlines()
        rest = b"" if values[-1].endswith(b"\n") else values.pop()
        ending = b"}\r\n" if values and values[0].endswith(b"\r\n") else b"}\n"
        starts, ends = map(bytes.startswith, values, repeat(b'{"')), map(bytes.endswith, values, repeat(ending))
        if not (values and all(starts) and all(ends)):
            return None
        lines = Lines(self._position, self.line, values)
        self._position += len(self._buffer) - len(rest)
        self.line += len(values)
        self._buffer = rest
        return lines

    def _one_by_one(self, final: bool) -> Iterator[Document | Flaw]:
        data, at, line_end = self._buffer, 0, -1
        while True:
            if self._resume:
                found = self._resume.search(data, at)
                if not found:
                    at = len(data) if final else max(at, len(data) - 1000)
                    break
                at, self._resume = found.start(), None
            start = _skip(_BETWEEN, data, at)
            if data.find(b"\n", at, start) >= 0:
                self._after_object = False
            if start == len(data):
                # A last `[` may be the start of a log line.
                at = start - 1 if data.endswith(b"[") and not final else start
                break
            at = start
            if new_line := at > line_end:
                line_end = _line_end(data, at)
            if line_end == len(data) and not final and (data[at] != ord("{") or len(data) - at < 64):
                break
            opening = _OPENING.search(data, at, line_end)
            if not opening or data.find(_AUTHORIZER, at, opening.start()) >= 0:
                # What follows an object on its line is a logger's name, an offset or the like.
                if not self._after_object:
                    yield Document(self._position + at, self._line_at(at), data[at:line_end].rstrip())
                at = line_end
                continue
            start = opening.start()
            try:
                end = (new_line and _end_of_one_line(data, start, line_end)) or _object_end(data, start, final)
            except BadInput as error:
                yield Flaw(self._line_at(start), str(error))
                self._resume = _next_object(data, start, line_end)
                at = line_end
                continue
            if end is None or (end + 9 > len(data) and line_end == len(data) and not final):
                break
            maybe_key = bool(_THEN_A_VALUE.match(data, end))
            yield Document(self._position + start, self._line_at(start), data[start:end], data[at:start], maybe_key)
            at, self._after_object = end, True
        self._consume(at)

    def _line_at(self, index: int) -> int:
        self.line += self._buffer.count(b"\n", self._counted, index)
        self._counted = index
        return self.line

    def _consume(self, length: int) -> None:
        self._line_at(length)
        self._buffer, self._counted = self._buffer[length:], 0
        self._position += length


def _skip(pattern: re.Pattern[bytes], data: bytes, at: int) -> int:
    found = pattern.match(data, at)
    return found.end() if found else at


def _line_end(data: bytes, at: int) -> int:
    end = data.find(b"\n", at)
    return end if end >= 0 else len(data)


def _end_of_one_line(data: bytes, start: int, line_end: int) -> int | None:
    end = data.rfind(b"}", start, line_end) + 1
    try:
        _check(data[start:end])
    except (ValueError, RecursionError):
        return None
    return end


def _object_end(data: bytes, start: int, final: bool) -> int | None:
    """None if it may end in data that is yet to come. Only brackets and strings are checked."""
    at, open_brackets, containers = start, bytearray(), 0
    while True:
        bracket = data[at : at + 1]
        if bracket in (b"{", b"["):
            open_brackets += bracket
            if len(open_brackets) > NESTING_LIMIT:
                raise BadInput(f"nested deeper than the limit of {NESTING_LIMIT} levels")
            if (containers := containers + 1) > CONTAINER_LIMIT:
                raise BadInput(f"more than the limit of {CONTAINER_LIMIT:,} objects and arrays in one object")
        elif bracket in (b"}", b"]"):
            open_brackets.pop()
            if not open_brackets:
                return at + 1
        elif final or data.find(b"\n", at) >= 0:
            raise BadInput("the JSON is cut off")
        else:
            return None
        previous, at = at + 1, _skip(_TO_BRACKET, data, at + 1)
        # Where no value may start, this is the next event, and the one before it was cut off.
        if data[at : at + 1] == b"{" and data[at - 1] == ord("\n"):
            before = data[previous - 1 : at].rstrip()[-1:]
            if before != b":" and not (before in b",[" and open_brackets[-1] == ord("[")):
                raise BadInput("the JSON is cut off")


def _next_object(data: bytes, start: int, line_end: int) -> re.Pattern[bytes] | None:
    """Passes over the rest of a pretty-printed object, whose parts would each be reported otherwise."""
    if data[start + 1 : line_end].strip():
        return None
    margin = data[data.rfind(b"\n", 0, start) + 1 : start]
    indent = min(len(margin) - len(margin.lstrip()), 200)
    return re.compile(rb'\n[ \t]{0,%d}(?:[^\s"{}][^\n{]{0,700})?\{' % indent)


def parse_object(data: bytes) -> dict[str, Json]:
    """Forgives what people type into JSON, and an encoding that is not UTF-8."""
    if data.count(b"{") + data.count(b"[") > NESTING_LIMIT:
        _object_end(data, 0, final=True)
    try:
        return msgspec.json.decode(data, type=dict[str, Json])
    except ValueError as error:
        cause = "it is not UTF-8" if isinstance(error, UnicodeError) else str(error).removeprefix("JSON is malformed: ")
    try:
        return msgspec.json.decode(decode(_LENIENCY.sub(lambda found: found[1] or b"", data)), type=dict[str, Json])
    except ValueError:
        raise BadInput(f"not valid JSON: {cause}") from None


def read_objects(path: Path) -> Iterator[tuple[int, dict[str, Json] | BadInput]]:
    """Each JSON object in a file, or why a line holds none, with its line number."""
    try:
        with open_source(path) as file:
            for found in Scanner(bulk=False).scan(text_blocks(raw_blocks(file, lambda _: None))):
                try:
                    if not isinstance(found, Document) or not found.data.startswith(b"{"):
                        raise BadInput(found.reason if isinstance(found, Flaw) else "not a JSON object")
                    parsed: dict[str, Json] | BadInput = parse_object(found.data)
                except BadInput as error:
                    parsed = error
                yield found.line, parsed
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except BadInput as error:
        raise BadInput(f"cannot read {path}: {error}") from None
