"""Files of events."""

import msgspec

from kafka_lineage.facts import Fact, Json
from kafka_lineage.sources.openlineage.events import parse_event
from kafka_lineage.sources.openlineage.facts import facts_of
from kafka_lineage.sources.recogniser import FileContext, Recogniser


def _read(document: dict[str, Json], context: FileContext) -> list[Fact] | None:
    known_keys = document.keys() & {"eventTime", "eventType", "schemaURL", "producer", "run", "job", "dataset"}
    if len(known_keys) < 2 or known_keys <= {"eventTime", "eventType"}:
        return None
    return facts_of(parse_event(msgspec.json.encode(document), context.now))


OPENLINEAGE_EVENTS = Recogniser("OpenLineage events", _read, turn=4)
