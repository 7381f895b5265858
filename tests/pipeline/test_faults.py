import pytest

from testbed.faults import FaultSuite
from testbed.pipeline import Pipeline

pytestmark = pytest.mark.broker


@pytest.mark.long
def test_two_of_each_service_give_the_fault_free_graph(start_broker, tmp_path):
    broker = start_broker(properties={"broker.session.timeout.ms": 4000})  # Once killed, it must wait that out.
    with Pipeline(broker, tmp_path) as pipeline, FaultSuite(pipeline, seed=1) as suite:
        suite.check()
        for role in ("forwarder", "aggregator"):
            pair = [each for each in pipeline.services if each.role == role]
            pipeline.wait(lambda pair=pair: all(each.metric("lineage_records_read_total") for each in pair))
        for fault in ("freeze_aggregator", "kill_forwarder", "poison_fact_topics", "corrupt_rocksdb", "restart_broker"):
            suite.apply(fault)
        suite.check()
