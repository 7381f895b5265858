"""Joins the clients of one cluster into applications, on evidence, strongest first."""

from collections.abc import Iterator

from msgspec.structs import replace

from kafka_lineage.config import ApplicationRule, Config, matches
from kafka_lineage.facts import Action
from kafka_lineage.identity.application import Application, EvidenceRank, IdentityKey, join_by_place, join_on
from kafka_lineage.identity.clients import (
    ClientKind,
    numbered_instance,
    recognise,
    without_counters,
    without_inner_counters,
)
from kafka_lineage.identity.non_members import apart
from kafka_lineage.identity.principals import is_anonymous, short_name
from kafka_lineage.identity.sharing import sole_use
from kafka_lineage.prefix_index import PrefixIndex, starts_of

_REMEDY = "Give each application its own principal or client.id, or name it in lineage.toml."
_CHOSEN = {ClientKind.CHOSEN}
_ASIDE = {ClientKind.CONSOLE, ClientKind.INFRASTRUCTURE}
SELF_CONTAINED = {ClientKind.CONNECTOR, ClientKind.MIRROR, ClientKind.STREAMS}
_WHY = {
    EvidenceRank.RULE: "The rule {name!r} in lineage.toml names these clients.",
    EvidenceRank.CONNECTOR: "Connect names these clients after the connector {name}.",
    EvidenceRank.MIRROR: "MirrorMaker 2 names these clients after {name}.",
    EvidenceRank.QUERY: "The ksqlDB naming convention gives these clients the query {name}.",
    EvidenceRank.GROUP: "These clients use, or commit the offsets of, the group {name}.",
    EvidenceRank.CLIENT: "These clients of {account} go by the name {name}.",
    EvidenceRank.PRINCIPAL: "It is known only by its principal, {account}.",
    EvidenceRank.UNATTRIBUTED: (
        "These clients of {account} have a default client id, so they may be several applications."
    ),
}


def rules_for(cluster_names: tuple[str, ...], config: Config) -> PrefixIndex[ApplicationRule]:
    return PrefixIndex((rule, _starts(rule)) for rule in config.applications if matches(rule.cluster, *cluster_names))


def join_in_account(
    account: str, candidates: list[Application], rules: PrefixIndex[ApplicationRule], config: Config
) -> list[Application]:
    """The first half of the joining, which sees one principal alone."""
    candidates = join_on(with_rules(candidates, account, rules), _identity_keys, _explain)
    is_alone = len(candidates) == 1 and not candidates[0].is_unattributed
    return [_own(account, candidates[0])] if is_alone else _join_within(account, candidates, config)


def join_across_accounts(parts: list[Application]) -> dict[int, Application]:
    """The second half, for those that identity keys link. Each is new, and comes with the place of its first part."""
    joined = join_by_place(parts, _identity_keys, _explain) if len(parts) > 1 else {0: parts[0]}
    return {place: _finished(application) for place, application in joined.items()}


def _finished(application: Application) -> Application:
    kinds = application.kinds
    if ClientKind.STREAMS in kinds and _has_only_plain_clients(application):
        kinds = kinds - {ClientKind.STREAMS}
    return replace(application, kinds=kinds, why={*application.why, _explain(min(application.identity_keys))})


def _has_only_plain_clients(application: Application) -> bool:
    """Streams always names its threads, which outweighs the type that a listing gives their group."""
    kinds = {recognise(normalised_id).kind for normalised_id in application.normalised_ids}
    return bool(kinds) and ClientKind.STREAMS not in kinds


def _explain(identity_key: IdentityKey) -> str:
    return _WHY[identity_key.rank].format(name=identity_key.name, account=identity_key.account)


def _identity_keys(application: Application) -> list[IdentityKey]:
    return sorted(application.identity_keys)


def _starts(rule: ApplicationRule) -> list[str]:
    """All its conditions must hold, so the most telling is enough to find it by."""
    conditions = map(starts_of, filter(None, (rule.client_id, rule.group, rule.principal)))
    return max(conditions, key=lambda starts: min(map(len, starts)))


def with_rules(candidates: list[Application], account: str, rules: PrefixIndex[ApplicationRule]) -> list[Application]:
    return [_with_rule(candidate, account, rules) for candidate in candidates] if rules else candidates


