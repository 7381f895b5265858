"""Logs, metrics and the example alerts."""

import json
import logging
import re
from pathlib import Path

import pytest
from prometheus_client import Counter, Gauge

from kafka_lineage.kafka import metrics
from kafka_lineage.logs import configure_logs
from kafka_lineage.settings import Settings

DOCS = Path(__file__).parents[3] / "docs"
EXPOSED = {
    each.describe()[0].name + "_total" * isinstance(each, Counter)
    for each in vars(metrics).values()
    if isinstance(each, Counter | Gauge)
}


@pytest.fixture(autouse=True)
def _own_log_handlers(monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    level = logging.root.level
    yield
    logging.root.setLevel(level)
    logging.captureWarnings(False)


def test_the_manual_lists_every_metric_and_the_alerts_use_no_other():
    assert set(re.findall(r"^\| `(lineage_\w+)`", (DOCS / "operations.md").read_text(), re.MULTILINE)) == EXPOSED
    assert set() < set(re.findall(r"\blineage_\w+", (DOCS / "alerts.yml").read_text())) <= EXPOSED


def test_a_json_log_entry_is_one_line_even_with_a_traceback(capsys):
    configure_logs(Settings(log_format="json"), "forwarder")
    logging.getLogger("x").error("two\nlines", exc_info=ValueError("why"))
    [line] = capsys.readouterr().err.splitlines()
    entry = json.loads(line)
    assert (entry["level"], entry["service"], entry["message"]) == ("error", "forwarder", "two\nlines")
    assert "ValueError: why" in entry["exception"]


def test_a_client_library_s_repeats_are_logged_once(capsys):
    configure_logs(Settings(), "forwarder")
    for number, broker in enumerate(["b1", "b1", "b2"]):
        logging.getLogger("librdkafka").error(f"FAIL [x#producer-{number}] {broker}: refused (after {number}ms)")
    assert [line.split()[-4] for line in capsys.readouterr().err.splitlines()] == ["b1:", "b2:"]


def test_a_client_s_text_cannot_forge_a_log_line(capsys):
    configure_logs(Settings(), "forwarder")
    logging.getLogger("x").warning("%s", "a\nerror forged\x1b[2J")
    assert capsys.readouterr().err.endswith(" warning forwarder: a\\nerror forged\\x1b[2J\n")
