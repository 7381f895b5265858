"""Everyday SQL, each shape with a model that works out a result's true inputs from the result and the data alone.

Every query gives a key `k` and two numbers, `a` and `b`. Two group by the value `v` in place of the key.
Orders are numbered from 0, payments from 100, and rates from 200. Times are whole seconds.
"""

from collections.abc import Callable
from dataclasses import dataclass

KEYS = [f"k{number}" for number in range(5)]
# A little out of order, so that a later order can bridge two sessions. Some share a key and a value or a time.
ORDERS = [
    {"n": n, "k": KEYS[n % 5], "v": n * 7 % 9 - 3, "t": 1000 + n - (n % 7 == 0) * 6 + n // 20 * 4, "pin": f"pin-{n}"}
    for n in range(60)
]
PAYMENTS = [{"n": 100 + n, "k": KEYS[n % 4], "v": n, "t": 1002 + n * 4, "pin": f"pin-{n}"} for n in range(14)]
RATES = [{"n": 200 + n, "k": KEYS[n % 4], "v": n % 2, "t": 1005 + n * 5, "pin": f"pin-{n}"} for n in range(11)]


@dataclass(frozen=True)
class Shape:
    sink: str
    """`appended` takes inserts, `changes` every change, and `upserts` the latest row of each `k`."""
    query: str
    truth: Callable[[str, int, int], set[int]]
    only_likely: bool = False
    """The true inputs are the likely ancestors, and others were read too."""
    exact: bool = True


def named(k, a, b):
    return {a}


def pair(k, a, b):
    return {a, b} - {None}


def in_window(k, start, end):
    return {order["n"] for order in ORDERS if k in (order["k"], str(order["v"])) and start <= order["t"] < end}


def first_of_key(k, count, b):
    return set([order["n"] for order in ORDERS if order["k"] == k][:count])


def rate_at_the_time(k, a, b):
    earlier = [rate["n"] for rate in RATES if rate["k"] == k and rate["t"] <= ORDERS[a]["t"]]
    return {a, *earlier[-1:]}


def seconds(column):
    return f"UNIX_TIMESTAMP(CAST({column} AS STRING))"


def window(function, *sizes, table="orders", by="k"):
    intervals = ", ".join(f"INTERVAL '{size}' SECOND" for size in sizes)
    partition = f" PARTITION BY {by}" if function == "SESSION" else ""
    return f"TABLE({function}(TABLE {table}{partition}, DESCRIPTOR(ts), {intervals}))"


def aggregated(function, *sizes, having="SUM(n) >= 0", by="k"):
    source, bounds = window(function, *sizes, by=by), f"{seconds('window_start')}, {seconds('window_end')}"
    query = (
        f"SELECT CAST({by} AS STRING), {bounds} FROM {source} GROUP BY {by}, window_start, window_end HAVING {having}"
    )
    return Shape("appended", query, in_window)


def ranked(order, top, columns="n, v", source="orders", by="PARTITION BY k"):
    place = f"ROW_NUMBER() OVER ({by} ORDER BY {order}) AS place"
    return f"SELECT k, {columns} FROM (SELECT *, {place} FROM {source}) WHERE place {'=' if top == 1 else '<='} {top}"


_TUMBLED = f"(SELECT * FROM {window('TUMBLE', 20)})"
_PER_WINDOW = "PARTITION BY window_start, window_end, k"
_TOTALS = "(SELECT k, COUNT(*) AS orders, SUM(v) AS total FROM orders GROUP BY k)"
_NEAR = "payments p ON o.k = p.k AND p.ts BETWEEN o.ts - INTERVAL '6' SECOND AND o.ts + INTERVAL '6' SECOND"
_OLD_TUMBLE = "(ts, INTERVAL '20' SECOND)"

SHAPES = {
    "where": Shape("appended", "SELECT k, n, v FROM orders WHERE v > 0 AND pin <> 'none'", named),
    "unnest": Shape("appended", "SELECT k, n, x FROM orders CROSS JOIN UNNEST(ARRAY[v, n]) AS copies (x)", named),
    "group by": Shape("changes", f"SELECT * FROM {_TOTALS}", first_of_key),
    "join": Shape("appended", "SELECT o.k, o.n, p.n AS payment FROM orders o JOIN payments p ON o.k = p.k", pair, True),
    "left join": Shape(
        "changes", "SELECT o.k, o.n, p.n AS payment FROM orders o LEFT JOIN payments p ON o.k = p.k", pair, exact=False
    ),
    "tumble": aggregated("TUMBLE", 20),
    "tumble, distinct": aggregated("TUMBLE", 30, having="COUNT(DISTINCT pin) > 0"),
    "hop": aggregated("HOP", 10, 30),
    "cumulate": aggregated("CUMULATE", 10, 40),
    "session": aggregated("SESSION", 7),
    "hop by value": aggregated("HOP", 10, 30, by="v"),
    "session by value": aggregated("SESSION", 12, by="v"),
    "group window": Shape(
        "appended",
        f"SELECT k, {seconds('TUMBLE_START' + _OLD_TUMBLE)}, {seconds('TUMBLE_END' + _OLD_TUMBLE)} FROM orders"
        f" GROUP BY k, TUMBLE{_OLD_TUMBLE} HAVING SUM(v) < 1000",
        in_window,
    ),
    "hop alone": Shape("appended", f"SELECT k, n, {seconds('window_end')} FROM {window('HOP', 10, 20)}", named),
    "session alone": Shape("appended", f"SELECT k, n, {seconds('window_end')} FROM {window('SESSION', 7)}", named),
    "window top-n": Shape("appended", ranked("v DESC", 2, "n, place", _TUMBLED, _PER_WINDOW), named),
    "window deduplication": Shape("appended", ranked("ts DESC", 1, "n, v", _TUMBLED, _PER_WINDOW), named),
    "window join": Shape(
        "appended",
        f"SELECT o.k, o.n, p.n AS payment FROM {_TUMBLED} o"
        f" LEFT JOIN (SELECT * FROM {window('TUMBLE', 20, table='payments')}) p"
        " ON o.k = p.k AND o.window_start = p.window_start AND o.window_end = p.window_end",
        pair,
    ),
    "first by arrival": Shape("changes", ranked("arrival ASC", 1), named),
    "last by arrival": Shape("changes", ranked("arrival DESC", 1), named),
    "first by time": Shape("changes", ranked("ts ASC", 1), named),
    "last by time": Shape("changes", ranked("ts DESC", 1), named),
    "top 1": Shape("changes", ranked("v DESC", 1), named),
    "top-n": Shape("changes", ranked("v DESC", 3), named),
    "top-n with places": Shape("changes", ranked("v ASC", 3, "n, place"), named, True),
    "top-n of counts": Shape("changes", ranked("orders DESC", 2, "orders, place", _TOTALS, ""), first_of_key, True),
    "top-n of sums": Shape("changes", ranked("total DESC", 2, "orders, place", _TOTALS, ""), first_of_key, True),
    "temporal join": Shape(
        "appended",
        "SELECT o.k, o.n, r.v FROM orders o LEFT JOIN rates FOR SYSTEM_TIME AS OF o.ts r ON o.k = r.k",
        rate_at_the_time,
    ),
    "interval join": Shape("appended", f"SELECT o.k, o.n, p.n AS payment FROM orders o JOIN {_NEAR}", pair),
    "outer interval join": Shape("appended", f"SELECT o.k, o.n, p.n AS payment FROM orders o LEFT JOIN {_NEAR}", pair),
    "upsert source": Shape("changes", "SELECT k, n, v FROM rates", named),
    "upsert sink": Shape("upserts", f"SELECT * FROM {_TOTALS}", first_of_key),
    "upsert under another key": Shape("upserts", "SELECT 'v' || CAST(v AS STRING), n, v FROM rates", named, True),
}


def tables(servers, inputs, outputs):
    """Topics are named `inputs` or `outputs`, a dot, and the table's name."""

    def table(name, columns, prefix, options):
        options |= {"topic": f"{prefix}.{name}", "properties.bootstrap.servers": servers}
        return f"CREATE TABLE {name} ({columns}) WITH ({', '.join(f'{k!r} = {v!r}' for k, v in options.items())})"

    upsert = {"connector": "upsert-kafka", "key.format": "json", "value.format": "json"}
    reading = {"scan.bounded.mode": "latest-offset", "properties.group.id": inputs}
    plain = {"connector": "kafka", "format": "json", "json.ignore-parse-errors": "true", **reading}
    plain["scan.startup.mode"] = "earliest-offset"
    given = "n BIGINT, k STRING, v BIGINT, t BIGINT, pin STRING, ts AS CAST(TO_TIMESTAMP_LTZ(t, 0) AS TIMESTAMP(3))"
    given += ", WATERMARK FOR ts AS ts - INTERVAL '10' SECOND"
    results = "shape STRING, k STRING, a BIGINT, b BIGINT"
    return [
        table("orders", f"{given}, arrival AS PROCTIME()", inputs, {**plain}),
        table("payments", given, inputs, {**plain}),
        table("rates", f"{given}, PRIMARY KEY (k) NOT ENFORCED", inputs, upsert | reading),
        table("appended", results, outputs, {"connector": "kafka", "format": "json"}),
        table("changes", results, outputs, {"connector": "kafka", "format": "debezium-json"}),
        table("upserts", f"{results}, PRIMARY KEY (shape, k) NOT ENFORCED", outputs, {**upsert}),
    ]


def inserts(names):
    return [f"INSERT INTO {SHAPES[name].sink} SELECT '{name}', * FROM ({SHAPES[name].query})" for name in names]
