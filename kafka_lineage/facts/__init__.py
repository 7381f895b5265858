"""Small keyed records that merge in any order, and twice without harm."""

from kafka_lineage.facts.activity import Action, Activity, ActivityDelta, ActivityKey
from kafka_lineage.facts.factset import Fact, FactKey, FactSet, combine, has_expired
from kafka_lineage.facts.history import History
from kafka_lineage.facts.statement import Gauge, GaugeKey, Json, Statement, StatementKey, Version

__all__ = [
    "Action",
    "Activity",
    "ActivityDelta",
    "ActivityKey",
    "Fact",
    "FactKey",
    "FactSet",
    "Gauge",
    "GaugeKey",
    "History",
    "Json",
    "Statement",
    "StatementKey",
    "Version",
    "combine",
    "has_expired",
]
