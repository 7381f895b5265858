"""Which events an alert wants, and the body that each kind of receiver takes."""

import html
from collections.abc import Sequence

from kafka_lineage.config import Alert, listed, matches
from kafka_lineage.events import StoredEvent
from kafka_lineage.facts import Json
from kafka_lineage.times import format_time

# Slack refuses over 50 blocks, 3,000 characters in one, or about 13,000 in all.
_SLACK_LINES = 20
_SLACK_LINE_LENGTH = 500


def wants(alert: Alert, event: StoredEvent) -> bool:
    """Each condition may be met by either end of a flow. Lost coverage concerns every node."""
    if alert.on and event.kind not in listed(alert.on):
        return False
    names = [name for subject in event.subjects for name in subject.names()]
    conditions = ((alert.tag, event.tags), (alert.owner, event.owners), (alert.match, names))
    return event.kind == "coverage-lost" or all(not wanted or matches(wanted, *held) for wanted, held in conditions)


def body_of(alert: Alert, events: Sequence[StoredEvent]) -> Json:
    if alert.format == "slack":
        return _slack(alert.name, events)
    if alert.format == "alertmanager":
        return [_alertmanager(alert.name, each) for each in events]
    return {"alert": alert.name, "events": [each.as_answer() for each in events]}


def _slack(name: str, events: Sequence[StoredEvent]) -> Json:
    def block(block_id: str, text: str) -> Json:
        # As plain text, so that no name becomes a mention, a link or formatting.
        return {"type": "section", "block_id": block_id, "text": {"type": "plain_text", "text": text, "emoji": False}}

    title = _escaped(name if len(events) == 1 else f"{name} ({len(events)} events)")
    lines = {each.id: _escaped(each.text) for each in events[:_SLACK_LINES]}
    if len(events) > _SLACK_LINES:
        lines["more"] = f"And {len(events) - _SLACK_LINES} more, which the event feed lists."
    return {"text": title, "mrkdwn": False, "blocks": [block("title", title), *(block(*n) for n in lines.items())]}


def _escaped(text: str) -> str:
    escaped = html.escape(text, quote=False)
    if len(escaped) <= _SLACK_LINE_LENGTH:
        return escaped
    kept = escaped[:_SLACK_LINE_LENGTH]
    return (kept.rpartition("&")[0] if kept.rfind("&") > kept.rfind(";") else kept) + "…"


def _alertmanager(name: str, event: StoredEvent) -> Json:
    """Alertmanager takes equal labels for one alert, so the id makes a repeat harmless."""
    labels = {"alertname": name, "event_id": event.id, "kind": event.kind, "node": event.node.name}
    labels |= {"other": event.other.name} if event.other else {}
    labels |= {"owner": owner} if (owner := next((each.owner for each in event.subjects if each.owner), None)) else {}
    # With no start it begins on arrival, so one that was delayed is still sent.
    return {"labels": labels, "annotations": {"summary": event.text, "at": format_time(event.at)}}
