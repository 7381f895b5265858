"""OpenLineage events: reading them, keeping them as facts, and writing our graph as events."""

from lineage_core.formats.openlineage.events import EVENT_LIMIT, Event, parse_event
from lineage_core.formats.openlineage.facts import facts_of

__all__ = ["EVENT_LIMIT", "Event", "facts_of", "parse_event"]
