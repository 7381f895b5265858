"""Recorded answers, and the rule: all that was recorded is still there and equal. Only keys may be added."""

import json

from tests.compatibility.product import HERE

ANSWERS = HERE / "answers"


def differences(old, new, place="$"):
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                yield from differences(value, new[key], f"{place}.{key}")
            else:
                yield f"{place}.{key} is gone"
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"{place} had {len(old)} items, and has {len(new)}"
        else:
            for index, pair in enumerate(zip(old, new, strict=True)):
                yield from differences(*pair, f"{place}[{index}]")
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        yield f"{place} was {old!r:.200}, and is {new!r:.200}"


def load(name):
    return json.loads((ANSWERS / f"{name}.json").read_text(encoding="utf-8"))


def save(name, answer):
    (ANSWERS / f"{name}.json").write_text(_lines(answer) + "\n", encoding="utf-8")


def check(name, answer):
    found = list(differences(load(name), answer))
    advice = f"If that is meant: python -m tests.compatibility.record {name}"
    assert not found, "\n".join([f"{name} differs in {len(found)} places:", *found[:15], advice])


def _lines(value, indent=""):
    """One line for each item of a list, so that a diff shows which node or edge changed."""
    flat, inner = _flat(value), indent + " "
    if len(flat) <= 100 or not isinstance(value, dict | list):
        return flat
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _flat(item) for item in value) + f"\n{indent}]"
    items = (f"{inner}{_flat(key)}:{_lines(item, inner)}" for key, item in value.items())
    return "{\n" + ",\n".join(items) + f"\n{indent}}}"


def _flat(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
