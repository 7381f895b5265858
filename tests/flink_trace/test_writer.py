import json

from flink_trace.settings import Settings
from flink_trace.worker.writer import Writer
from tests.support.flink import read_lines

HEADER = b'{"kind":"job"}\n'


def line(number):
    return json.dumps({"kind": "record", "n": number}) + "\n"


def test_what_the_buffer_cannot_hold_is_counted(tmp_path):
    writer = Writer(Settings(to=str(tmp_path), max_buffer_bytes=100), "run", HEADER)
    for number in range(1000):
        writer.send(line(number))
    writer.stop()
    lines = read_lines(tmp_path)
    lost = [line for line in lines if line["kind"] == "lost"]
    assert {line["reason"] for line in lost} == {"overflow"}
    assert sum(line["count"] for line in lost) + sum(line["kind"] == "record" for line in lines) == 1000


def test_losses_are_reported_once_the_folder_can_be_written(tmp_path):
    (tmp_path / "run").write_text("a file in the folder's place")
    writer = Writer(Settings(to=str(tmp_path)), "run", HEADER)
    writer.send(line(1))
    writer.drain()
    (tmp_path / "run").unlink()
    writer.send(line(2))
    writer.stop()
    found = {(line["kind"], line.get("n"), line.get("count"), line.get("reason")) for line in read_lines(tmp_path)}
    assert found == {("job", None, None, None), ("record", 2, None, None), ("lost", None, 1, "error")}


def test_the_oldest_files_go_and_each_one_left_describes_the_job(tmp_path):
    writer = Writer(Settings(to=str(tmp_path), max_folder_bytes=400), "run", HEADER)
    for number in range(100):
        writer.send(line(number))
        writer.drain()
    writer.stop()
    files = list(tmp_path.glob("run/*.jsonl"))
    assert sum(file.stat().st_size for file in files) <= 400
    assert all(file.read_bytes().startswith(HEADER) for file in files)
    assert read_lines(tmp_path)[-1]["n"] == 99
