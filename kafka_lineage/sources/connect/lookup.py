"""Finds a connector class's family: in the user's rows, the table, or the modules of `families`."""

import functools
import importlib
import pkgutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from kafka_lineage.config import ConnectorRow, listed
from kafka_lineage.sources.connect import rows as by_row
from kafka_lineage.sources.connect.family import Connector, ConnectorFamily, SinkPlan, SourcePlan, is_provided
from kafka_lineage.sources.connect.naming import RULE_KEYS
from kafka_lineage.sources.connect.table import table_rows
from kafka_lineage.sources.connect.templates import NUMBER, slots


def family_of(connector_class: str, own_rows: Sequence[ConnectorRow] = ()) -> ConnectorFamily | None:
    """The user's rows come first. Connect also takes a class's short names."""
    known = _built_in(connector_class)
    own = [row for row in own_rows if any(connector_class in _spellings(name) for name in row.classes)]
    if not own:
        return known
    name = next(name for name in own[0].classes if connector_class in _spellings(name))
    return _of_rows(name, own, known)


@functools.cache
def coded_families() -> tuple[ConnectorFamily, ...]:
    package = importlib.import_module(f"{__package__}.families")
    modules = (f"{package.__name__}.{module.name}" for module in pkgutil.iter_modules(package.__path__))
    return tuple(family for module in modules for family in importlib.import_module(module).FAMILIES)


def settings_in(row: ConnectorRow) -> tuple[list[str], list[str]]:
    """Those that a row reads as addresses, and those that it reads as names."""
    derived = row.settings.values()
    addresses = [row.namespace, *(template for template in derived if "://" in template or "@" in template)]
    if row.naming == "url":
        addresses += [row.dataset, row.each] if "${item}" in row.dataset else [row.dataset]
    names = [row.dataset, row.port, row.topic, row.sink_topics, row.each, row.map, row.count, *derived]
    return _keys(addresses), [*_keys([*names, *listed(row.internal_topics)]), *row.when]


def _keys(templates: Iterable[str]) -> list[str]:
    return [key for slot in slots(*templates) for key in slot.keys]


def _spellings(name: str) -> tuple[str, ...]:
    short = name.rpartition(".")[2]
    return name, short, short.removesuffix("Connector")


@functools.cache
def _index() -> tuple[dict[str, ConnectorFamily], dict[str, list[ConnectorRow]], dict[str, str]]:
    """Coded families and rows by class, and classes by spelling. Of two with one short name, the first has it."""
    coded = {name: family for family in coded_families() for name in family.classes}
    rows: dict[str, list[ConnectorRow]] = defaultdict(list)
    for row in table_rows():
        for name in row.classes:
            rows[name].append(row)
    # A short name is more often Confluent's class than another maker's.
    names = sorted([*coded, *rows], key=lambda name: not name.startswith("io.confluent."))
    classes = {name: name for name in names}
    for name in names:
        for spelling in _spellings(name):
            classes.setdefault(spelling, name)
    return coded, dict(rows), classes


@functools.lru_cache(maxsize=1024)
def _built_in(connector_class: str) -> ConnectorFamily | None:
    coded, rows, classes = _index()
    name = classes.get(connector_class, "")
    return _of_rows(name, rows[name], None) if name in rows else coded.get(name)


def _of_rows(name: str, rows: Sequence[ConnectorRow], otherwise: ConnectorFamily | None) -> ConnectorFamily:
    """One family that keeps the settings of all the rows, and follows the first whose `when` holds."""

    def chosen(connector: Connector) -> tuple[ConnectorRow | None, ConnectorFamily | None, Connector]:
        for row in rows:
            # Whether a setting is there can be told even if its value cannot.
            by_value = (key for key, pattern in row.when.items() if pattern not in ("", "?*"))
            if unreadable := [key for key in by_value if is_provided(connector.get(key))]:
                connector.note_unreadable(unreadable[0])
                return None, None, connector
            if all(fnmatchcase(connector.get(key).lower(), value.lower()) for key, value in row.when.items()):
                return (
                    (None, _built_in(row.like), by_row.translated(row, connector))
                    if row.like
                    else (row, None, connector)
                )
        if not otherwise:
            connector.note(f"With this {' and '.join(rows[0].when)}, what lies behind it is not known.")
        return None, otherwise, connector

    def source(connector: Connector) -> SourcePlan:
        row, family, connector = chosen(connector)
        return by_row.source(row, connector) if row else family.source_plan(connector) if family else SourcePlan()

    def sink(connector: Connector) -> SinkPlan:
        row, family, connector = chosen(connector)
        return by_row.sink(row, connector) if row else family.sink_plan(connector) if family else SinkPlan()

    others = [family for family in (otherwise, *(_built_in(row.like) for row in rows if row.like)) if family]
    read = [settings_in(row) for row in rows]
    is_sink = name in listed(rows[0].sink)
    return ConnectorFamily(
        classes=(name,),
        keys=_joined(
            *(f"{RULE_KEYS.get(row.naming, '')} {' '.join(listed(row.shown))}" for row in rows),
            *(f"{family.keys} {family.naming}" for family in others),
        ),
        names=_joined(*(key for _, names in read for key in names), *(family.names for family in others)),
        urls=_joined(*(key for addresses, _ in read for key in addresses), *(family.urls for family in others)),
        queries=_joined(*_keys(row.kcql for row in rows), *(family.queries for family in others)),
        presence=_joined(*(family.presence for family in others)),
        source=None if is_sink else source,
        sink=sink if is_sink else None,
    )


def _joined(*keys: str) -> str:
    return " ".join(
        key.replace(NUMBER, "[0-9]") + " " + key.replace(NUMBER, "[0-9][0-9]") if NUMBER in key else key for key in keys
    )
