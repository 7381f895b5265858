"""The collector on a real Flink's REST API."""

import contextlib

import pytest

from demo.local.process import Process, free_port, wait_until_ready
from kafka_lineage.sources.collector import PollFailed
from kafka_lineage.sources.flink.collector import FlinkCollector
from kafka_lineage.sources.flink.statements import JOBS, PLANS
from kafka_lineage.traces.operators import operator_graph
from tests.support.rest import Polling

pytestmark = [pytest.mark.flink, pytest.mark.flink_extra]


def test_a_finished_job_keeps_no_count_from_while_it_ran(java_jobs, tmp_path):
    port, go = free_port(), tmp_path / "go"

    def taken_in():
        operators = (operator for gauge in PLANS.all(polling.facts) for operator in operator_graph(gauge.value)[0])
        return {operator["name"]: operator["records_in"] for operator in operators}

    def poll_until(condition):
        def holds():
            with contextlib.suppress(PollFailed):
                polling.poll()
            return condition()

        wait_until_ready(flink.name, holds, lambda: flink.running, flink.output, timeout=90)

    flink = Process("Flink", java_jobs.command("Halfway", port, go, agent=None), tmp_path / "flink.log")
    try:
        with Polling(FlinkCollector(f"http://127.0.0.1:{port}", "c1", 1)) as polling:
            poll_until(lambda: [taken_in().get(name) for name in ("even", "copy", "sum")] == [501, 250, 250])
            go.touch()
            poll_until(lambda: [job.value.state for job in JOBS.all(polling.facts)] == ["FINISHED"])
            counts = taken_in()
    finally:
        flink.stop(grace=0)
    assert counts["sum"] == 500
    # Flink's final totals are of whole chains. An operator's own count is final only if it was fetched at the very end.
    assert (counts["even"], counts["copy"]) in {(None, None), (1000, 500)}
