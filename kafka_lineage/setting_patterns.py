"""Regular expressions from settings, which are tried on names that any client may choose."""

import logging
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

MATCH_SECONDS = 0.05
SLOW_MATCHES = 10

_log = logging.getLogger(__name__)


class SettingPattern:
    """A regular expression that does not match a name on which it is slow, nor any once it has often been slow.

    `re` cannot be stopped, and holds up every thread for as long as it backtracks. Not matching is the safe side: the
    topic stays in view, and the client shows as an application of its own, with all its flows.
    """

    def __init__(self, text: str) -> None:
        import regex  # Slow to import, and seldom needed.

        self._compiled = regex.compile(text)
        self._slow_names: set[str] = set()

    def fullmatch(self, name: str) -> "regex.Match[str] | None":
        if len(self._slow_names) >= SLOW_MATCHES or name in self._slow_names:
            return None
        try:
            return self._compiled.fullmatch(name, concurrent=False, timeout=MATCH_SECONDS)
        except TimeoutError:
            self._slow_names.add(name)
            outcome = "is no longer used" if len(self._slow_names) >= SLOW_MATCHES else "is taken not to match it"
            _log.warning("The pattern %r takes too long on %r, and %s", self._compiled.pattern, name, outcome)
            return None


@lru_cache(maxsize=16)
def setting_pattern(text: str) -> SettingPattern:
    return SettingPattern(text)
