import collections
import dataclasses
import decimal
import json

import pytest

from flink_trace.settings import Settings
from flink_trace.worker.values import ValueWriter

Card = collections.namedtuple("Card", ["pin", "owner"])


@dataclasses.dataclass
class Payment:
    pin: str


class Unprintable:
    __slots__ = ()

    def __str__(self):
        raise RuntimeError


def shown(value, **options):
    writer = ValueWriter(Settings(to="traces", **options))
    return json.loads("{" + writer.members(writer.encode(value)).removeprefix(",") + "}")


def looped():
    items = [1]
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ([2**53 - 1, 2**53, -(2**70)], [2**53 - 1, "9007199254740992", str(-(2**70))]),
        ([float("nan"), float("-inf"), None], ["nan", "-inf", None]),
        ({1: b"text", (2, 3): b"\xff"}, {"1": "text", "(2, 3)": "ff"}),
        ({"b", "a"}, ["a", "b"]),
        (decimal.Decimal("1.10"), "1.10"),
        (Card(1, "x"), {"pin": 1, "owner": "x"}),
        ("half a pair \ud800", "half a pair ?"),
        (looped(), [1, "…"]),
        (Unprintable(), "<Unprintable>"),
    ],
)
def test_any_value_becomes_json_that_javascript_reads_exactly(value, expected):
    assert shown(value) == {"value": expected}


def test_an_iterator_is_not_used_up():
    numbers = iter([1, 2])
    shown(numbers)
    assert list(numbers) == [1, 2]


@pytest.mark.parametrize(
    "value",
    [
        {"deep": [{"PIN": "4711"}]},
        Card("4711", "x"),
        Payment("4711"),
        '{"pin": "4711"}',
        b'{"pin": 4711}',
        '{"\\u0070in": "4711"}',
        json.dumps({"inner": json.dumps({"pin": "4711"})}),
        '{"pin": "4711", "broken',
        "user=x pin=4711",
        "<pin>4711</pin>",
        {"pin": "4711", "padding": "x" * 5000},
    ],
)
def test_a_masked_field_is_hidden_wherever_it_is(value):
    assert "4711" in str(shown(value))
    assert "4711" not in str(shown(value, mask=frozenset(["pin"])))


def test_masking_leaves_the_rest():
    assert shown({"pin": 1, "spin": "a pin"}, mask=frozenset(["pin"])) == {"value": {"pin": "***", "spin": "a pin"}}


def test_a_long_value_is_cut_between_characters():
    assert shown(["éééé"], max_value_bytes=5) == {"value": '["é', "cut": True}


def test_hidden_keys_stay_apart():
    writer = ValueWriter(Settings(to="traces", hide_keys=True))
    assert writer.key_text("card-1") == writer.key_text("card-1") != writer.key_text("card-2")
    assert "card" not in writer.key_text("card-1")
