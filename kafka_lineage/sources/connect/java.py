"""Java's regular expressions and string hash, by which connectors choose and name things."""

import functools
import math
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kafka_lineage.errors import BadInput

if TYPE_CHECKING:
    import regex

LENGTH_LIMIT = 50_000
REPEAT_LIMIT = 100_000
NAMES_LIMIT = 2000
# Seconds for one match. A pattern may take the longer time only so often, as it is tried on every topic.
_QUICK, _SLOW, _SLOW_MATCHES = 0.002, 0.1, 20

_TOKEN = re.compile(r"\\Q.*?(?:\\E|\Z)|\\[pP]\{\w+\}|\\k<\w+>|\\.|.", re.S)
_ESCAPES = {r"\z": r"\Z", r"\h": r"[ \t]", r"\H": r"[^ \t]", r"\e": r"\x1b"}
_CLASSES = {"javaLowerCase": "Lower", "javaUpperCase": "Upper", "javaDigit": "Digit", "javaLetter": "Alpha"}


class BadPattern(BadInput):
    """A regular expression is invalid, too large or too slow."""

    def __init__(self, pattern: str, why: str) -> None:
        super().__init__(f"the pattern {pattern[:100]!r} {why}")


class Pattern:
    """A Java regular expression, with limits on its size and on the time of a match."""

    def __init__(self, text: str, ignore_case: bool) -> None:
        import regex

        self.text = text
        self._slow_matches = 0
        self._results: dict[str, bool] = {}
        if len(text) > LENGTH_LIMIT or _unrolled_size(text) > REPEAT_LIMIT:
            raise BadPattern(text, "is too large")
        try:
            flags = regex.V1 | regex.ASCII | (regex.IGNORECASE if ignore_case else 0)
            self._compiled = regex.compile("".join(_translate(text)), flags)
        except (regex.error, RecursionError, ValueError, KeyError, OverflowError):
            raise BadPattern(text, "is not a valid regular expression") from None

    @functools.cached_property
    def start(self) -> str:
        """Text that every match starts with, which spares trying the pattern on most topics."""
        if self._compiled.flags & re.IGNORECASE or ("[" in self.text and "|" in self.text):
            return ""
        depth = 0
        for token in _TOKEN.findall(self.text):
            depth += (token == "(") - (token == ")")
            if token == "|" and not depth:
                return ""
        literal = re.match(r"\^?((?:(?:[\w-]|\\[.-])(?![*?{]))*)", self.text)
        return literal[1].replace("\\", "") if literal else ""

    def matches(self, name: str) -> bool:
        """The whole name, as `Matcher.matches` asks."""
        if (known := self._results.get(name)) is None:
            known = self._results[name] = bool(self._run(name))
        return known

    def could_match(self, start: str) -> bool:
        """Whether some name that starts so matches."""
        return bool(self._run(start, partial=True))

    def replace_first(self, name: str, replacement: str) -> str:
        """Like Java's, it searches again, so a lazy pattern replaces less than `matches` took."""
        found = self._run(name, whole=False)
        if not found:
            return name
        middle = "".join(
            (found[part] or "") if isinstance(part, int) else part for part in self.replacement_parts(replacement)
        )
        return name[: found.start()] + middle + name[found.end() :]

    def replacement_parts(self, replacement: str) -> Iterator[str | int]:
        """Text, and the numbers of groups."""
        groups = self._compiled.groups
        for escaped, digits, name, other in re.findall(r"\\(.)|\$(\d{1,9})|\$\{(\w+)\}|(.)", replacement, re.S):
            if digits and int(digits[0]) <= groups:
                # `$12` is group 1 and then a 2, unless there are 12 groups.
                length = max(n for n in range(1, len(digits) + 1) if int(digits[:n]) <= groups)
                yield from (int(digits[:length]), digits[length:])
            elif name in self._compiled.groupindex:
                yield self._compiled.groupindex[name]
            elif digits or name or other in ("$", "\\"):
                raise BadPattern(self.text, f"lacks a group that the replacement {replacement[:100]!r} uses")
            else:
                yield escaped or other

    def _run(self, name: str, whole: bool = True, partial: bool = False) -> "regex.Match[str] | None":
        method = self._compiled.fullmatch if whole else self._compiled.search
        for timeout in (_QUICK, _SLOW):
            if self._slow_matches > _SLOW_MATCHES:
                break
            try:
                return method(name, partial=partial, concurrent=False, timeout=timeout)
            except TimeoutError:
                self._slow_matches += 1 if timeout == _QUICK else _SLOW_MATCHES
        self._results.clear()
        raise BadPattern(self.text, "takes too long to match")


