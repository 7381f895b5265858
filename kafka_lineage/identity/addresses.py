"""Addresses join nobody, as strangers share hosts and proxies. But clients that never share one are not one process."""

from collections.abc import Iterable

from kafka_lineage.facts import Activity
from kafka_lineage.facts.activity import INSTANCES_KEPT


def newest_addresses(facts: Iterable[Activity]) -> set[str]:
    return {address for fact in facts for _, address in fact.instances if address}


def all_addresses(facts: list[Activity]) -> set[str]:
    """Empty where the log gives none, or some may not have been kept."""
    return set() if any(len(fact.instances) >= INSTANCES_KEPT for fact in facts) else newest_addresses(facts)


def are_apart(addresses: Iterable[set[str]]) -> bool:
    """Whether no address is common to all those whose addresses are known."""
    known = [each for each in addresses if each]
    return len(known) > 1 and not set.intersection(*known)
