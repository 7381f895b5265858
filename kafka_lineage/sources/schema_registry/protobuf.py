"""Protobuf schemas, as `.proto` text."""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from kafka_lineage.sources.schema_registry.tree import Outline, RecordField, RecordType

_TOKEN = re.compile(r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|[\w.]+|\S""", re.S)
_SCALAR = re.compile(r"double|float|bool|string|bytes|[us]?int(32|64)|s?fixed(32|64)|\.?(google|confluent)\..*")
LABELS = ("optional", "required", "repeated")


@dataclass(slots=True)
class ProtoStatement:
    """One statement of a `.proto` file, such as a field or a message."""

    words: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    body: list["ProtoStatement"] = field(default_factory=list)


def outline(text: str, references: Mapping[str, str]) -> Outline:
    types = _Types()
    for other in references.values():
        types.learn_file(other)
    return Outline({name: types.records(name) for name in types.learn_file(text)}, types.missing)


def parse_statements(text: str) -> list[ProtoStatement]:
    """Every statement is words, then options in brackets, then a semicolon or a body in braces."""
    bodies: list[list[ProtoStatement]] = [[]]
    current, brackets = ProtoStatement(), 0
    for token in _TOKEN.findall(text):
        if token.startswith(("//", "/*")):
            continue
        if brackets or token == "[":
            brackets += (token == "[") - (token == "]")
            current.options.append(token)
        elif token in ";{}":
            if current.words:
                bodies[-1].append(current)
            if token == "{":
                bodies.append(current.body)
            elif token == "}" and len(bodies) > 1:
                bodies.pop()
            current = ProtoStatement()
        else:
            current.words.append(token)
    if len(bodies) > 1 or brackets or current.words:
        raise ValueError("it ends in the middle of a statement")
    return bodies[0]


class _Types:
    def __init__(self) -> None:
        self._bodies: dict[str, list[ProtoStatement]] = {}
        self.missing: set[str] = set()

    def learn_file(self, text: str) -> list[str]:
        """Gives the full names of its messages."""
        statements = parse_statements(text)
        package = next((each.words[-1] for each in statements if each.words[0] == "package"), "")
        return list(self._learn(statements, package))

    def _learn(self, statements: list[ProtoStatement], scope: str) -> Iterator[str]:
        for statement in statements:
            if len(statement.words) == 2 and statement.words[0] in ("message", "enum"):
                name = f"{scope}.{statement.words[1]}".lstrip(".")
                self._bodies[name] = statement.body if statement.words[0] == "message" else []
                if statement.words[0] == "message":
                    yield name
                    yield from self._learn(statement.body, name)

    def records(self, name: str) -> tuple[RecordType, ...]:
        return (RecordType(name, lambda: self._members(self._bodies[name], name)),)

    def _members(self, body: list[ProtoStatement], scope: str) -> Iterator[RecordField]:
        for statement in body:
            words = statement.words
            if words[0] == "oneof" and len(words) == 2:
                yield from self._members(statement.body, scope)
            elif words[0] != "option" and "=" in words[2:]:
                *kind, name = words[: words.index("=")]
                if kind[-1] == "group":
                    group = RecordType(id(statement), partial(self._members, statement.body, scope))
                    yield RecordField(name.lower(), name, (), (group,))
                    continue
                text = "".join(word for word in kind if word not in LABELS)
                held = self._resolve(kind[-2] if kind[-1] == ">" else kind[-1], scope)
                yield RecordField(name, f"repeated {text}" if kind[0] == "repeated" else text, _tags(statement), held)

    def _resolve(self, name: str, scope: str) -> tuple[RecordType, ...]:
        if _SCALAR.fullmatch(name):
            return ()
        if full := in_scope(name, scope, self._bodies):
            return self.records(full)
        self.missing.add(name)
        return ()


def in_scope(name: str, scope: str, defined: Container[str]) -> str | None:
    """The full name of a type, sought from the innermost scope outwards."""
    parts = [] if name.startswith(".") else scope.split(".")
    tried = (".".join([*parts[:length], name]).lstrip(".") for length in range(len(parts), -1, -1))
    return next((full for full in tried if full in defined), None)


def _tags(statement: ProtoStatement) -> tuple[str, ...]:
    lists = re.findall(r'\btags[:=](\[[^\]]*\]|"[^"]*")', "".join(statement.options))
    return tuple(re.findall(r'"([^"]*)"', "".join(lists)))
