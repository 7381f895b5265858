"""The pieces of Flink's statements: names, lists in brackets, columns and options."""

import re
from collections.abc import Iterator

from kafka_lineage.errors import BadInput
from kafka_lineage.secrets import strip_url
from kafka_lineage.sources.flink_sql.statements import Name, TableColumn
from kafka_lineage.sources.ksqldb.text import unquoted

WORD = r"(?:`(?:[^`]|``)*+`|(?:\$\{[\w.:-]*\}|[\w$])++)"
NAME = rf"{WORD}(?:\s*\.\s*{WORD})*+"
STRING = r"'(?:[^']|'')*+'"
_DEPTH_LIMIT = 32
_BRACKET = re.compile(rf"{STRING}|`[^`]*`|\b(?:ROW|ARRAY|MAP|MULTISET)\s*<|[(),>\[\]]", re.I)
_OPTION = re.compile(rf"\s*({STRING})\s*=\s*({STRING})\s*")
_NO_COLUMN = re.compile(r"(WATERMARK\s+FOR|PRIMARY\s+KEY|CONSTRAINT\s|UNIQUE\s*\(|PERIOD\s+FOR|LIKE\s)", re.I)
_AFTER_TYPE = re.compile(r"\s+(?:METADATA|COMMENT|PRIMARY\s+KEY|NOT\s+NULL|NULL|CONSTRAINT|'')(?!\w).*", re.I | re.S)
_KEYS = {
    *("connector", "type", "topic", "topic-pattern", "properties.group.id", "client.id.prefix", "table-name"),
    *("properties.client.id.prefix", "sink.transactional-id-prefix", "database-name", "schema-name", "port"),
    *("index", "database", "collection", "default-database", "changelog.mode", "value.format"),
}
_URLS = {"properties.bootstrap.servers", "url", "base-url", "uri", "hosts", "hostname", "path"}
_BEFORE_1_11 = {"type": "connector", "table": "table-name"}


def name_of(written: str) -> Name:
    return tuple(map(unquoted, re.findall(WORD, written)))


def bracketed(text: str, start: int) -> tuple[list[str], int]:
    """The items between the commas of the bracket that opens at `start`, and where it ends."""
    items, closers, at = [], [">" if text[start] == "<" else ")"], start + 1
    for found in _BRACKET.finditer(text, at):
        token = found[0]
        if token in ("(", "[") or (token.endswith("<") and token[0] not in "'`"):
            closers.append({"(": ")", "[": "]"}.get(token, ">"))
        elif token == closers[-1]:
            closers.pop()
        if not closers or (token == "," and len(closers) == 1):
            items.append(text[at : found.start()].strip())
            at = found.end()
        if not closers:
            return [item for item in items if item], at
    raise BadInput("a bracket or a quote is never closed")


def options_in(items: list[str]) -> dict[str, str]:
    """Only those that are known to be harmless."""
    kept = {}
    for item in items:
        if not (option := _OPTION.fullmatch(item)):
            raise BadInput("an option is not written as 'key' = 'value'")
        key, value = unquoted(option[1]).strip().lower(), unquoted(option[2]).strip()
        if (old := key.removeprefix("connector.")) != key:
            key = _BEFORE_1_11.get(old, old)
        if key in _KEYS or (key == "path" and "://" not in value):
            kept[key] = value
        elif key == "path":
            # Before the @ of Azure's addresses stands a container. A password comes after a colon.
            kept[key] = re.sub(r"://[^@/]*:[^@]*@", "://", value).partition("?")[0]
        elif key in _URLS:
            kept[key] = strip_url(
                value.replace(";", ",") if key in ("hosts", "properties.bootstrap.servers") else value
            )
    return kept


def columns_in(items: list[str], prefix: str = "") -> Iterator[TableColumn]:
    for item in items:
        item = re.sub(STRING, "''", item)
        if (not prefix and _NO_COLUMN.match(item)) or not (found := re.match(rf"({WORD})\s*(.*)", item, re.S)):
            continue
        name, rest = prefix + unquoted(found[1]), found[2]
        if re.match(r"AS\b", rest, re.I):
            yield TableColumn(name, kind="computed", uses=tuple(dict.fromkeys(name_of(rest[2:]))))
        elif row := re.match(r"(ARRAY\s*<\s*|MAP\s*<[^,]*,\s*)*ROW\s*[<(]", rest, re.I):
            yield TableColumn(name, re.split(r"\W", rest)[0].upper(), "field" if prefix else "physical")
            if name.count(".") < _DEPTH_LIMIT:
                yield from columns_in(bracketed(rest, row.end() - 1)[0], f"{name}.")
        elif re.search(r"\sMETADATA\b", rest, re.I):
            yield TableColumn(name, _type(rest), "virtual" if re.search(r"\sVIRTUAL\b", rest, re.I) else "metadata")
        else:
            yield TableColumn(name, _type(rest), "field" if prefix else "physical")


def _type(rest: str) -> str:
    return " ".join(_AFTER_TYPE.sub("", rest).upper().split())
