"""Decides whether a principal belongs to one application. In doubt it does not, as a wrong join invents paths."""

import re
from itertools import pairwise, starmap
from operator import eq

from kafka_lineage.facts import Action
from kafka_lineage.identity.addresses import all_addresses, are_apart
from kafka_lineage.identity.application import Application, EvidenceRank
from kafka_lineage.identity.clients import (
    ClientKind,
    is_stock_name,
    ksql_query_in,
    names_a_channel,
    runtime_of,
    without_counters,
)
from kafka_lineage.identity.principals import named_after, words


def sole_use(account: str, applications: list[Application]) -> str | None:
    """Why `applications`, each of which reads or writes, must be one application; or None."""
    named = [
        application
        for application in applications
        if not (application.is_unattributed or _is_stock_producer(application) or _is_channel(application))
    ]
    reason = _why_one(account, named)
    return reason if reason and not _is_ruled_out(account, applications, named) else None


def _why_one(account: str, named: list[Application]) -> str | None:
    may_be_several = any(application.may_be_several and not application.rule for application in named)
    if len(named) <= 1 and not may_be_several:
        return f"No other application has been seen to use {account}."
    if _named_after_account(account, named) or (not may_be_several and _one_name(named)):
        return f"Every client of {account} carries one application's name."
    if not may_be_several and _one_process(named):
        return f"The consumers of {account} are numbered as those of one Java process are."
    return None


def _is_ruled_out(account: str, applications: list[Application], named: list[Application]) -> bool:
    if any(_is_hosted(account, application) for application in named):
        return True
    if len({application.rule.name for application in named if application.rule}) > 1:
        return True
    is_framework = any(application.kinds & {ClientKind.STREAMS, ClientKind.FLINK} for application in named)
    if is_framework and sum(application.reads for application in named) > 1:
        return True
    return not _bears_name(account, named) and (
        _mixes_runtimes(applications)
        or _has_two_wholes(applications)
        or (len(named) < len(applications) and _are_separate_programs(account, applications))
    )


def _is_stock_producer(application: Application) -> bool:
    """`producer-tx-*` is Java's default id for a transactional id that names nobody."""
    return not (application.rule or application.reads) and all(
        normalised_id.startswith("producer-") and is_stock_name(normalised_id) and normalised_id[-1] in "*#"
        for normalised_id in application.normalised_ids
    )


def _is_channel(application: Application) -> bool:
    names = application.normalised_ids
    return bool(names) and not (application.rule or application.groups) and all(map(names_a_channel, names))


def _are_separate_programs(account: str, applications: list[Application]) -> bool:
    """Whether a path through them would lead from one library, or one host, to another."""
    if not (any(each.reads for each in applications) and any(each.writes for each in applications)):
        return False
    runtimes = {runtime_of(normalised_id) for each in applications for normalised_id in each.normalised_ids}
    if len(runtimes - {None}) > 1:
        return True
    # A Flink job's sources and sinks run on different hosts, as may the parts of `fraud-check` under `User:fraud`.
    core = named_after(account)[0]
    spread = any(
        ClientKind.FLINK in each.kinds or any(name[: len(core)] == core for name in _names(each))
        for each in applications
    )
    return not spread and are_apart(all_addresses(each.activities) for each in applications)


def _is_hosted(account: str, application: Application) -> bool:
    """A connector or query runs under its server's principal, as do the server's other clients."""
    if application.kinds & {ClientKind.CONNECTOR, ClientKind.MIRROR}:
        return True
    own = named_after(account)[0]
    return application.rule is None and any(
        ksql_query_in(group) or (group.startswith("connect-") and own not in (words(group), words(group)[1:]))
        for group in application.groups
    )


def _mixes_runtimes(applications: list[Application]) -> bool:
    """An application hardly reads, or writes, with two libraries."""
    for action in (Action.READ, Action.WRITE):
        normalised_ids = {
            f.key.normalised_id
            for application in applications
            for f in application.activities
            if f.key.action is action and f.key.granted
        }
        if len({runtime_of(normalised_id) for normalised_id in normalised_ids} - {None}) > 1:
            return True
    return False


def _has_two_wholes(applications: list[Application]) -> bool:
    """One that both reads and writes under its name has no use for a second reader and writer with none."""
    unattributed = [application for application in applications if application.is_unattributed]
    whole = any(
        application.reads and application.writes for application in applications if not application.is_unattributed
    )
    return (
        whole
        and any(application.reads for application in unattributed)
        and any(application.writes for application in unattributed)
    )


def _bears_name(account: str, named: list[Application]) -> bool:
    """Whether the principal's own name says that it is one application's."""
    core, marked = named_after(account)
    return marked or any(core in _names(application) for application in named)


def _names(application: Application) -> set[tuple[str, ...]]:
    return {
        words(without_counters(identity_key.name))
        for identity_key in application.identity_keys
        if identity_key.rank < EvidenceRank.PRINCIPAL
    }


def _named_after_account(account: str, named: list[Application]) -> bool:
    """`billing` and `billing-retry` under `User:billing`; but `shop-mail` and `shop-pay` may well share `User:shop`."""
    core, marked = named_after(account)
    if not core or not all(any(name[: len(core)] == core for name in _names(application)) for application in named):
        return False
    exact = [
        application
        for application in named
        if any(words(identity_key.name) == core for identity_key in application.identity_keys)
    ]
    told_by_number = sum(core in _names(application) for application in named) > 1
    return bool(exact or marked) and not told_by_number


def _one_name(named: list[Application]) -> bool:
    """One reader, and writers that extend its name or differ from it in a counter, as Spring's clients do."""
    readers = [application for application in named if application.reads]
    if len(readers) > 1 and not _are_threads(readers):
        return False
    first = _names((readers or named)[0])
    return all(
        any(
            name[: len(own)] == own or own[: len(name)] == name
            for name in _names(application)
            for own in first
            if own and name
        )
        for application in named
    )


def _are_threads(readers: list[Application]) -> bool:
    """Spring counts consumers from 0 and producers from 1, so one id can be both a consumer's and the producer's."""
    habits = ((_names(application), application.topics(Action.READ), application.groups) for application in readers)
    return all(starmap(eq, pairwise(habits))) and sum(application.writes for application in readers) <= 1


def _one_process(named: list[Application]) -> bool:
    """Java numbers a process's consumers from 1, whatever their groups. So separate processes each have a number 1."""
    numbers: list[int] = []
    addresses = []
    for application in named:
        instances = {i for fact in application.activities if fact.key.action is Action.READ for i in fact.instances}
        own = [re.fullmatch(r"consumer-.+-(\d{1,6})", client_id) for client_id, _ in instances]
        if ClientKind.JAVA_CONSUMER not in application.kinds or not own or not all(own):
            return False
        numbers += {int(found[1]) for found in own if found}
        addresses.append({address for _, address in instances})
        if addresses[-1] != addresses[0]:
            return False
    return sorted(numbers) == list(range(1, len(numbers) + 1))
