"""Joins the clients of one cluster into applications, on evidence, strongest first."""

from collections.abc import Iterable, Iterator

from kafka_lineage.config import ApplicationRule, Config, Tuning, matches
from kafka_lineage.facts import Action, Activity
from kafka_lineage.identity.application import Handle, Party, Strength, join_on
from kafka_lineage.identity.candidates import pieces_of
from kafka_lineage.identity.clients import Kind, without_counters
from kafka_lineage.identity.non_members import set_apart, set_visitors_apart
from kafka_lineage.identity.observed import actors_by_account
from kafka_lineage.identity.principals import is_anonymous, short_name
from kafka_lineage.identity.sharing import sole_use
from kafka_lineage.pacing import paced
from kafka_lineage.prefix_index import Shortlist, starts_of

_REMEDY = "Give each application its own principal or client.id, or name it in lineage.toml."
_WHY = {
    Strength.RULE: "The rule {name!r} in lineage.toml names these clients.",
    Strength.CONNECTOR: "Connect names these clients after the connector {name}.",
    Strength.MIRROR: "MirrorMaker 2 names these clients after {name}.",
    Strength.QUERY: "The ksqlDB naming convention gives these clients the query {name}.",
    Strength.GROUP: "These clients use, or commit the offsets of, the group {name}.",
    Strength.CLIENT: "These clients of {account} go by the name {name}.",
    Strength.PRINCIPAL: "It is known only by its principal, {account}.",
    Strength.CROWD: "These clients of {account} have a default client id, so they may be several applications.",
}


def name_clients(
    activities: Iterable[Activity], cluster_names: tuple[str, ...], config: Config, tuning: Tuning, known: list[Party]
) -> list[Party]:
    """`known` are parties from other evidence, such as the groups that the admin API lists."""
    rules = Shortlist((rule, _starts(rule)) for rule in config.applications if matches(rule.cluster, *cluster_names))
    parties = []
    by_account = sorted(actors_by_account(paced(activities)).items())
    accounts = {name: pieces_of(name, actors, tuning) for name, actors in paced(by_account)}
    set_visitors_apart(accounts)
    for account, pieces in paced(accounts.items()):
        pieces = _join_by_handles(_with_rules(pieces, account, rules))
        parties += (
            _join_within(account, pieces, config) if len(pieces) > 1 or pieces[0].is_crowd else _own(account, pieces)
        )
    parties = _join_by_handles(parties + _with_rules(known, "", rules))
    for party in parties:
        party.why.add(_explain(min(party.handles)))
    return parties


def _explain(handle: Handle) -> str:
    return _WHY[handle.strength].format(name=handle.name, account=handle.account)


def _join_by_handles(parties: list[Party]) -> list[Party]:
    return join_on(parties, lambda party: sorted(party.handles), _explain)


def _starts(rule: ApplicationRule) -> list[str]:
    """All its conditions must hold, so the most telling is enough to find it by."""
    conditions = map(starts_of, filter(None, (rule.client_id, rule.group, rule.principal)))
    return max(conditions, key=lambda starts: min(map(len, starts)))


def _with_rules(pieces: list[Party], account: str, rules: Shortlist[ApplicationRule]) -> list[Party]:
    for piece in pieces if rules else ():
        principals = {account, short_name(account), *(fact.key.principal for fact in piece.activities)}
        client_ids = {client_id for fact in piece.activities for client_id, _ in fact.instances} | piece.stems
        for rule in rules.candidates(*principals, *client_ids, *piece.groups):
            asked = ((rule.principal, principals), (rule.client_id, client_ids), (rule.group, piece.groups))
            if all(not patterns or matches(patterns, *names) for patterns, names in asked):
                if rule.tool and not rule.group:
                    set_apart(piece, account)
                piece.rule = rule
                piece.handles.add(Handle(Strength.RULE, rule.name))
                break
    return pieces


def _own(account: str, parties: list[Party]) -> list[Party]:
    """So that a link made when it was known only by its principal still leads to it."""
    if not is_anonymous(account) and (parties[0].rule or not _stands_aside(parties[0])):
        parties[0].handles.add(Handle(Strength.PRINCIPAL, short_name(account), account))
    return parties


def _stands_aside(party: Party) -> bool:
    return party.rule.tool if party.rule else party.kinds <= {Kind.CONSOLE, Kind.INFRASTRUCTURE}


def _join_within(account: str, parties: list[Party], config: Config) -> list[Party]:
    parties = join_on(parties, _as_instance, lambda key: f"The numbered clients {key[0]} do the same, as instances do.")
    aside = [party for party in parties if _stands_aside(party)]
    working = [party for party in parties if not _stands_aside(party) and (party.reads or party.writes)]
    idle = [party for party in parties if not _stands_aside(party) and not (party.reads or party.writes)]
    declared_shared = is_anonymous(account) or matches(config.shared_principals, account, short_name(account))
    hosts_connect = any(Kind.INFRASTRUCTURE in party.kinds and party.groups for party in aside) and len(working) > 1
    reason = None if declared_shared or hosts_connect else sole_use(account, working)
    if reason and (working or idle):
        # One that is only refused, or only describes, may be a stranger if it has a name of its own.
        strangers = [party for party in idle if not party.is_crowd] if working or len(idle) > 1 else []
        whole = working + [party for party in idle if party.is_crowd or not strangers]
        if whole:
            whole = _own(account, join_on(whole, lambda _: [account], lambda _: reason))
            whole[0].why.add(reason)
        return whole + strangers + aside
    cause = f"{account} proves nothing" if is_anonymous(account) else f"{account} is shared"
    for party in working:
        if party.is_crowd or (not party.rule and may_be_partial(party) and (len(working) > 1 or declared_shared)):
            party.notes.add(
                f"Kept apart from other clients: {cause}, so its reads and writes cannot be matched. {_REMEDY}"
            )
    return parties


def _as_instance(party: Party) -> Iterator[tuple[str, frozenset[str], frozenset[str], frozenset[str]]]:
    """Joining `shop-1` and `shop-2` invents no path when they read and write the same, in the same groups."""
    if party.kinds == {Kind.CHOSEN}:
        for handle in sorted(party.handles):
            if handle.strength is Strength.CLIENT and (family := without_counters(handle.name)) != handle.name:
                yield family, party.topics(Action.READ), party.topics(Action.WRITE), frozenset(party.groups)


def may_be_partial(party: Party) -> bool:
    """Whether it may be one half of an application whose other half has another name, or none."""
    if party.kinds & {Kind.CONNECTOR, Kind.MIRROR, Kind.STREAMS} or party.kinds == {Kind.INFRASTRUCTURE}:
        return False
    return party.reads != party.writes
