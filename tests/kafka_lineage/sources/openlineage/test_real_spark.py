"""Real Spark, with the OpenLineage listener, reads the folders that a sink's config names. See CONTRIBUTING.md."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from kafka_lineage.files.loader import load_files
from kafka_lineage.questions.scope import QueryScope
from testbed.openlineage import Asked

SPARK = os.environ.get("LINEAGE_TEST_SPARK")
pytestmark = pytest.mark.skipif(not SPARK, reason="set LINEAGE_TEST_SPARK to the folder that holds Spark")
LATER = 2**42


def test_impact_on_a_topic_reaches_what_spark_made_of_its_files(tmp_path):
    sink = {
        "connector.class": "io.confluent.connect.hdfs.HdfsSinkConnector",
        "topics": "sales,refunds",
        "store.url": f"file://{tmp_path}/lake",
    }
    (tmp_path / "sink.json").write_text(json.dumps({"name": "lake", "config": sink}))
    for topic, day in (("sales", "04"), ("sales", "05"), ("refunds", "05")):
        folder = tmp_path / f"lake/topics/{topic}/year=2026/month=01/day={day}"
        folder.mkdir(parents=True)
        (folder / f"{topic}+0+0000000000.json").write_text('{"shop": "a", "total": 3}\n')
    home = Path(SPARK).resolve()
    [jar], python = home.glob("openlineage-spark*.jar"), home / "venv/bin/python"
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": str(python)}
    job = Path(__file__).with_name("spark_job.py")
    subprocess.run([python, job, jar, tmp_path], cwd=tmp_path, env=environment, check=True, timeout=240)

    loaded = load_files([tmp_path / "sink.json", tmp_path / "events.jsonl"], LATER)
    assert not loaded.skipped

    def marts(topic):
        hits = Asked(loaded.facts).lineage.impact(QueryScope(now=LATER), f"topic:{topic}")["affected"]
        return {Path(hit["node"]["name"]).name: hit["certain"] for hit in hits if "/marts/" in hit["node"]["name"]}

    # The listener names the topic's folder for a partition or a glob, and a single file by its own path.
    assert marts("sales") == {"whole": True, "one_day": True, "by_glob": True, "from_table": True, "one_file": False}
    assert marts("refunds") == {"refunds": True}
