"""Which keys may be one dataset. They are found by look-up, so the cost grows with the names and the pairs found.

Only keys in one `group_of` are ever paired by `namesakes`, and only those in one namespace by `pattern_matches`.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from kafka_lineage.definitions import Ref
from kafka_lineage.identity.datasets.systems import SYSTEMS, kind_of, system_of

Parts = tuple[str, ...]
_WILDCARD = re.compile(r"[*{]")
_WEB = ("http", "https")
"""Spark names an Iceberg table by the URL of its REST catalog, and the sink by that URL's host."""
_CLICKHOUSE_PORTS = ("8123", "8443", "9000", "9440")
_DEEPEST = 40
"""Folders below this depth are found only inside those above it."""


class Pair(NamedTuple):
    """Two keys that may be one dataset, and why."""

    one: Ref
    other: Ref
    reason: str


def group_of(key: Ref) -> tuple[str, str]:
    """A table's last name, or the bucket or kind of file system that holds a file."""
    if system_of(key.namespace).holds == "files":
        return kind_of(key.namespace), _store(key.namespace)
    return "", _parts(key)[-1]


def _store(space: str) -> str:
    return space if kind_of(space) in ("s3", "gs", "abfss") else ""


def namesakes(group: Collection[Ref]) -> Iterator[Pair]:
    """Each pair once."""
    parts_of = {key: _parts(key) for key in group}
    lengths = set(map(len, parts_of.values()))
    # As in a sink's bucket, with a folder for each of thousands of topics.
    if len(lengths) == 1 and len(set(parts_of.values())) == len(parts_of):
        return
    filed: dict[Parts, dict[str, list[Ref]]] = {}
    for key, own in parts_of.items():
        by_server = filed.setdefault(own, {})
        for label in _server_labels(key.namespace)[0]:
            by_server.setdefault(label, []).append(key)
    for key, own in parts_of.items():
        sought = _server_labels(key.namespace)[1]
        for parts in (own, *_shorter(key, own)):
            if there := filed.get(parts):
                for other in sorted({other for label in sought for other in there.get(label, ())}):
                    if (parts != own or key < other) and not _differ_in_case(key, other):
                        yield Pair(key, other, _reason(key, other, parts != own))


def _parts(key: Ref) -> Parts:
    holds = system_of(key.namespace).holds
    if holds == "files":
        return tuple(filter(None, key.name.split("/")))
    if holds == "other" and kind_of(key.namespace) not in _WEB:
        return (key.name.casefold(),)
    return tuple(_written_parts(key, key.name.casefold()))


def _written_parts(key: Ref, name: str) -> list[str]:
    if kind_of(key.namespace) == "glue":
        return name.removeprefix("table/").split("/")
    # A MongoDB collection may have dots in its name.
    return name.replace('"', "").split(".", 1 if kind_of(key.namespace) == "mongodb" else -1)


def _shorter(key: Ref, parts: Parts) -> Collection[Parts]:
    """The folders above a file, or a table's name with parts left out."""
    system = system_of(key.namespace)
    if system.holds == "files":
        above = [parts[:depth] for depth in range(min(len(parts), _DEEPEST))]
        # A catalog keeps the table `shop.sales` of a warehouse in `shop.db/sales`.
        tables = (at for at, step in enumerate(parts[:-1][:_DEEPEST]) if step.endswith(".db"))
        return [*above, *((*parts[:at], f"{parts[at][:-3]}.{parts[at + 1]}") for at in tables)]
    if len(parts) > system.parts + 1:
        return ()
    kept = (some for count in range(min(len(parts) - 1, system.parts - 1)) for some in combinations(parts[:-1], count))
    # Spark puts a catalog in front of a name that is already full.
    full = [parts[1:]] if len(parts) > max(system.parts, 1) else []
    return sorted({*((*some, parts[-1]) for some in kept), *full})


def _differ_in_case(key: Ref, other: Ref) -> bool:
    system = system_of(key.namespace)
    if system.case != "kept" or system.holds == "files" or system_of(other.namespace).case != "kept":
        return False
    return not set(_written_parts(other, other.name)) <= set(_written_parts(key, key.name))


