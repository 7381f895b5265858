"""OpenLineage events: parsing them, keeping them as facts, and what they mean for the graph."""

from kafka_lineage.sources.openlineage.events import EVENT_LIMIT, Event, parse_event
from kafka_lineage.sources.openlineage.facts import facts_of

__all__ = ["EVENT_LIMIT", "Event", "facts_of", "parse_event"]
