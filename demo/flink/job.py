"""The fraud job. Its only sign of tracing is the call of `trace` in `__main__.py`."""

import json
from collections.abc import Iterator
from typing import Any

from pyflink.common import SimpleStringSchema, Time, Types, WatermarkStrategy
from pyflink.common.watermark_strategy import TimestampAssigner
from pyflink.datastream.connectors.kafka import (
    KafkaOffsetResetStrategy,
    KafkaOffsetsInitializer,
    KafkaRecordSerializationSchema,
    KafkaSink,
    KafkaSource,
)
from pyflink.datastream.functions import AggregateFunction, KeyedProcessFunction
from pyflink.datastream.state import ValueStateDescriptor
from pyflink.datastream.window import TumblingEventTimeWindows

from demo.flink import ALERTS_TOPIC, GROUP, PAYMENTS_TOPIC

Record = dict[str, Any]

EUROS_FOR = {"EUR": 1.0, "GBP": 1.17, "USD": 0.92}
LEAST_SUSPECT_EUROS = 1000
TIMES_THE_USUAL = 5


class PaymentTime(TimestampAssigner):
    def extract_timestamp(self, value: Record, record_timestamp: int) -> Any:
        return value["time"]


def in_euros(payment: Record) -> Record:
    euros = round(payment["amount"] * EUROS_FOR[payment["currency"]], 2)
    return {"id": payment["id"], "card": payment["card"], "euros": euros}


class Spend(AggregateFunction):
    def create_accumulator(self) -> Record:
        return {"card": None, "euros": 0, "payments": 0}

    def add(self, value: Record, accumulator: Record) -> Record:
        return self.merge(value | {"payments": 1}, accumulator)

    def merge(self, a: Record, b: Record) -> Record:
        euros = round(a["euros"] + b["euros"], 2)
        return {"card": a["card"] or b["card"], "euros": euros, "payments": a["payments"] + b["payments"]}

    def get_result(self, accumulator: Record) -> Record:
        return accumulator


class CompareWithUsual(KeyedProcessFunction):
    def open(self, runtime_context: Any) -> None:
        self._usual = runtime_context.get_state(ValueStateDescriptor("usual spend", Types.DOUBLE()))

    def process_element(self, value: Record, ctx: Any) -> Iterator[Record]:
        usual = self._usual.value() or value["euros"]
        if value["euros"] > max(LEAST_SUSPECT_EUROS, TIMES_THE_USUAL * usual):
            yield {"alert": "unusual spend", **value, "usual": usual}
        else:
            self._usual.update(round(0.7 * usual + 0.3 * value["euros"], 2))


def build(env: Any, client: dict[str, str]) -> None:
    """`client` holds Kafka's Java client properties."""
    # Flink does not say which topic a sink writes. These tell kafka-lineage, where no audit log does.
    declared = {"lineage.reads": PAYMENTS_TOPIC, "lineage.writes": ALERTS_TOPIC, "group.id": GROUP}
    env.get_config().set_global_job_parameters(declared)
    source = KafkaSource.builder().set_topics(PAYMENTS_TOPIC).set_group_id(GROUP).set_properties(client)
    source.set_starting_offsets(KafkaOffsetsInitializer.committed_offsets(KafkaOffsetResetStrategy.EARLIEST))
    source.set_value_only_deserializer(SimpleStringSchema())
    alerts = KafkaRecordSerializationSchema.builder().set_topic(ALERTS_TOPIC)
    sink = KafkaSink.builder().set_record_serializer(
        alerts.set_value_serialization_schema(SimpleStringSchema()).build()
    )
    for name, value in client.items():
        sink.set_property(name, value)
    in_order = WatermarkStrategy.for_monotonous_timestamps().with_timestamp_assigner(PaymentTime())

    payments = env.from_source(source.build(), WatermarkStrategy.no_watermarks(), PAYMENTS_TOPIC).uid("payments")
    payments = payments.map(json.loads).name("parse").assign_timestamps_and_watermarks(in_order)
    approved = payments.filter(lambda payment: payment["status"] == "approved").name("approved only")
    by_card = approved.map(in_euros).name("to euros").key_by(lambda payment: payment["card"], Types.STRING())
    minutes = by_card.window(TumblingEventTimeWindows.of(Time.minutes(1))).aggregate(Spend())
    minutes = minutes.name("spend per minute").uid("spend").key_by(lambda spend: spend["card"], Types.STRING())
    unusual = minutes.process(CompareWithUsual()).name("compare with usual").uid("usual")
    unusual.map(json.dumps, Types.STRING()).name("format").sink_to(sink.build()).name(ALERTS_TOPIC).uid("alerts")
