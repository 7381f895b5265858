import shlex

import pytest

from kafka_lineage.times import DAY, HOUR, MINUTE
from tests.support.log import Log, scope

END = 40 * DAY + 12 * HOUR


@pytest.fixture
def log():
    log = Log()
    log.watched(0, END)
    return log


def test_a_job_is_stale_only_once_it_misses_a_run(log):
    log.client("nightly").reads("t", range(2 * HOUR, END, DAY))
    log.client("hourly").reads("t", range(30 * MINUTE, END, HOUR))
    log.client("weekdays").reads("t", [day * DAY for day in range(40) if day % 7 not in (4, 5)])
    log.client("broken").reads("t", range(2 * HOUR, END - 3 * DAY, DAY))
    log.client("gone").writes("t", range(0, HOUR, MINUTE))
    ask = log.ask()
    assert [(row["name"], row["role"]) for row in ask.rows("stale")] == [("gone", "writer"), ("broken", "reader")]
    assert [ask.lineage.details(scope(), name)["schedule"] for name in ("nightly", "hourly")] == [
        "every 24 h",
        "every 1 h",
    ]
    assert [(c["name"], c["what"]) for c in ask.lineage.diff(scope(), "6d")["changed"]] == [("broken", "stopped")]


def test_unread_finds_both_kinds(log):
    log.client("a").writes("unread").writes("fine")
    log.client("b").reads("unwritten").reads("fine")
    found = [(row["name"], row["finding"], row["by"]) for row in log.ask().rows("unread")]
    assert found == [("unread", "written, never read", ["a"]), ("unwritten", "read, never written", ["b"])]


def test_denied_says_who_what_and_since_when(log):
    log.client("intern").writes("payroll", [HOUR, DAY], granted=False).does(
        "JoinGroup", "Read", "Group", "hr", granted=False
    )
    rows = [
        (r["principal"], r["operation"], r["resource"], r["first_seen"], r["attempts"])
        for r in log.ask().rows("denied")
    ]
    assert rows == [
        ("User:intern", "Write", "payroll", "2026-01-05T01:00:00Z", 2),
        ("User:intern", "Read", "hr", "2026-01-05T00:00:00Z", 1),
    ]


def test_diff_gives_what_came_went_stopped_and_resumed_and_by_whom(log):
    start = END - 6 * HOUR
    log.polled(0, END)
    log.client("steady").reads("a", [*range(start - HOUR, start + HOUR, MINUTE), *range(start + 3 * HOUR, END, MINUTE)])
    log.client("steady").writes("b", range(start - HOUR, END, MINUTE))
    log.client("new").reads("b", END)
    log.client("ops").creates("old").deletes("old", start + MINUTE).does(
        "CreateAcls", "Alter", "Cluster", "c", start + 4 * HOUR
    )
    log.allows("new", "READ", "TOPIC", "b", at=start + 4 * HOUR + 9000)
    diff = log.ask().lineage.diff(scope(), "6h")
    assert [[node["name"] for node in diff[side]["nodes"]] for side in ("added", "removed")] == [["new"], ["old"]]
    changes = [(change["name"], change["what"], change["by"]) for change in diff["changed"]]
    assert changes == [("a → steady", "stopped", None), ("a → steady", "resumed", None), ("b", "acl", "User:ops")]


def grants(log, finding, **options):
    return {
        row["resource"]: row for row in log.ask().rows("grants", **{"now": END} | options) if row["finding"] == finding
    }


def test_grants_proposes_a_removal_only_under_full_coverage(log):
    log.polled(0, END)
    log.client("a", "consumer-g-1").joins("g", END).reads("used", END)
    for kind, name in [("TOPIC", "used"), ("TOPIC", "idle"), ("GROUP", "g")]:
        log.allows("a", "READ", kind, name)
    log.allows("a", "WRITE", "TOPIC", "fresh", at=END - DAY)
    unused = grants(log, "unused")
    assert unused.keys() == {"idle", "fresh"}
    assert unused["idle"]["command"].endswith("--remove --allow-principal User:a --operation Read --topic idle")
    assert "lets everyone in" in unused["idle"]["note"]
    assert unused["fresh"]["command"] is None
    assert grants(log, "unused", now=END + DAY)["idle"]["command"] is None


def test_grants_does_not_remove_an_acl_whose_account_the_log_names_otherwise(log):
    log.polled(0, END)
    log.client("sa-abc123", "billing").writes("invoices", END)
    log.allows("123456", "WRITE", "TOPIC", "invoices")
    log.allows("sa-idle", "WRITE", "TOPIC", "idle")
    unused = grants(log, "unused")
    assert unused["invoices"]["command"] is None
    assert "by number" in unused["invoices"]["note"]
    assert "--remove" in unused["idle"]["command"]


def test_the_least_acls_are_safely_quoted_and_warn_of_a_first_acl(log):
    log.allows("a", "READ", "TOPIC", "other")
    log.client("CN=a b; rm $HOME", "x").joins("app-0b96eef5-29bc-489f-9955-d4e29b7cbddd", END).writes("t", END)
    needed = grants(log, "needed")
    assert shlex.split(needed["t"]["command"])[3:] == [
        "--add",
        "--allow-principal",
        "User:CN=a b; rm $HOME",
        "--operation",
        "Write",
        "--topic",
        "t",
    ]
    assert "first ACL" in needed["t"]["note"]
    assert needed["app-"]["command"].endswith("--group app- --resource-pattern-type prefixed")