@functools.lru_cache(maxsize=4096)
def pattern(text: str, ignore_case: bool = False) -> Pattern:
    return Pattern(text, ignore_case)


@functools.lru_cache(maxsize=4096)
def spelled_out(text: str) -> tuple[str, ...] | None:
    """The names that a pattern such as `public.(orders|users)` lists, or None if it is open.

    A bare dot is taken as a dot, which is what people mean by it.
    """
    tokens = re.findall(r"\\Q.*?\\E|\\.|\(\?:|\[\w+\]|\[\.\]|\[\d-\d\]|.", text.removeprefix("^"), re.S)
    # For each open group: its finished alternatives, and the parts of the current one.
    stack: list[tuple[list[str], list[list[str]]]] = [([], [])]
    for token in [*tokens, "|"]:
        finished, parts = stack[-1]
        if token in ("(", "(?:"):
            stack.append(([], []))
        elif token in ("|", ")"):
            if math.prod(map(len, parts)) + len(finished) > NAMES_LIMIT or (token == ")" and len(stack) == 1):
                return None
            finished += functools.reduce(lambda names, part: [a + b for a in names for b in part], parts, [""])
            parts.clear()
            if token == ")":
                stack.pop()
                stack[-1][1].append(finished)
        elif token != "$":
            if (choices := _choices(token)) is None:
                return None
            parts.append(choices)
    return tuple(dict.fromkeys(filter(None, stack[0][0]))) if len(stack) == 1 else None


def plain_end(text: str) -> str:
    """Text that every match ends with. Only told for a pattern of plain characters and dots."""
    is_plain = re.fullmatch(r"(?:[\w-]|\\?\.)*", text, re.ASCII)
    return text.rpartition(".")[2] if is_plain else ""


def string_hash(text: str) -> int:
    data = text.encode("utf-16-be", "surrogatepass")
    value = 0
    for at in range(0, len(data), 2):
        value = (31 * value + int.from_bytes(data[at : at + 2])) % 2**32
    return value - 2**32 if value >= 2**31 else value


def _choices(token: str) -> list[str] | None:
    if token.startswith(r"\Q") and len(token) > 2:
        return [token[2:-2]]
    if re.fullmatch(r"\[\d-\d\]", token):
        return [str(digit) for digit in range(int(token[1]), int(token[3]) + 1)]
    if token.startswith("[") and len(token) > 1:
        return list(token[1:-1])
    if token.startswith("\\"):
        return None if token[-1].isalnum() else [token[-1]]
    return None if token in "*+?[]{}^" else [token]


def _translate(text: str) -> Iterator[str]:
    depth, previous = 0, ""
    for token in _TOKEN.findall(text):
        if token.startswith(r"\Q"):
            yield re.escape(token[2:].removesuffix(r"\E"))
        elif token.startswith(r"\k<"):
            yield f"(?P={token[3:-1]})"
        elif token.startswith((r"\p{", r"\P{")):
            yield f"{token[:3]}{_CLASSES.get(token[3:-1], token[3:-1])}}}"
        elif depth and (token in ":|~" or token == previous == "-"):
            yield f"\\{token}"  # plain characters in Java's classes, and operators in those of `regex`
        else:
            depth += (token == "[") - (token == "]" and depth > 0)
            yield _ESCAPES.get(token, token)
        previous = token


def _unrolled_size(text: str) -> int:
    """`regex` unrolls counted repeats when it compiles, so nested ones could fill the memory."""
    sizes = [0]
    last = 1
    for token in re.findall(r"\\.|\[(?:\\.|[^\]\\]){1,200}\]|\{\d+|.", text, re.S):
        if token == "(":
            sizes.append(0)
        elif token == ")" and len(sizes) > 1:
            last = max(1, sizes.pop())
            sizes[-1] += last
        elif token[0] == "{" and len(token) > 1:
            last = min(last * max(1, int(token[1:10])), REPEAT_LIMIT + 1)
            sizes[-1] += last
        elif token != "}":
            last = 1
            sizes[-1] += 1
    return sum(sizes)
