"""Small keyed records that merge in any order, and twice without harm."""

from lineage_core.facts.activity import Action, Activity, ActivityKey, Sighting
from lineage_core.facts.factset import Fact, FactKey, FactSet, combine, has_expired
from lineage_core.facts.history import History
from lineage_core.facts.statement import Json, Reading, ReadingKey, Statement, StatementKey, Version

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
