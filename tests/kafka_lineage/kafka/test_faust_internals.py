"""The private parts of Faust and aiokafka that `kafka/faust/` relies on. After an upgrade, a failure names the part."""

import ast
import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

ROOT = Path(__file__).parents[3]
FOLDER = ROOT / "kafka_lineage/kafka/faust"
CONSUMER = "faust.transport.drivers.aiokafka:Consumer"
THREAD = "faust.transport.drivers.aiokafka:AIOKafkaConsumerThread"
RECORDS = "aiokafka.consumer.fetcher:PartitionRecords"
STORE = "faust.stores.rocksdb:Store"
CLIENT = "aiokafka.client:AIOKafkaClient"

# What we call or override, with its parameters.
SIGNATURES = {
    f"{RECORDS}._unpack_records": "self",
    f"{THREAD}._create_worker_consumer": "self transport",
    f"{THREAD}._ensure_consumer": "self",
    f"{THREAD}.call_thread": "self fun args kwargs",
    f"{CONSUMER}._new_consumer_thread": "self",
    f"{CONSUMER}._to_message": "self tp record",
    f"{CONSUMER}.force_commit": "self topics start_new_transaction",
    f"{CONSUMER}.on_partitions_revoked": "self revoked",
    f"{CONSUMER}.track_message": "self message",
    f"{CONSUMER}.ack": "self message",
    f"{CONSUMER}.on_buffer_full": "self tp",
    f"{CONSUMER}.verify_all_partitions_active": "self",
    f"{CONSUMER}.stop_flow": "self",
    f"{CONSUMER}.seek_wait": "self partitions",
    f"{STORE}._db_for_partition": "self partition",
    f"{CLIENT}.force_metadata_update": "self",
    f"{CLIENT}.coordinator_lookup": "self coordinator_type coordinator_key",
    f"{CLIENT}.send": "self node_id request group",
    "aiokafka.consumer.group_coordinator:GroupCoordinator.fetch_committed_offsets": "self partitions",
    "aiokafka.consumer.group_coordinator:GroupCoordinator.request_rejoin": "self",
    "aiokafka.coordinator.protocol:ConsumerProtocolMemberAssignment.decode": "data",
    "aiokafka.protocol.admin:DescribeGroupsRequest": "groups include_authorized_operations",
    "aiokafka.protocol.api:Request.build": "self request_struct_class",
    "aiokafka.protocol.commit:OffsetFetchRequest": "consumer_group partitions",
    "faust:App._create_directories": "self",
    "faust:App._new_transport": "self",
    "faust:Table.apply_changelog_batch": "self batch",
    "faust.transport.drivers.aiokafka:credentials_to_aiokafka_auth": "credentials ssl_context",
    "faust.types:ConsumerMessage": "topic partition offset timestamp timestamp_type headers key value checksum "
    "serialized_key_size serialized_value_size tp time_in time_out time_total generation_id",
}
# What we read or set on an instance.
ATTRIBUTES = {
    RECORDS: "_records _tp next_fetch_offset",
    CONSUMER: "_thread _read_offset _paused_partitions flow_active",
    STORE: "_dbs",
    "aiokafka:AIOKafkaConsumer": "_client _coordinator _fetch_max_wait_ms",
    "faust.tables.recovery:Recovery": "active_tps",
}


@pytest.mark.parametrize(("name", "parameters"), SIGNATURES.items(), ids=list(SIGNATURES))
def test_a_function_keeps_its_parameters(name, parameters):
    assert list(inspect.signature(resolve_name(name)).parameters) == parameters.split()


@pytest.mark.parametrize(("owner", "name"), [(k, name) for k, names in ATTRIBUTES.items() for name in names.split()])
def test_an_attribute_is_still_set(owner, name):
    classes = [each for each in resolve_name(owner).__mro__ if each.__module__.startswith(("faust", "aiokafka"))]
    assert any(re.search(rf"self\.{name}\b(: .+)? = ", inspect.getsource(each)) for each in classes)


def test_the_app_still_counts_generations():
    assert resolve_name("faust:App").consumer_generation_id == 0


def test_the_fetcher_looks_up_the_class_that_we_replace():
    assert "= PartitionRecords(" in inspect.getsource(resolve_name("aiokafka.consumer.fetcher:Fetcher"))


def test_the_store_keeps_its_offset_under_the_same_key():
    assert resolve_name(STORE).offset_key == resolve_name("kafka_lineage.kafka.faust.store:OFFSET_KEY")


def private_names(path):
    """Those used on anything but `self`."""
    return {
        node.attr
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr) and ast.unparse(node.value) != "self"
    }


def test_every_private_name_that_we_use_is_listed_here():
    listed = {name.rpartition(".")[2] for name in SIGNATURES} | set(" ".join(ATTRIBUTES.values()).split())
    assert {name for path in FOLDER.glob("*.py") for name in private_names(path)} <= listed


def test_no_other_folder_imports_an_undocumented_module():
    undocumented = re.compile(r"^\s*(from|import) (faust|aiokafka)\.(?!errors|abc|types)", re.MULTILINE)
    paths = [path for name in ("kafka_lineage", "forwarder", "lineage_api") for path in (ROOT / name).rglob("*.py")]
    assert [path for path in paths if path.parent != FOLDER and undocumented.search(path.read_text())] == []