@lru_cache(maxsize=2**14)
def _server_labels(space: str) -> tuple[frozenset[str], frozenset[str]]:
    """The labels that a server is filed under, and those under which servers that it may be are filed."""
    # The clients of either are pointed at the other.
    kind = "elasticsearch" if kind_of(space) == "opensearch" else kind_of(space)
    hosts, _, path = space.partition("://")[2].partition("/")
    if _store(space) or space in ("file", "bigquery") or not (hosts or kind in SYSTEMS or ":unresolved:" in space):
        return frozenset({space}), frozenset({space, f"unknown {kind}"})
    if not hosts and kind != "glue":
        return frozenset({space, f"unknown {kind}"}), frozenset({space, f"known {kind}"})
    filed, sought = {space, f"known {kind}"}, {space, f"unknown {kind}"}
    if system_of(space).holds == "tables":
        filed.add("known jdbc")
        sought.add("unknown jdbc")
    if kind == "iceberg" or kind in _WEB:
        filed.add(f"catalog {kind in _WEB} {hosts}")
        sought.add(f"catalog {kind not in _WEB} {hosts}")
    if kind == "snowflake":
        # Nothing in an account's name tells its locator.
        is_locator = "." in hosts
        filed.add(f"snowflake locator {is_locator}")
        sought.add(f"snowflake locator {not is_locator}")
    for host in hosts.split(",") if hosts and kind != "snowflake" else ():
        name, port = re.fullmatch(r"(.*?)(?::(\d+))?", host, re.S).groups("")  # type: ignore[union-attr]
        # Hive's server and its metastore have a port each, and ClickHouse has one for each protocol.
        port = "" if kind == "hive" else "8123" if kind == "clickhouse" and port in _CLICKHOUSE_PORTS else port
        if kind == "mssql":
            # Nothing in an instance's name tells its port.
            filed.add(f"instance {bool(path)} {name}")
            sought.add(f"instance {not path} {name}")
        labels = name.split(".")[:_DEEPEST]
        shorter = [] if labels[-1].isdigit() else [".".join(labels[:count]) for count in range(1, len(labels))]
        names, ports = _either_way(name, shorter), _either_way(port, [""] if port else [])
        for side, labelled in enumerate((filed, sought)):
            labelled.update(f"{kind} {n} {p} {path}" for n in names[side] for p in ports[side])
    return frozenset(filed), frozenset(sought)


def _either_way(own: str, vaguer: list[str]) -> tuple[list[str], list[str]]:
    """Labels by which a value meets its equals, and those vaguer or more exact, but not its siblings."""
    return [f"={own}", *(f"<{v}" for v in vaguer)], [f"={own}", f"<{own}", *(f"={v}" for v in vaguer)]


def _reason(key: Ref, other: Ref, is_shorter: bool) -> str:
    if is_shorter and system_of(key.namespace).holds == "files":
        return f"{key.name} lies inside {other.name} in {other.namespace}, so they may hold the same files."
    if key.namespace != other.namespace:
        return f"{key.name} in {key.namespace} may be {other.name} in {other.namespace}, if those are one server."
    if is_shorter:
        return f"{other.name} leaves out part of its name, and may be {key.name}."
    return f"{key.name} and {other.name} differ only in case or quotes, and may be one dataset."


def is_pattern(key: Ref) -> bool:
    return bool(_WILDCARD.search(key.name))


def pattern_matches(namespace: Collection[Ref]) -> Iterator[Pair]:
    """Names with a wildcard, such as `events_*` or `topics/{a,b}/*`, and the names of their namespace that fit."""
    keys = sorted(namespace)
    for pattern in filter(is_pattern, keys):
        start = _WILDCARD.split(pattern.name)[0]
        first, end = (bisect_left(keys, pattern._replace(name=name)) for name in (start, f"{start}\U0010ffff"))
        for key in keys[first:end]:
            if not is_pattern(key) and _fits(pattern, key):
                yield Pair(pattern, key, f"{key.name} fits the pattern {pattern.name}.")


def _fits(pattern: Ref, key: Ref) -> bool:
    if system_of(key.namespace).holds != "files":
        return _step_fits(pattern.name, key.name)
    # Either may go deeper than the other.
    return all(map(_step_fits, _parts(pattern), _parts(key)))


def _step_fits(pattern: str, name: str) -> bool:
    before, brace, rest = pattern.partition("{")
    choices, _, after = rest.partition("}")
    after = re.sub(r"\{[^{}]*\}", "*", after)
    return any(fnmatchcase(name, before + choice + after) for choice in (choices.split(",") if brace else [""]))