def _with_rule(candidate: Application, account: str, rules: PrefixIndex[ApplicationRule]) -> Application:
    principals = {account, short_name(account), *candidate.principals}
    client_ids = candidate.client_ids | candidate.normalised_ids
    for rule in rules.candidates(*principals, *client_ids, *candidate.groups):
        asked = ((rule.principal, principals), (rule.client_id, client_ids), (rule.group, candidate.groups))
        if all(not patterns or matches(patterns, *names) for patterns, names in asked):
            named = apart(candidate, account) if rule.tool and not rule.group else candidate
            keys = {*named.identity_keys, IdentityKey(EvidenceRank.RULE, rule.name)}
            return replace(named, rule=rule, identity_keys=keys)
    return candidate


def _own(account: str, application: Application) -> Application:
    """So that a link made when it was known only by its principal still leads to it."""
    if is_anonymous(account) or (_stands_aside(application) and not application.rule):
        return application
    return replace(application, identity_keys={*application.identity_keys, _principal_key(account)})


def _principal_key(account: str) -> IdentityKey:
    return IdentityKey(EvidenceRank.PRINCIPAL, short_name(account), account)


def _stands_aside(application: Application) -> bool:
    return application.rule.tool if application.rule else application.kinds <= _ASIDE


def _join_within(account: str, applications: list[Application], config: Config) -> list[Application]:
    applications = join_on(applications, _sides, lambda name: f"These clients are the input and output of {name}.")
    applications = join_on(
        applications, _as_instance, lambda key: f"The numbered clients {key[0]} do the same, as instances do."
    )
    aside: list[Application] = []
    working: list[Application] = []
    idle: list[Application] = []
    for each in applications:
        (aside if _stands_aside(each) else working if each.reads or each.writes else idle).append(each)
    declared_shared = is_anonymous(account) or matches(config.shared_principals, account, short_name(account))
    hosts_connect = (
        any(ClientKind.INFRASTRUCTURE in application.kinds and application.groups for application in aside)
        and len(working) > 1
    )
    reason = None if declared_shared or hosts_connect else sole_use(account, working)
    if reason and (working or idle):
        # One that is only refused, or only describes, may be a stranger if it has a name of its own.
        strangers = (
            [application for application in idle if not application.is_unattributed] if working or len(idle) > 1 else []
        )
        whole = working + [application for application in idle if application.is_unattributed or not strangers]
        if whole:
            first, *others = join_on(whole, lambda _: [account], lambda _: reason)
            whole = [replace(_own(account, first), why={*first.why, reason}), *others]
        return whole + strangers + aside
    cause = f"{account} proves nothing" if is_anonymous(account) else f"{account} is shared"
    note = f"Kept apart from other clients: {cause}, so its reads and writes cannot be matched. {_REMEDY}"
    changed = {
        id(each): replace(each, notes={*each.notes, note})
        for each in working
        if each.is_unattributed or (not each.rule and may_be_partial(each) and (len(working) > 1 or declared_shared))
    }
    if working and not declared_shared:
        first = next((application for application in working if application.reads), working[0])
        former_keys = {*first.former_keys, _principal_key(account)}
        changed[id(first)] = replace(changed.get(id(first), first), former_keys=former_keys)
    return [changed.get(id(application), application) for application in applications]


def _sides(application: Application) -> list[str]:
    is_chosen = application.kinds == _CHOSEN
    return sorted(filter(None, map(numbered_instance, application.normalised_ids))) if is_chosen else []


def _as_instance(application: Application) -> Iterator[tuple[str, frozenset[str], frozenset[str], frozenset[str]]]:
    """Joining `shop-1` and `shop-2` invents no path when they read and write the same, in the same groups."""
    if application.kinds == _CHOSEN:
        names = {key.name for key in application.identity_keys if key.rank is EvidenceRank.CLIENT}
        families = {without_counters(name) for name in names if without_counters(name) != name}
        families |= set(map(without_inner_counters, application.normalised_ids)) - application.normalised_ids
        if families:
            habits = application.topics(Action.READ), application.topics(Action.WRITE), frozenset(application.groups)
            yield from ((family, *habits) for family in sorted(families))


def may_be_partial(application: Application) -> bool:
    """Whether it may be one half of an application whose other half has another name, or none."""
    if application.reads == application.writes:
        return False
    return not application.kinds & SELF_CONTAINED and application.kinds != {ClientKind.INFRASTRUCTURE}
