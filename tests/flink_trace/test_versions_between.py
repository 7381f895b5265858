"""A short run of both tracers on each Flink between the oldest and the newest, which get all of the tests."""

from pathlib import Path

import pytest

from demo.flink.install import VERSIONS, flink_libraries, flink_python, pyflink_variables
from tests.support.flink import JavaJobs, Trace, read_lines, run_to_end, walks
from tests.support.flink_on_kafka import SqlOnKafka
from tests.support.flink_sql import SHAPES

pytestmark = [pytest.mark.flink, pytest.mark.flink_extra, pytest.mark.parametrize("series", list(VERSIONS)[1:-1])]

PYFLINK_JOBS = Path(__file__).with_name("jobs")


def check_patterns(folder, patterns):
    trace = Trace(read_lines(folder / "traced-trace"))
    found = walks(trace)
    assert len({sink["value"].partition(', "from"')[0] for sink, *_ in found}) == patterns
    assert all(sources >= true and not gaps for _, true, sources, gaps in found)
    assert all(sources == true for _, true, sources, _ in walks(trace, "session process"))
    assert not trace.warnings()


def test_pyflink(series, tmp_path):
    variables = pyflink_variables(series=series)
    variables["PYTHONPATH"] += f":{PYFLINK_JOBS}"
    run_to_end([flink_python(series), PYFLINK_JOBS / "run.py", tmp_path, "traced"], variables)
    check_patterns(tmp_path, 22)


@pytest.mark.broker
def test_the_agent(series, start_broker, tmp_path_factory):
    java_jobs, folder = (
        JavaJobs(flink_libraries(series), tmp_path_factory.mktemp("classes")),
        tmp_path_factory.mktemp("run"),
    )
    java_jobs.run("Run", folder, "traced")
    check_patterns(folder, 25)
    [run] = SqlOnKafka(start_broker(), java_jobs, series, folder).run("traced")
    assert not run.trace.warnings()
    for shape in SHAPES:
        run.check(shape)
