"""Files of events."""

import msgspec

from lineage_core.facts import Fact, Json
from lineage_core.formats.files.recogniser import FileContext, Recogniser
from lineage_core.formats.openlineage.events import parse_event
from lineage_core.formats.openlineage.facts import facts_of


def _read(document: dict[str, Json], context: FileContext) -> list[Fact] | None:
    marks = document.keys() & {"eventTime", "eventType", "schemaURL", "producer", "run", "job", "dataset"}
    if len(marks) < 2 or marks <= {"eventTime", "eventType"}:
        return None
    return facts_of(parse_event(msgspec.json.encode(document), context.now))


OPENLINEAGE_EVENTS = Recogniser("OpenLineage events", _read)
