"""Wording that tables, Markdown and pictures share."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from kafka_lineage.answers import Change, Coverage, Edge, Gate, GateCheck, Impact, Node, Period
from kafka_lineage.gate_answers import Retirement
from kafka_lineage.times import SECOND, describe_duration, to_millis


def printable(text: str) -> str:
    """Control characters are spelled out, so that a name cannot break a line or steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or unicodedata.category(c) == "Zs" else ascii(c)[1:-1] for c in text)


def ago(time: str | None, at: str) -> str:
    """Such as `3 h ago`, counted back from the moment of the answer."""
    if not time:
        return "not seen"
    age = to_millis(datetime.fromisoformat(at)) - to_millis(datetime.fromisoformat(time))
    return "just now" if age < 10 * SECOND else f"{describe_duration(age)} ago"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def is_flow(edge: Edge) -> bool:
    """Whether data moves along it, or is meant to: it is not removed, and not merely permitted or refused."""
    return edge["state"] != "removed" and not {"seen", "declared"}.isdisjoint(edge["evidence"])


def display_names(nodes: Iterable[Node]) -> dict[str, str]:
    """By id. A dataset's names its kind of system; where two of one type share a name, their namespaces part them."""
    unique = {node["id"]: node for node in nodes}.values()
    plain = {node["id"]: _with_system(node) for node in unique}
    places = Counter(key[:2] for key in {(node["type"], plain[node["id"]], node["namespace"]) for node in unique})
    return plain | {
        node["id"]: f"{node['name']}@{node['namespace']}"
        for node in unique
        if places[node["type"], plain[node["id"]]] > 1
    }


def _with_system(node: Node) -> str:
    """A table and the topic that copies it often have one name."""
    system = node["namespace"].partition(":")[0] if node["type"] == "dataset" else ""
    return f"{node['name']} ({system})" if system else node["name"]


def describe_coverage(coverage: Coverage) -> str:
    cluster = coverage["alias"] or coverage["cluster"] or "The cluster"
    if not coverage["from"]:
        return f"{cluster}: no traffic has been observed."
    readers = {"all": "all readers", "groups": "only readers in groups", "none": "no readers"}[coverage["readers"]]
    writers = "all writers" if coverage["writers"] == "all" else "no writers"
    gaps = f", with {plural(len(coverage['gaps']), 'gap')}" if coverage["gaps"] else ""
    period = f"from {short_time(coverage['from'])} to {short_time(coverage['to'] or coverage['from'])} UTC"
    return f"{cluster}: watched {period}{gaps}; {readers} and {writers} could be seen."


def short_time(time: str) -> str:
    return time[:16].replace("T", " ")


def describe_verdict(impact: Impact | Retirement, gate: Gate, column: str | None) -> str:
    name = (f"column {column} of " if column else "") + impact["node"]["name"]
    return {
        "used": f"In use: {name} has {describe_users(gate)}.",
        "unknown": f"Not known: no user of {name} was found, but one could have been missed.",
        "unused": f"Unused: {name} has no user, and {describe_proofs(gate)}.",
    }[gate["verdict"]]


def describe_users(gate: Gate) -> str:
    return plural(len(gate["users"]), "user") if gate["users"] else "a user that only its offsets show"


def describe_proofs(gate: Gate) -> str:
    """Of a gate that passed. A server of release 0.1.0 sends no checks."""
    if not gate.get("checks"):
        return "no warning blocks the gate"
    if waived := [check["name"] for check in gate["checks"] if not check["holds"]]:
        return f"the blockers of the {' and '.join(waived)} check{'s' * (len(waived) > 1)} were accepted"
    return "all four checks hold"


def describe_check(check: GateCheck) -> str:
    return "holds" if check["holds"] else "accepted" if check["accepted"] else "fails"


def describe_period(period: Period) -> str:
    return f"from {short_time(period['from'])} to {short_time(period['to'])} UTC"


def describe_change(change: Change) -> str:
    before, after = change["before"], change["after"]
    if change["what"] in ("stopped", "resumed"):
        return ""
    if change["what"] == "gap":
        return f"nothing was heard until {short_time(after)}"
    if isinstance(before, dict) and isinstance(after, dict):
        differing = [key for key in before | after if before.get(key) != after.get(key)]
        return "; ".join(f"{key}: {_difference(before.get(key), after.get(key))}" for key in differing)
    return _plain(after) if before is None else f"{_plain(before)} -> {_plain(after)}"


def _difference(before: object, after: object) -> str:
    if isinstance(before, list) and isinstance(after, list):
        lost, gained = [x for x in before if x not in after], [x for x in after if x not in before]
        if lost or gained:
            return ", ".join([*(f"-{_plain(each)}" for each in lost), *(f"+{_plain(each)}" for each in gained)])
    return f"{_plain(before)} -> {_plain(after)}"


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return " ".join(f"{key}={_plain(each)}" for key, each in value.items())
    if isinstance(value, list):
        return ",".join(map(_plain, value)) or "none"
    return "none" if value is None else str(value)
