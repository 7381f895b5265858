"""From Java client properties to clients that can sign in, and from their failures to remedies.

Importing this loads no Kafka client; `kafka_lineage.kafka.security.preflight` does.
"""

from kafka_lineage.kafka.security.connection import Connection
from kafka_lineage.kafka.security.errors import SetupError

__all__ = ["Connection", "SetupError"]
