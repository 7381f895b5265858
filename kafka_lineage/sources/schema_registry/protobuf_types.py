"""The messages and enums of a `.proto` file, with the numbers and labels that decide their encoding."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from kafka_lineage.sources.schema_registry.protobuf import LABELS, ProtoStatement, in_scope, parse_statements

_SCALAR = re.compile(r"double|float|bool|string|bytes|[us]?int(32|64)|s?fixed(32|64)")
_WELL_KNOWN = ("google.", "confluent.")
_FIELD = re.compile(r"(?:map < (?P<key>\w+) , (?P<value>[\w.]+) >|(?P<type>[\w.]+)) (?P<name>\w+) = (?P<number>\w+)")
_NO_FIELD = ("option", "extensions", "extend")
_LARGEST_NUMBER = 2**29 - 1


@dataclass(frozen=True, slots=True)
class ProtoField:
    """One field of a message."""

    name: str
    label: str
    """`required`, `repeated`, or empty."""
    type: str
    """A scalar, or a full name. For a map, that of its values."""
    kind: str
    """The scalar, or `message`, `group`, `enum`, `well-known` or `missing`."""
    key: str = ""
    oneof: str = ""

    def __str__(self) -> str:
        return f"map<{self.key}, {self.type}>" if self.key else f"{self.label} {self.type}".strip()


@dataclass(slots=True)
class Message:
    """A message's fields by number, and the numbers that it reserves."""

    fields: dict[int, ProtoField] = field(default_factory=dict)
    reserved: list[range] = field(default_factory=list)

    def reserves(self, number: int) -> bool:
        return any(number in numbers for numbers in self.reserved)

    def rivals(self, number: int) -> set[int]:
        """The other fields of its oneof."""
        oneof = self.fields[number].oneof
        return {other for other, each in self.fields.items() if oneof and each.oneof == oneof} - {number}


@dataclass(slots=True)
class ProtoFile:
    """What a file and its imports define, by full name."""

    outermost: list[str]
    """The file's own messages that lie in no other."""
    messages: dict[str, Message] = field(default_factory=dict)
    enums: dict[str, dict[str, int]] = field(default_factory=dict)


def read_file(text: str, references: Mapping[str, str]) -> ProtoFile:
    """Raises `ValueError` for a statement that it cannot read, as skipping one would look like a removed field."""
    defined: dict[str, ProtoStatement] = {}
    for each in (*references.values(), text):
        statements = parse_statements(each)
        package = next((one.words[-1] for one in statements if one.words[0] == "package"), "")
        defined |= _definitions(statements, package)
    for statement in statements:
        if "message" in statement.words[1:-1]:
            raise ValueError(f"a semicolon is missing in `{' '.join(statement.words)}`")
    file = ProtoFile([f"{package}.{one.words[1]}".lstrip(".") for one in statements if one.words[0] == "message"])
    if not file.outermost:
        raise ValueError("it defines no message")
    for name, statement in defined.items():
        if statement.words[0] == "enum":
            values = (one.words for one in statement.body if one.words[0] not in ("option", "reserved"))
            file.enums[name] = {words[0]: _number("".join(words[2:])) for words in values}
        else:
            file.messages[name] = Message()
            _fill(file.messages[name], statement.body, name, defined)
    return file


def _definitions(statements: list[ProtoStatement], scope: str) -> Iterator[tuple[str, ProtoStatement]]:
    for statement in statements:
        words = [word for word in statement.words if word not in LABELS]
        if words[:1] == ["oneof"]:
            yield from _definitions(statement.body, scope)
        elif (len(words) == 2 and words[0] in ("message", "enum")) or (len(words) == 4 and words[0] == "group"):
            name = f"{scope}.{words[1]}".lstrip(".")
            yield name, statement
            yield from _definitions(statement.body, name)


def _fill(
    message: Message, body: list[ProtoStatement], scope: str, defined: dict[str, ProtoStatement], oneof: str = ""
) -> None:
    for statement in body:
        first, *rest = words = statement.words
        if first == "oneof" and len(rest) == 1:
            _fill(message, statement.body, scope, defined, rest[0])
        elif first == "reserved":
            for low, high in re.findall(r"(?:^|, )(\d\w*)(?: to (\w+))?", " ".join(rest)):
                last = _LARGEST_NUMBER if high == "max" else _number(high or low)
                message.reserved.append(range(_number(low), last + 1))
        elif first not in _NO_FIELD and not (first in ("message", "enum") and len(rest) == 1):
            found = _FIELD.fullmatch(" ".join(rest if first in LABELS else words))
            if found is None:
                raise ValueError(f"`{' '.join(words)}` in {scope} is no field")
            if (number := _number(found["number"])) in message.fields:
                raise ValueError(f"two fields of {scope} have the number {number}")
            name, written = found["name"], found["type"] or found["value"]
            type, kind = (f"{scope}.{name}", "group") if written == "group" else _resolve(written, scope, defined)
            required = first == "required" or "LEGACY_REQUIRED" in statement.options
            label = "required" if required else "repeated" if first == "repeated" or found["key"] else ""
            name = name.lower() if kind == "group" else name
            message.fields[number] = ProtoField(name, label, type, kind, found["key"] or "", oneof)


def _resolve(name: str, scope: str, defined: dict[str, ProtoStatement]) -> tuple[str, str]:
    if _SCALAR.fullmatch(name):
        return name, name
    if full := in_scope(name, scope, defined):
        return full, "enum" if defined[full].words[0] == "enum" else "message"
    return name.lstrip("."), "well-known" if name.lstrip(".").startswith(_WELL_KNOWN) else "missing"


def _number(text: str) -> int:
    return int(text, 8 if re.fullmatch(r"-?0\d+", text) else 0)
