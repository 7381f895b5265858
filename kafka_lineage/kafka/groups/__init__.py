"""Questions for a group's coordinator, which neither library's admin client can be trusted with.

When the coordinator is moving or loading, librdkafka 2.16's may crash the process, or time out for ever after
(confluentinc/librdkafka#4605). aiokafka's passes that error, and a refusal, off as an empty answer. Neither knows
share groups or streams groups.
"""

from kafka_lineage.kafka.groups.listing import GroupEntry, list_groups
from kafka_lineage.kafka.groups.members import GroupDescription, describe_classic, describe_groups, group_rights
from kafka_lineage.kafka.groups.offsets import Offsets, committed_offsets, is_of_deleted_topic, offset_metadata

__all__ = [
    "GroupDescription",
    "GroupEntry",
    "Offsets",
    "committed_offsets",
    "describe_classic",
    "describe_groups",
    "group_rights",
    "is_of_deleted_topic",
    "list_groups",
    "offset_metadata",
]
