"""The step between the stored facts and those that the graph is made of."""

from kafka_lineage.facts import FactSet
from kafka_lineage.facts.withdrawals import Withdrawals


def shown_facts(stored: FactSet) -> FactSet:
    """Less what was forgotten. The others are the stored facts themselves, so their repeats still reach the graph."""
    withdrawals = Withdrawals(stored)
    if not withdrawals.all:
        return stored
    stored.copied = {fact.key for fact in stored if withdrawals.covers(fact)}
    shown = FactSet()
    shown.validated = stored.validated
    for fact in stored:
        if left := withdrawals.remaining(fact):
            shown.put(left)
    return shown
