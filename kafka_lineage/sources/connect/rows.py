"""What a connector reads and writes, by its family's row in the table or in `lineage.toml`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kafka_lineage.config import ConnectorRow, listed
from kafka_lineage.definitions import Ref
from kafka_lineage.secrets import PLACEHOLDER, strip_url
from kafka_lineage.sources.connect.family import ANY, Connector, SinkPlan, SourcePlan, Stream, is_topic_name
from kafka_lineage.sources.connect.naming import dataset_of
from kafka_lineage.sources.connect.templates import Filler, slots

_KCQL = re.compile(r"\b(?:insert|upsert)\s+into\s+(\S+)\s+select\s[^;]{0,5000}?\bfrom\s+([^\s;]+)", re.I)


def source(row: ConnectorRow, connector: Connector) -> SourcePlan:
    streams = [stream for filler in _fillers(row, connector) for stream in _streams(row, filler)]
    return SourcePlan(streams, plumbing=dict.fromkeys(_internal_topics(row, connector), True))


def sink(row: ConnectorRow, connector: Connector) -> SinkPlan:
    parts = [(filler, _mapped(row, filler, is_sink=True)) for filler in _fillers(row, connector)]

    def targets(topic: str) -> Iterator[Ref]:
        for general, mapped in parts:
            filler = general.given({"topic": topic})
            if mapped is None or (row.sink_topics and topic not in (filler.items(row.sink_topics) or ())):
                continue
            items = [item for name, item in mapped if name in (topic, ANY)] or _items(row, filler)
            if not items and mapped:
                connector.note(f"Its settings do not say where {topic} goes.")
            yield from filter(None, (dataset_of(row, _with_item(row, filler, item)) for item in items or ()))

    return SinkPlan(targets, lambda fields: fields if row.keeps_fields else None, _internal_topics(row, connector))


def translated(row: ConnectorRow, connector: Connector) -> Connector:
    """With the settings that the class which it is `like` would have."""
    filler, settings = Filler(connector, {}), dict(connector.settings)
    for key, template in row.settings.items():
        if "://" in template:
            url = filler.address(template)
            if filler.is_set(template):
                settings[key] = strip_url(url or PLACEHOLDER)
        elif filler.is_set(template):
            settings[key] = _copied(template, filler)
    return replace(connector, settings=settings)


def _copied(template: str, filler: Filler) -> str:
    """A setting that is only renamed keeps its variables and config providers, for the other family to read."""
    found = slots(template)
    if len(found) == 1 and template.startswith("{") and template.endswith("}"):
        return filler.connector.text(*found[0].keys, default=found[0].default or "")
    text = filler.text(template)
    return PLACEHOLDER if text is None else text


def _fillers(row: ConnectorRow, connector: Connector) -> list[Filler]:
    count = Filler(connector, {}).text(row.count) or ""
    if not re.fullmatch(r"[0-9]{1,2}", count):
        connector.note("The number of its numbered settings cannot be read, so only the first are shown.")
        count = "1"
    return [Filler(connector, {"connector": connector.name}, number + 1) for number in range(int(count))]


def _streams(row: ConnectorRow, general: Filler) -> Iterator[Stream]:
    mapped = _mapped(row, general, is_sink=False)
    pairs: list[tuple[str | None, str]] = [*(mapped or ())]
    if row.each or not mapped:
        taken = {item for _, item in pairs}
        pairs += [(None, item) for item in _items(row, general) or () if item not in taken]
    if not pairs:
        # Its items are not known, but a topic that does not depend on them is.
        yield from (Stream(None, topic) for topic in _topics(row, _with_item(row, general, ANY), None))
    for named, item in pairs:
        filler = _with_item(row, general, item)
        for topic in [ANY] if mapped is None else _topics(row, filler, named):
            yield Stream(dataset_of(row, filler), topic, fields=None)


def _topics(row: ConnectorRow, filler: Filler, named: str | None) -> list[str]:
    topics = [named] if named else filler.items(row.topic, open_ended=True) or [ANY]
    return [topic if is_topic_name(topic.replace(ANY, "x")) else ANY for topic in topics]


def _items(row: ConnectorRow, filler: Filler) -> list[str] | None:
    """One with no name, for a row that has no list."""
    if row.each:
        return filler.items(row.each)
    return None if row.kcql or (row.map and "${item}" in row.dataset) else [""]


def _with_item(row: ConnectorRow, filler: Filler, item: str) -> Filler:
    return filler.given(dict.fromkeys(("item", *listed(row.item_variables)), item)) if item else filler


def _mapped(row: ConnectorRow, filler: Filler, is_sink: bool) -> list[tuple[str, str]] | None:
    """Pairs of a topic and an item. None if the setting that holds them cannot be read."""
    if row.kcql:
        text = filler.text(row.kcql)
        ends = [(into.strip("`"), origin.strip("`")) for into, origin in _KCQL.findall(text or "")]
        if text and not ends:
            filler.connector.note("Its KCQL cannot be read, so what it names is not known.")
        pairs = [(origin, into) if is_sink else (into, origin) for into, origin in ends]
        # A folder is written `bucket:prefix`.
        return [(topic, item.replace(":", "/", 1) if row.naming == "path" else item) for topic, item in pairs] or None
    entries = filler.items(row.map)
    split = (entry.partition(row.map_separator) for entry in entries or ())
    return None if entries is None else [(topic.strip(), item.strip()) for topic, _, item in split if item]


def _internal_topics(row: ConnectorRow, connector: Connector) -> list[str]:
    filler = Filler(connector, {"connector": connector.name})
    named = (filler.text(template) for template in listed(row.internal_topics) if filler.is_set(template))
    return [topic for topic in named if topic and is_topic_name(topic)]
