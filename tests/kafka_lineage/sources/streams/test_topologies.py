"""`described.txt` is what `Topology.describe()` printed on Kafka Streams 4.3."""

import json
from pathlib import Path

import pytest

from kafka_lineage.errors import BadInput
from testbed.traffic import read, write
from tests.support.saved import Saved

TEXT = Path(__file__).with_name("described.txt").read_text()
FLOWS = {
    *((topic, "pricing") for topic in ("trips", "trips.late", "zones", "drivers", "cars", "inbox", "audit")),
    *(("pricing", topic) for topic in ("fares", "totals", "crews", "readings")),
}
FORMS = {
    "printed": TEXT,
    "CRLF": TEXT.replace("\n", "\r\n"),
    "in a log": f"08:00:00 INFO Started\n08:00:01 INFO Topology is {TEXT}\n08:00:02 INFO Source: the database\n",
    "from docker compose": "".join(f"pricing-1  | {line}\n" for line in TEXT.splitlines()),
    "as a string": json.dumps(TEXT).replace("\\\\", "\\"),
    "without indents": "\n".join(line.strip() for line in TEXT.splitlines()),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_topology_gives_its_ends_and_no_repartition_topic(tmp_path, form):
    found = Saved(tmp_path, {"pricing-topology.txt": FORMS[form]})
    assert (found.flows("internal"), found.loaded.warnings) == (FLOWS, [])
    assert "chooses its topics in code" in found.notes("pricing")


def test_an_input_reaches_only_the_outputs_that_it_is_wired_to(tmp_path):
    found = Saved(tmp_path, {"pricing.txt": TEXT}, [write("probe", "sensor.a-1"), write("probe", "sensor.c-1")])
    reached = {
        topic: found.affected(topic) - {"pricing"} for topic in ("trips", "cars", "audit", "sensor.a-1", "zones")
    }
    assert reached == {
        "trips": {"fares", "totals"},
        "cars": {"crews"},
        "audit": set(),
        "sensor.a-1": {"readings"},
        "zones": {"fares", "totals", "crews", "readings"},
    }
    assert found.affected("sensor.c-1") == set()


def test_it_takes_the_traffic_of_the_application_that_its_file_is_named_after(tmp_path):
    client = "pricing-5f0c1c5e-7d0a-4b53-9a55-0d6c2c1b7e11-StreamThread-1-consumer"
    found = Saved(tmp_path, {"pricing.txt": TEXT}, [read("svc", "trips", client=client)])
    assert [node["name"] for node in found.graph()["nodes"] if node["type"] != "topic"] == ["pricing"]


@pytest.mark.parametrize("end", ["    Sink: KSTREAM-SINK-0000000011", "res)"])
def test_a_topology_that_is_cut_off_is_refused(tmp_path, end):
    with pytest.raises(BadInput, match="cut off"):
        Saved(tmp_path, {"pricing.txt": TEXT.partition(end)[0]})
