"""What came of reading a file, besides its facts."""

from dataclasses import dataclass, field

from kafka_lineage.answers import Caveat
from kafka_lineage.files.documents import Flaw

FLAWS_KEPT = 10


@dataclass(slots=True)
class Outcome:
    """What came of a file, or of a part of one, besides its facts."""

    recognised: int = 0
    lines: int = 0
    flaws: list[Flaw] = field(default_factory=list)
    """The first few."""
    skipped: int = 0
    warnings: list[Caveat] = field(default_factory=list)
    blank: bool = True
    failures: int = 0
    """Unlike `skipped`, which counts lines, this counts each thing on them."""

    def skip(self, flaw: Flaw) -> None:
        self.failures += 1
        if flaw.line not in (known.line for known in self.flaws[-1:]):
            self.skipped += 1
            self.flaws = sorted([*self.flaws, flaw])[:FLAWS_KEPT]
