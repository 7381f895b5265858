"""Faust apps whose events are whole batches, and whose offsets are committed only once the work is durable."""

from kafka_lineage.kafka.faust.app import BatchApp
from kafka_lineage.kafka.faust.batch import Batch, Handler, Record

__all__ = ["Batch", "BatchApp", "Handler", "Record"]
