"""What is stored of a topic's resource. Connectors and ACLs are stored as Connect's and the cluster's own are."""

import msgspec

from kafka_lineage.facts.typed import Aspect

SAVED = "kubernetes:saved"


class TopicResource(msgspec.Struct, frozen=True):
    """A KafkaTopic. The subject is the topic's name."""

    cluster: str = ""
    """The name of its Kafka resource, if it gives one."""
    partitions: int | None = None


TOPICS = Aspect("kubernetes-topic", TopicResource)
VALUE_TYPES = (TOPICS,)
