"""Which parts of a name could differ from run to run. That alone joins nothing, and no template is stored."""

import re
from functools import lru_cache
from typing import NamedTuple

GAP = "\0"
"""Stands in a template for a part that may vary."""
SERIES_MARK = "…"
"""Stands for it in the name of a series. A `*` would make a dataset's name a pattern."""

_WORD = re.compile(r"[^\W_]+")
_DIGIT = re.compile(r"\d")
_UUID = re.compile(r"[0-9a-fA-F]{8}(?:[-_][0-9a-fA-F]{4}){3}[-_][0-9a-fA-F]{12}")
_TIME = re.compile(
    r"(?<!\d)(?:1[5-9]\d{8}(?:\d{3})?|(?:(?:19|20)\d\d[-_/.]?[01]\d[-_/.]?[0-3]\d|\d\d[-_/.]\d\d[-_/.]20\d\d)"
    r"(?:[-_Tt ]?\d{4}(?:\d\d)?|[-_/.Tt ]?\d\d(?:[-_/.:]\d\d){0,2})?(?:[.]\d{3,6})?(?:Z|\+\d\d:?\d\d)?)(?![^\W_])"
)
_NUMBERED = re.compile(r"[A-Za-z]{2,}\d{1,3}|\d{1,5}|.{1,3}")
_LAST_NUMBER = re.compile(r"\d+(?=\D*$)")
_GAPS = re.compile(rf"(?<=-)-?{GAP}(?:[\W_]*{GAP})*|{GAP}(?:[\W_]*{GAP})+")
_LONGEST = 1000


class Template(NamedTuple):
    """A name with a gap for each time or random part, or else for its last number."""

    text: str
    is_counter: bool = False
    """Real services are numbered too, so a counter is weak evidence."""
    is_dated: bool = False
    """Whether only a time was taken out."""


@lru_cache(maxsize=2**16)
def template_of(name: str) -> Template:
    if len(name) > _LONGEST or GAP in name or not _DIGIT.search(name):
        return Template(name)
    text = _UUID.sub(GAP, name)
    # What stands before a time says whose run it is, as in `tenant-1001-20260105`.
    if time := _TIME.search(text):
        head, rest = text[: time.start()], _TIME.sub(GAP, text[time.start() :])
        masked = _WORD.sub(lambda word: GAP if len(word[0]) > 3 and _DIGIT.search(word[0]) else word[0], rest)
        return Template(_GAPS.sub(GAP, head + masked), is_dated=masked == rest and text == name)
    text = _WORD.sub(lambda word: GAP if _DIGIT.search(word[0]) and not _NUMBERED.fullmatch(word[0]) else word[0], text)
    if GAP in text:
        return Template(_GAPS.sub(GAP, text))
    return Template(_LAST_NUMBER.sub(GAP, name), is_counter=True)


@lru_cache(maxsize=2**16)
def words_of(name: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(name[:_LONGEST]))


def without_word(name: str, word: str) -> str:
    """The template that it has if this word is random, as `xkzpq` can be though it holds no digit."""
    template = template_of(name)
    # Its other gaps stay, such as the time in the name of a CronJob's pod.
    text = name if template.is_counter else template.text
    return _GAPS.sub(GAP, _WORD.sub(lambda found: GAP if found[0] == word else found[0], text))


def family_of(name: str) -> str:
    """The same for all names that one program is likely to have made up."""
    template = template_of(name)
    if (GAP in template.text and not template.is_counter) or not (words := words_of(name)):
        return template.text
    return without_word(name, words[-1]) if len(words) > 1 else GAP * len(words[0])
