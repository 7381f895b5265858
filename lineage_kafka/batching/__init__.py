"""Faust apps whose events are whole batches, and whose offsets are committed only once the work is durable."""

from lineage_kafka.batching.app import BatchApp
from lineage_kafka.batching.batch import Batch, Handler, Record

__all__ = ["Batch", "BatchApp", "Handler", "Record"]
