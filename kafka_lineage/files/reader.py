"""Reads one file: sorts what is in it by format, and turns that into facts."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, chain

import msgspec

from kafka_lineage.answers import Caveat
from kafka_lineage.errors import BadInput
from kafka_lineage.facts import ActivityDelta, Fact, Json
from kafka_lineage.facts.codec import decode_fact
from kafka_lineage.files import export, shell, unread
from kafka_lineage.files.documents import Document, Flaw, Lines, Scanner, parse_object
from kafka_lineage.files.envelopes import is_chatter, open_envelope, printed_headers
from kafka_lineage.files.outcome import Outcome
from kafka_lineage.gunzip import Truncated
from kafka_lineage.sources import registry
from kafka_lineage.sources.audit import AuditDeduplicator, looks_like_audit, unwrap_binary
from kafka_lineage.sources.recogniser import SIGNS_OF_LINEAGE, FileContext, Recogniser, Unrelated
from kafka_lineage.text import decode

TEXT_LIMIT = 8 * 2**20
"""Of a file that is read whole: SQL, YAML, properties or a script."""
FAILURES_ALLOWED = 5000
"""A file that starts with this many things that are not understood, and nothing that is, is read no further."""
_BATCH = 5000
_HELD_LIMIT = 500_000
_ENVELOPE_DEPTH = 3
_STARTS_AS_JSON = re.compile(rb"(?:\xef\xbb\xbf)?[\s\[]*+\{(?!\{)")
_READ_WHOLE = re.compile(rb"^[ -]*apiVersion: |^(?i:CREATE (?:STREAM|TABLE) )|Sub-topology: \d", re.M)
_NO_JSON = "neither JSON nor an authorizer's decision"


class FileReader:
    """Reads one file, or one part of it, into facts."""

    def __init__(
        self,
        context: FileContext,
        emit: Callable[[Iterable[Fact | ActivityDelta]], None],
        origin: str = "",
        deduplicator: AuditDeduplicator | None = None,
        depth: int = 0,
    ) -> None:
        """`origin` is given for a part of a file, and learned for a whole one.

        Rotated logs repeat each other, so they share a `deduplicator`, which its owner empties after the last.
        `depth` is how many files this one lies inside.
        """
        self.origin = origin
        """A hash of the first audit event, so that a file given twice, or again once it has grown, counts once."""
        self._context = context
        self._emit = emit
        self._outcome = Outcome()
        self._deduplicator = deduplicator or AuditDeduplicator()
        self._owns_deduplicator = deduplicator is None
        self._depth = depth
        self._line = 1
        self._waiting: list[Document] = []
        self._promised = self._exported = 0

    def read(self, blocks: Iterable[bytes], position: int = 0) -> Outcome:
        """Raises `SetAside` for a file that holds something other than facts, and `BadInput` if it cannot be read."""
        is_part = bool(self.origin)
        small, blocks = (None, blocks) if is_part else _whole_if_text(iter(blocks))
        if small is None or not self._offer_text(small):
            scanner = Scanner(position)
            for found in scanner.scan(blocks):
                self._outcome.blank = False
                self._take(found)
                if self._outcome.failures >= FAILURES_ALLOWED and not (
                    is_part or self._outcome.recognised or self._waiting
                ):
                    return self._outcome
            self._fold_waiting()
            self._outcome.lines = scanner.line - 1
        if self._owns_deduplicator:
            self._emit(self._deduplicator.take_all())
        if self._exported < self._promised:
            reason = f"the export is incomplete: it holds {self._exported:,} of {self._promised:,} facts"
            self._outcome.skip(Flaw(self._outcome.lines + 1, reason))
        self._outcome.warnings += [Caveat(code=code, message=text) for code, text in self._context.warnings.items()]
        return self._outcome

    def _take(self, found: Document | Lines | Flaw) -> None:
        if isinstance(found, Flaw):
            self._outcome.skip(found)
        elif isinstance(found, Document):
            self._sort(found)
        elif _is_bare_audit(found.values[0]):
            self._fold_lines(found)
        else:
            for index, (position, value) in enumerate(zip(_positions(found), found.values, strict=False)):
                if value.startswith(b'{"fact":') and self._take_fact(value):
                    continue
                for part in Scanner(position, found.line + index, bulk=False).scan([value]):
                    self._take(part)

    def _fold_lines(self, lines: Lines) -> None:
        self._fold_waiting()
        positions = list(_positions(lines))
        self._learn_origin(lines.position, lines.values[0].rstrip())
        rejected = self._deduplicator.add(self.origin, positions, lines.values, self._context.now)
        self._outcome.recognised += len(lines.values) - len(rejected)
        numbers = {position: lines.line + index for index, position in enumerate(positions)} if rejected else {}
        # Such a line may yet hold two events, or another format. The deduplicator puts their positions in order.
        for position, value, _ in rejected:
            for part in Scanner(position, numbers[position], bulk=False).scan([value]):
                self._take(part)
        self._fold_waiting()
        self._flush_if_full()

    def _sort(self, document: Document, depth: int = 0) -> None:
        data, self._line = document.data, document.line
        if _is_bare_audit(data):
            self._hold(document)
        elif not data.startswith(b"{"):
            # Inside a script, the JSON stands among commands.
            if not is_chatter(data) and not (self._depth and not SIGNS_OF_LINEAGE.search(decode(data))):
                self._outcome.skip(Flaw(document.line, _NO_JSON))
        else:
            try:
                self._sort_object(document, parse_object(data), depth)
            except BadInput as error:
                if not document.maybe_key:
                    self._outcome.skip(Flaw(document.line, str(error)))

    def _sort_object(self, document: Document, parsed: dict[str, Json], depth: int) -> None:
        if self._offer_object(document.data, parsed):
            return
        if depth < _ENVELOPE_DEPTH and (opened := open_envelope(parsed)):
            headers, value = opened
            for part in Scanner(0, document.line, bulk=False).scan([value]):
                if isinstance(part, Document):
                    inner = Document(document.position, document.line, _with_headers(headers, part.data), part.prefix)
                    self._sort(inner, depth + 1)
                elif isinstance(part, Flaw):
                    self._outcome.skip(Flaw(document.line, part.reason))
        elif looks_like_audit(document.data):
            self._hold(document)
        else:
            unread.refuse_object(parsed)
            raise BadInput("a JSON object of no known format")

    def _hold(self, document: Document) -> None:
        data = document.data
        if b"ce_time" in document.prefix:
            data = _with_headers(printed_headers(document.prefix), data)
        if not data.isascii():
            data = decode(data).encode()
        self._learn_origin(document.position, data)
        self._waiting.append(document._replace(data=data))
        if len(self._waiting) >= _BATCH:
            self._fold_waiting()
            self._flush_if_full()

    def _fold_waiting(self) -> None:
        if not self._waiting:
            return
        waiting, self._waiting = self._waiting, []
        positions = [document.position for document in waiting]
        rejected = self._deduplicator.add(self.origin, positions, [each.data for each in waiting], self._context.now)
        self._outcome.recognised += len(waiting) - len(rejected)
        lines = {document.position: document.line for document in waiting} if rejected else {}
        for position, value, reason in rejected:
            try:
                self._try_again(position, value, reason)
            except BadInput as error:
                self._outcome.skip(Flaw(lines[position], str(error)))

    def _try_again(self, position: int, value: bytes, reason: str) -> None:
        """The guess may have been wrong, as a schema may have a field called methodName; or the JSON typed by hand."""
        if not value.startswith(b"{"):
            raise BadInput(reason)
        parsed = parse_object(value)
        if self._offer_object(value, parsed):
            return
        if rejected := self._deduplicator.add(
            self.origin, [position], [msgspec.json.encode(parsed)], self._context.now
        ):
            raise BadInput(rejected[0].reason)
        self._outcome.recognised += 1

    def _flush_if_full(self) -> None:
        if self._deduplicator.held >= _HELD_LIMIT:
            self._emit(self._deduplicator.take_all())

    def _learn_origin(self, position: int, event: bytes) -> None:
        self.origin = self.origin or "file:" + hashlib.blake2b(b"%d %b" % (position, event), digest_size=8).hexdigest()

    def _take_fact(self, line: bytes) -> bool:
        try:
            self._emit([decode_fact(line)])
        except BadInput:
            return False
        self._exported += 1
        self._outcome.recognised += 1
        return True

    def _offer_object(self, data: bytes, parsed: dict[str, Json]) -> bool:
        if export.MARK in parsed:
            header = export.read_header(parsed, self._context.name)
            self._promised += header.facts
            self._outcome.warnings += header.warnings
            self._outcome.recognised += 1
            return True
        if "fact" in parsed and "v" in parsed:
            self._emit([decode_fact(decode(data).encode())])
            self._exported += 1
            self._outcome.recognised += 1
            return True
        return self._offer(registry.JSON_FORMATS, parsed)

    def _offer_text(self, data: bytes) -> bool:
        text = re.sub(r"\r\n?", "\n", decode(data))
        if not looks_like_audit(data):
            unread.refuse_text(text)
        return self._offer([shell.SCRIPT, *registry.TEXT_FORMATS], text)

    def _offer(self, recognisers: Iterable[Recogniser[Json]], content: Json) -> bool:
        for recogniser in recognisers:
            if (facts := recogniser.read(content, self._context)) is not None:
                self._emit(facts := list(facts))
                context = self._context
                # A file that only holds others, or parts that were skipped, is not read until one of them is.
                self._outcome.recognised += bool(facts or not (context.skipped or context.embedded))
                self._outcome.blank = False
                for line, reason in context.skipped:
                    self._outcome.skip(Flaw(line or self._line, reason))
                for line, name, text in context.embedded:
                    self._read_embedded(line or self._line, name, text)
                context.skipped, context.embedded = [], []
                return True
        return False

    def _read_embedded(self, line: int, name: str, text: str) -> None:
        context = replace(self._context, name=name, memory={}, may_wait=False, skipped=[], embedded=[])
        try:
            if self._depth >= _ENVELOPE_DEPTH:
                raise BadInput(f"files lie inside each other more than {_ENVELOPE_DEPTH} deep")
            reader = FileReader(context, self._emit, depth=self._depth + 1)
            inner = reader.read([text.encode(errors="replace")])
        except BadInput as error:
            if not (isinstance(error, Unrelated) and error.is_certain):
                self._outcome.skip(Flaw(line, str(error)))
            return
        self._outcome.recognised += inner.recognised
        for flaw in inner.flaws[:1] or ([] if inner.recognised else [Flaw(1, _NO_JSON)]):
            self._outcome.skip(Flaw(line, flaw.reason))


def _is_bare_audit(data: bytes) -> bool:
    """And not a record as kcat or a web console writes it, with an event inside."""
    return looks_like_audit(data) and b'"offset"' not in data and b'"partition"' not in data


def _with_headers(headers: dict[str, bytes], data: bytes) -> bytes:
    return data if b'"specversion"' in data or not data.startswith(b"{") else unwrap_binary(headers, data)


def _positions(lines: Lines) -> Iterator[int]:
    return accumulate(map(len, lines.values[:-1]), initial=lines.position)


def _whole_if_text(blocks: Iterator[bytes]) -> tuple[bytes | None, Iterator[bytes]]:
    """The whole content if it is small and does not start as JSON; and in any case, all the blocks."""
    seen = b""
    try:
        for block in blocks:
            seen += block
            if _STARTS_AS_JSON.match(seen):
                return None, chain([seen], blocks)
            if len(seen) > TEXT_LIMIT:
                if _READ_WHOLE.search(head := seen[:100_000]) and not looks_like_audit(head):
                    raise BadInput(f"YAML, SQL and topologies are limited to {TEXT_LIMIT // 2**20} MB a file; split it")
                return None, chain([seen], blocks)
    except Truncated as error:
        return None, _then_raise(seen, error)
    return seen, iter([seen])


def _then_raise(block: bytes, error: Truncated) -> Iterator[bytes]:
    yield block
    raise error
