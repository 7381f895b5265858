"""The steps that say who is who: one principal or listed group at a time, and then each set that identity keys link."""

from operator import attrgetter, lt

from kafka_lineage.config import ApplicationRule
from kafka_lineage.definitions import Claim
from kafka_lineage.facts import Action
from kafka_lineage.facts.client_ids import normalise_group, proves_nothing
from kafka_lineage.graph.groups import listed_group, worth_listing
from kafka_lineage.graph.inputs import Account
from kafka_lineage.graph.tables import FetchesKey, Order, Placed, Tables
from kafka_lineage.graph.work import linked
from kafka_lineage.identity.application import Application, EvidenceRank, Fetches, IdentityKey
from kafka_lineage.identity.candidates import candidates_of
from kafka_lineage.identity.clients import ClientKind, without_counters, without_role
from kafka_lineage.identity.joining import join_across_accounts, join_in_account, rules_for, with_rules
from kafka_lineage.identity.non_members import own_groups, with_non_members_apart
from kafka_lineage.prefix_index import PrefixIndex


def identify_account(tables: Tables, key: Account) -> None:
    cluster, account = key
    if not (clients := tables.inputs.accounts.rows.get(key)):
        return
    candidates = candidates_of(account, clients, tables.graph.graph_settings)
    if any(client.rests_on_times for client in clients.values()):
        tables.inputs.changed_in_account.watch(key)

    def joined_by_others(group: str) -> bool:
        return any(other != account for other in tables.group_accounts.get((cluster, group)))

    groups = own_groups(candidates)
    candidates = with_non_members_apart(account, candidates, groups, joined_by_others)
    for group in sorted(groups):
        tables.group_accounts.add((cluster, group), account)
    for fetches in {each.name: each for candidate in candidates for each in candidate.may_read_any}.values():
        tables.fetches.add((cluster, fetches.name), fetches.activities)
    for application in join_in_account(account, candidates, _rules(tables, cluster), tables.graph.config):
        _offer(tables, cluster, account, application)


def fetches_key(tables: Tables, fetches: Fetches) -> FetchesKey:
    return tables.clusters.of_audit(fetches.activities[0].key.cluster), fetches.name


def identify_group(tables: Tables, key: tuple[str, str]) -> None:
    cluster, name = key
    group = listed_group(tables.graph.shown, tables.inputs.groups.get(key))
    if group and worth_listing(name, cluster in tables.clusters.reads_audited):
        tables.listed_groups.add(key, group)
        _offer(tables, cluster, None, with_rules([group.application(name)], "", _rules(tables, cluster))[0])


def _rules(tables: Tables, cluster: str) -> PrefixIndex[ApplicationRule]:
    if cluster not in tables.rules:
        tables.rules[cluster] = rules_for(tables.clusters.names(cluster), tables.graph.config)
    return tables.rules[cluster]


def _offer(tables: Tables, cluster: str, account: str | None, application: Application) -> None:
    keys = tuple(sorted(application.identity_keys))
    # A tool comes after its principal's other applications, so it takes neither a group's id nor its offsets.
    is_tool = bool(application.rule and application.rule.tool)
    order = (True, keys) if account is None else (False, account, is_tool, min(application.normalised_ids), keys)
    placed = Placed(cluster, order, application)
    for identity_key in keys:
        tables.holders.add((cluster, identity_key), placed)


def join_linked(tables: Tables, key: tuple[str, IdentityKey]) -> None:
    """The strongest key of a linked set speaks for it."""
    cluster, seed = key
    found: dict[Order, Placed] = {}

    def neighbours(identity_key: IdentityKey) -> list[IdentityKey]:
        fresh = [placed for placed in tables.holders.get((cluster, identity_key)) if placed.order not in found]
        found.update((placed.order, placed) for placed in fresh)
        return [other for placed in fresh for other in placed.order[-1]]

    # Most keys are not even the strongest of their own application.
    if any(placed.order[-1][0] < seed for placed in tables.holders.get(key)) or not linked(seed, neighbours, lt):
        return
    parts = sorted(found.values(), key=attrgetter("order"))
    for place, application in join_across_accounts([part.application for part in parts]).items() if parts else ():
        placed = Placed(cluster, parts[place].order, application)
        tables.applications.add((cluster, placed.order), application)
        for claim in claims_on(application):
            tables.claimable.add((cluster, claim), placed)


def claimed(tables: Tables, cluster: str, claim: Claim) -> list[Placed]:
    if claim.kind != "connector":
        claim = claim._replace(name=normalise_group(claim.name))
    return sorted(tables.claimable.get((cluster, claim)), key=attrgetter("order"))


def claims_on(application: Application) -> set[Claim]:
    """The names by which a definition may claim it."""
    if application.kinds == {ClientKind.CONSOLE}:
        return set()
    claims = {Claim("group", group) for group in application.groups}
    for identity_key in application.identity_keys:
        if identity_key.rank in (EvidenceRank.CONNECTOR, EvidenceRank.MIRROR):
            claims.add(Claim("connector", identity_key.name.rpartition("|")[2]))
    if ClientKind.ANONYMOUS not in application.kinds or not application.is_unattributed:
        names = {normalised_id for normalised_id in application.normalised_ids if not proves_nothing(normalised_id)}
        names |= {fact.key.resource for fact in application.activities if fact.key.action is Action.TRANSACT}
        names |= {
            identity_key.name for identity_key in application.identity_keys if identity_key.rank is EvidenceRank.CLIENT
        }
        names |= {without_role(name) for name in names}
        claims |= {Claim("client", spelling) for name in names for spelling in (name, without_counters(name))}
    return claims
