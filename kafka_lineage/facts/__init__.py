"""Small keyed records that merge in any order, and twice without harm."""

from kafka_lineage.facts.activity import Action, Activity, ActivityKey, Sighting
from kafka_lineage.facts.factset import Fact, FactKey, FactSet, combine, has_expired
from kafka_lineage.facts.history import History
from kafka_lineage.facts.statement import Json, Reading, ReadingKey, Statement, StatementKey, Version

__all__ = [
    "Action",
    "Activity",
    "ActivityKey",
    "Fact",
    "FactKey",
    "FactSet",
    "History",
    "Json",
    "Reading",
    "ReadingKey",
    "Sighting",
    "Statement",
    "StatementKey",
    "Version",
    "combine",
    "has_expired",
]
