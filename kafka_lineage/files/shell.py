"""Finds the connectors, SQL and resources that a shell script passes to curl, ksql or kubectl."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from kafka_lineage.facts import Fact
from kafka_lineage.sources.recogniser import SIGNS_OF_LINEAGE, FileContext, Recogniser, Unrelated

_QUOTED = r"""'[^']*+'|"(?:[^"\\]|\\.)*+"|\\."""
_TOKEN = re.compile(
    rf"""\\\n|\#[^\n]*|<<-?[ \t]*(?P<fence>["'\\]?\w+["']?)|(?P<word>(?:{_QUOTED}|[^\s'"\\<])++)|\n""", re.S
)
_CONNECTOR_URL = re.compile(r"/connectors/([\w.-]+)/config\b")
_VARIABLE = re.compile(r"\$([A-Z_][A-Z0-9_]*\b|[a-z_][a-z0-9_]*\b)")


def _read(text: str, context: FileContext) -> list[Fact] | None:
    has_shebang = bool(re.match(r"#!.*sh\b", text))
    if not (has_shebang or context.name.lower().endswith(".sh")):
        return None
    for line, words in _commands(text):
        # The body of `PUT /connectors/<name>/config` has no name.
        named = next(filter(None, map(_CONNECTOR_URL.search, words)), None)
        name = f"{context.name}/{named[1] if named else PurePath(context.name).stem}"
        context.embedded += [(line, name, word) for word in words if SIGNS_OF_LINEAGE.search(word)]
    if has_shebang and not context.embedded:
        is_certain = not SIGNS_OF_LINEAGE.search(re.sub(r"(?m)^[ \t]*#.*", "", text))
        raise Unrelated("it is a shell script in which no connector, SQL or resource was found", is_certain)
    return [] if context.embedded else None


def _commands(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each with its first line, and its words and here-documents as the command gets them."""
    text += "\n"
    words: list[str] = []
    fences: list[str] = []
    at, start, line = 0, 0, 1
    while token := _TOKEN.search(text, at):
        at = token.end()
        if token["word"]:
            words.append(re.sub(rf"{_QUOTED}|[^'\"\\]+", lambda part: _unquoted(part[0]), token["word"], flags=re.S))
        elif token["fence"]:
            fences.append(token["fence"])
        elif token[0] == "\n":
            for fence in fences:
                name = fence.strip("\"'\\")
                end = re.compile(rf"^[ \t]*{name}[ \t]*$", re.M).search(text, at)
                body, at = (text[at : end.start()], end.end()) if end else (text[at:], len(text))
                words.append(_expanded(body, "$`\\") if name == fence else body)
            yield line, words
            words, fences, start, line = [], [], at, line + text.count("\n", start, at)


def _unquoted(part: str) -> str:
    if part[0] == "'":
        return part[1:-1]
    return part[1:] if part[0] == "\\" else _expanded(part[1:-1] if part[0] == '"' else part, '$`\\"')


def _expanded(text: str, escaped: str) -> str:
    """A variable is written as `${NAME}`, which every format takes for a value that is not known."""
    pattern = rf"\\([{re.escape(escaped)}])|\\\n|{_VARIABLE.pattern}"
    return re.sub(pattern, lambda found: f"${{{found[2]}}}" if found[2] else found[1] or "", text)


SCRIPT = Recogniser("a shell script", _read)
