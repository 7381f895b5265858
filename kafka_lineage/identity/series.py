"""Recognises a job that has a new name for each run: short lives, one after another, with the same flows.

A run joins a series only if its flows are among those of the series, so that no path is invented.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from kafka_lineage.facts.name_templates import GAP, SERIES_MARK, template_of, without_word, words_of
from kafka_lineage.times import DAY, HOUR, MINUTE

LONGEST_LIFE = 12 * HOUR
RUNS_NEEDED, TIME_NEEDED = 5, 2 * HOUR
NUMBERED_RUNS_NEEDED, NUMBERED_TIME_NEEDED = 24, DAY
"""A fleet of numbered services that were each seen once must not pass for a series."""
_SOONEST_NEXT = MINUTE

Name = tuple[str, str]
"""A kind, such as `client` or `group`, and a name."""
RunAction = tuple[Name, Hashable, Name | None]
"""One of a run's names, what it did, and the other name of the run that it did that with, if any."""


@dataclass(slots=True)
class Run:
    """Names that lived for a short time and belong together, such as a client id and its group."""

    names: tuple[Name, ...]
    actions: frozenset[RunAction]
    first: int
    last: int
    signature: frozenset[RunAction] = field(init=False)
    """Its actions, with templates for names."""
    is_numbered: bool = field(init=False)
    varies: bool = field(init=False)

    def __post_init__(self) -> None:
        self.signature = self.signed(self.templates())
        gapped = [template for _, name in self.names if GAP in (template := template_of(name)).text]
        self.varies = bool(gapped)
        self.is_numbered = all(template.is_counter for template in gapped)

    def templates(self, word: str | None = None) -> dict[Name, str]:
        return {name: without_word(name[1], word) if word else template_of(name[1]).text for name in self.names}

    def signed(self, templates: Mapping[Name, str]) -> frozenset[RunAction]:
        named = {name: (name[0], template) for name, template in templates.items()}
        actions = {(named[name], what, other and named[other]) for name, what, other in self.actions}
        return frozenset({*actions, *((name, None, None) for name in named.values())})


class Series(NamedTuple):
    """The runs of one job, and the name that stands for each of their names."""

    runs: list[Run]
    names: dict[Name, str]


@dataclass(slots=True, eq=False)
class _Found:
    signature: frozenset[RunAction]
    is_numbered: bool
    runs: list[tuple[Run, dict[Name, str]]]

    def words(self) -> set[int]:
        """The lengths that its random words have."""
        run, templates = self.runs[0]
        return {len(word) for name in run.names for word in words_of(name[1]) if word not in templates[name]}


def are_successive(lives: Iterable[tuple[int, int]], is_numbered: bool = False) -> bool:
    """Whether enough of them began only after another had ended. Workers of one run may overlap."""
    ordered = sorted(lives, key=lambda life: life[::-1])
    count, free_from = 0, 0
    for first, last in ordered:
        if first >= free_from:
            count, free_from = count + 1, max(last + 1, first + _SOONEST_NEXT)
    runs, time = (NUMBERED_RUNS_NEEDED, NUMBERED_TIME_NEEDED) if is_numbered else (RUNS_NEEDED, TIME_NEEDED)
    return count >= runs and ordered[-1][1] - min(ordered)[0] >= time


def find_series(runs: Iterable[Run], taken: Collection[Name] = ()) -> list[Series]:
    """Oldest first. None gets a name that is `taken`."""
    alike: dict[frozenset[RunAction], list[Run]] = {}
    for run in sorted(runs, key=lambda run: (run.first, run.names)):
        alike.setdefault(run.signature, []).append(run)
    found: list[_Found] = []
    by_name: dict[Name, list[_Found]] = {}
    left: list[Run] = []
    # The fullest first, as a run that failed, or is not over, shows only some of what the others do.
    for signature, same in sorted(alike.items(), key=lambda item: -len(item[0])):
        is_numbered = 2 * sum(run.is_numbered for run in same) > len(same)
        home = _home(by_name, signature, is_numbered) if same[0].varies else None
        if home is None and same[0].varies and are_successive(((r.first, r.last) for r in same), is_numbered):
            found.append(home := _Found(signature, is_numbered, []))
            for name in {name for name, _, _ in signature}:
                by_name.setdefault(name, []).append(home)
        if home:
            home.runs += ((run, run.templates()) for run in same)
        else:
            left += same
    lengths = {length for series in found if not series.is_numbered for length in series.words()}
    for run in left if lengths else ():
        _place_by_word(run, lengths, by_name)
    return list(_named(found, taken))


def _home(by_name: dict[Name, list[_Found]], signature: frozenset[RunAction], is_numbered: bool) -> _Found | None:
    name = min(name for name, _, _ in signature if GAP in name[1])
    fitting = (series for series in by_name.get(name, ()) if series.is_numbered == is_numbered)
    return next((series for series in fitting if signature <= series.signature), None)


def _place_by_word(run: Run, lengths: set[int], by_name: dict[Name, list[_Found]]) -> None:
    """A random word may hold no digit, and then shows only by its place and length among the others'."""
    for word in sorted({word for _, name in run.names for word in words_of(name) if len(word) in lengths}):
        templates = run.templates(word)
        if all((name[0], template) in by_name for name, template in templates.items()):
            home = _home(by_name, run.signed(templates), False)
            if home and len(word) in home.words():
                home.runs.append((run, templates))
                return


def _named(found: list[_Found], taken: Collection[Name]) -> Iterator[Series]:
    """Series with a template in common get a number each, or their names would join them."""
    for series in found:
        series.runs.sort(key=lambda member: (member[0].first, member[0].names))
    templates = {series: {text for (_, text), _, _ in series.signature if GAP in text} for series in found}
    holders = Counter(text for own in templates.values() for text in own)
    used = {name for _, name in taken if SERIES_MARK in name}
    for series in sorted(found, key=lambda each: (each.runs[0][0].first, each.runs[0][0].names)):
        own = templates[series]
        number = int(any(holders[text] > 1 for text in own))
        while not used.isdisjoint(wanted := {_filled(text, number) for text in own}):
            number += 1
        names = {n: _filled(text, number) for _, run in series.runs for n, text in run.items() if GAP in text}
        if number == 1:
            # It had no number while it was alone, and links and labels may date from then.
            earlier = (name for name, _, _ in series.signature if GAP in name[1] and _filled(name[1], 0) not in used)
            names |= {(kind, _filled(text, 0)): _filled(text, 1) for kind, text in earlier}
        used |= wanted
        yield Series([run for run, _ in series.runs], names)


def _filled(template: str, number: int) -> str:
    head, _, tail = template.rpartition(GAP)
    return f"{head}{GAP}{f'({number})' if number else ''}{tail}".replace(GAP, SERIES_MARK)
