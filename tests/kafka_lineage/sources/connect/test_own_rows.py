"""Families that users add in lineage.toml."""

import json
import re
from pathlib import Path

import pytest

import kafka_lineage
from kafka_lineage.errors import BadInput
from kafka_lineage.graph_settings import config_of
from kafka_lineage.polling.collectors import configured_collectors
from kafka_lineage.settings import Settings
from testbed.traffic import flows
from tests.kafka_lineage.sources.connect.test_collector import Connect
from tests.support.rest import Polling, RestServer
from tests.support.saved import Saved

PAGE = (Path(__file__).parents[4] / "docs/configuration.md").read_text()
ROWS = re.search(r"```toml\n(\[\[connectors.*?)```", PAGE, re.S)[1]
LEDGER = {
    "connector.class": "com.acme.LedgerSourceConnector",
    "ledger.host": "https://reader:CANARY@books/?token=CANARY",
    "ledger.books": "cash, stock",
    "ledger.pin": "CANARY",
    "topic.prefix": "l.",
}
WAREHOUSE = {
    "connector.class": "WarehouseSink",
    "topics": "l.cash",
    "table.name.format": "cash",
    "warehouse.host": "u:CANARY@wh",
    "warehouse.database": "dw",
}


def configured(folder, text):
    (folder / "lineage.toml").write_text(text)
    return config_of(Settings.load(config=folder / "lineage.toml"))


def test_the_rows_in_the_docs_draw_both_ends(tmp_path):
    configured(tmp_path, ROWS)
    for name, config in (("in", LEDGER), ("out", WAREHOUSE)):
        (tmp_path / f"{name}.json").write_text(json.dumps(config))
    graph = kafka_lineage.load(tmp_path, config=tmp_path / "lineage.toml").graph()
    assert flows(graph) == {
        *(("cash", "in"), ("stock", "in"), ("in", "l.cash"), ("in", "l.stock")),
        *(("l.cash", "out"), ("out", "dw.public.cash")),
    }
    spaces = {node["namespace"] for node in graph["nodes"] if node["type"] == "dataset"}
    assert spaces == {"ledger://books:7000", "postgres://wh:5432"}


@pytest.mark.parametrize(
    "content",
    [
        LEDGER | {"name": "in"},
        "name=in\n" + "\n".join(f"{key}={value}" for key, value in LEDGER.items()),
        "CREATE SOURCE CONNECTOR `in` WITH (" + ", ".join(f"'{key}'='{value}'" for key, value in LEDGER.items()) + ");",
    ],
)
def test_every_kind_of_file_keeps_a_rows_settings_and_no_secret(tmp_path, content):
    found = Saved(tmp_path, {"file": content}, config=configured(tmp_path, ROWS))
    assert found.affected("dataset:cash") == {"in", "l.cash"}
    assert "CANARY" not in repr(list(found.loaded.facts))


def test_a_poll_keeps_a_rows_settings_and_no_secret(tmp_path):
    worker = Connect([])
    worker.configs["in"] = LEDGER
    with RestServer(worker) as server:
        [collector] = configured_collectors(Settings.load(connect=[server.url]), configured(tmp_path, ROWS))
        with Polling(collector) as polling:
            polling.poll()
            stored = polling.current("connector")["in"]["settings"]
    assert (stored["ledger.books"], stored["ledger.host"]) == ("cash, stock", "https://books")
    assert "CANARY" not in repr(stored)


def test_a_row_overrides_ours_only_when_it_fits(tmp_path):
    row = 'sink = "S3SinkConnector"\nwhen."s3.bucket.name" = "minio-*"\nnamespace = "minio:"\ndataset = "${topic}"'
    sinks = {
        name: {"connector.class": "S3SinkConnector", "topics": "a", "s3.bucket.name": name} for name in ("minio-1", "b")
    }
    found = Saved(tmp_path, sinks, config=configured(tmp_path, f"[[connectors]]\n{row}"))
    assert found.flows() == {("a", "minio-1"), ("minio-1", "a"), ("a", "b"), ("b", "topics/a")}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ('topic = "{t}"', "needs `source` or `sink`"),
        ('source = "A"\ntopik = "x"', "unknown field `topik`"),
        ('source = "A"', "names no end"),
        ('source = "A"\ntopic = "{t"', r"number 1 \(A\).*has a brace"),
        ('source = "A"\ntopic = "${kafka.topic}"', "a setting is written {kafka.topic}"),
        ('source = "A"\ntopic = "{db.password}"', "db.password may hold a secret"),
        ('source = "A"\ntopic = "{t}"\nshown = "acme.accountKey"', "acme.accountKey may hold a secret"),
        ('source = "A"\ntopic = "{t}"\nshown = "*"', "not the name of one setting"),
        ('sink = "A"\ndataset = "{t}"', "needs a `namespace`"),
        ('sink = "A"\nnamespace = "a://{h}"', "needs a `dataset`"),
        ('sink = "A"\ntopic = "{t}"', "is for a source"),
        ('sink = "A"\nlike = "Nothing"', "not a class that we know"),
        ('source = "A"\nlike = "JdbcSink"', "JdbcSink is a sink"),
    ],
)
def test_a_wrong_row_is_refused_with_its_cause(tmp_path, row, message):
    with pytest.raises(BadInput, match=f"lineage.toml.*{message}"):
        configured(tmp_path, f"[[connectors]]\n{row}")
