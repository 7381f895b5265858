"""Decides whether a principal belongs to one application. In doubt it does not, as a wrong join invents paths."""

import re

from kafka_lineage.facts import Action
from kafka_lineage.identity.application import Party, Strength
from kafka_lineage.identity.clients import Kind, is_stock_name, ksql_query_in, runtime_of, without_counters
from kafka_lineage.identity.principals import named_after, words


def sole_use(account: str, parties: list[Party]) -> str | None:
    """Why `parties`, each of which reads or writes, must be one application; or None."""
    named = [party for party in parties if not (party.is_crowd or _is_stock_producer(party))]
    if any(_is_hosted(account, party) for party in named):
        return None
    if len({party.rule.name for party in named if party.rule}) > 1:
        return None
    if (_mixes_runtimes(parties) or _has_two_wholes(parties)) and not _bears_name(account, named):
        return None
    if len(named) <= 1:
        return f"No other application has been seen to use {account}."
    if any(party.kinds & {Kind.STREAMS, Kind.FLINK} for party in named) and sum(p.reads for p in named) > 1:
        return None
    if _named_after_account(account, named) or _one_name(named):
        return f"Every client of {account} carries one application's name."
    if _one_process(named):
        return f"The consumers of {account} are numbered as those of one Java process are."
    return None


def _is_stock_producer(party: Party) -> bool:
    """`producer-tx-*` is Java's default id for a transactional id that names nobody."""
    stock = all(stem.startswith("producer-") and is_stock_name(stem) and stem[-1] in "*#" for stem in party.stems)
    return stock and party.rule is None and not party.reads


def _is_hosted(account: str, party: Party) -> bool:
    """A connector or query runs under its server's principal, as do the server's other clients."""
    if party.kinds & {Kind.CONNECTOR, Kind.MIRROR}:
        return True
    own = named_after(account)[0]
    return party.rule is None and any(
        ksql_query_in(group) or (group.startswith("connect-") and own not in (words(group), words(group)[1:]))
        for group in party.groups
    )


def _mixes_runtimes(parties: list[Party]) -> bool:
    """An application may read with one library and write with another, but hardly does either with two."""
    for action in (Action.READ, Action.WRITE):
        stems = {f.key.stem for party in parties for f in party.activities if f.key.action is action and f.key.granted}
        if len({runtime_of(stem) for stem in stems} - {None}) > 1:
            return True
    return False


def _has_two_wholes(parties: list[Party]) -> bool:
    """One that both reads and writes under its name has no use for a second reader and writer with none."""
    crowds = [party for party in parties if party.is_crowd]
    whole = any(party.reads and party.writes for party in parties if not party.is_crowd)
    return whole and any(party.reads for party in crowds) and any(party.writes for party in crowds)


def _bears_name(account: str, named: list[Party]) -> bool:
    """Whether the principal's own name says that it is one application's."""
    core, marked = named_after(account)
    return marked or any(core in _names(party) for party in named)


def _names(party: Party) -> set[tuple[str, ...]]:
    return {words(without_counters(handle.name)) for handle in party.handles if handle.strength < Strength.PRINCIPAL}


def _named_after_account(account: str, named: list[Party]) -> bool:
    """`billing` and `billing-retry` under `User:billing`; but `shop-mail` and `shop-pay` may well share `User:shop`."""
    core, marked = named_after(account)
    if not core or not all(any(name[: len(core)] == core for name in _names(party)) for party in named):
        return False
    exact = [party for party in named if any(words(handle.name) == core for handle in party.handles)]
    told_by_number = sum(core in _names(party) for party in named) > 1
    return bool(exact or marked) and not told_by_number


def _one_name(named: list[Party]) -> bool:
    """One reader, and writers that extend its name or differ from it in a counter, as Spring's clients do."""
    readers = [party for party in named if party.reads]
    if len(readers) > 1 and not _are_threads(readers):
        return False
    first = _names((readers or named)[0])
    return all(
        any(
            name[: len(own)] == own or own[: len(name)] == name
            for name in _names(party)
            for own in first
            if own and name
        )
        for party in named
    )


def _are_threads(readers: list[Party]) -> bool:
    """Spring counts consumers from 0 and producers from 1, so one id can be both a consumer's and the producer's."""
    habits = {(frozenset(_names(party)), party.topics(Action.READ), frozenset(party.groups)) for party in readers}
    return len(habits) == 1 and sum(party.writes for party in readers) <= 1


def _one_process(named: list[Party]) -> bool:
    """Java numbers a process's consumers from 1, whatever their groups. So separate processes each have a number 1."""
    numbers: list[int] = []
    addresses = []
    for party in named:
        instances = {i for fact in party.activities if fact.key.action is Action.READ for i in fact.instances}
        own = [re.fullmatch(r"consumer-.+-(\d{1,6})", client_id) for client_id, _ in instances]
        if Kind.JAVA_CONSUMER not in party.kinds or not own or not all(own):
            return False
        numbers += {int(found[1]) for found in own if found}
        addresses.append({address for _, address in instances})
    return sorted(numbers) == list(range(1, len(numbers) + 1)) and all(a == addresses[0] for a in addresses)
