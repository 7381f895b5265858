"""`retire`: what can be known of a topic's use today, even with no history."""

from kafka_lineage.errors import BadQuestion
from kafka_lineage.facts import Action
from kafka_lineage.facts.client_ids import proves_nothing
from kafka_lineage.gate_answers import GroupPosition, Refusal, Retirement, TopicAcl
from kafka_lineage.graph.model import Node
from kafka_lineage.graph.permissions import StoredAcl, stored_acls
from kafka_lineage.questions.context import QueryContext, order
from kafka_lineage.questions.gate import judge
from kafka_lineage.questions.retire_plan import plan_for
from kafka_lineage.questions.scope import GateOptions
from kafka_lineage.sources.admin.statements import (
    AUTHORIZERS,
    ENDS,
    GROUPS,
    LAGS,
    MEMBERS,
    MOVED,
    NEWEST_RECORDS,
    SOURCE_PREFIX,
)
from kafka_lineage.times import format_known, format_time


def retire(context: QueryContext, topic: Node, options: GateOptions) -> Retirement:
    if topic.type != "topic":
        raise BadQuestion(f"{topic.name} is no topic; its type is {topic.type}")
    if topic.infrastructure:
        raise BadQuestion(f"{topic.name} belongs to Kafka or its platform, and is not a topic to retire")
    if removed := context.snapshot.removed_at(topic):
        raise BadQuestion(f"{topic.name} was deleted at {format_time(removed)}")
    if topic.internal:
        context = context.including("internal")
    snapshot, facts, source = context.ahead.snapshot, context.graph.facts, SOURCE_PREFIX + topic.namespace
    acls = [
        stored
        for stored in stored_acls(facts)
        if (stored.cluster, stored.acl.resource_type) == (topic.namespace, "TOPIC")
        and stored.acl.covers(topic.name)
        and stored.since <= context.snapshot.at < stored.until
    ]
    told = AUTHORIZERS.get(facts, source, "")
    authorizer = told.value if told else True if acls else None
    newest, ends = NEWEST_RECORDS.get(facts, source, topic.name), context.gauge(topic.namespace, topic.name, ENDS)
    growth = [fact for fact in topic.other_activity if fact.key.action is Action.GROW]
    coverage, denied = snapshot.coverages.get(topic.namespace), _denied_since(acls, topic.name)
    common = context.answer()
    return {
        **common,
        "node": context.node(topic),
        "gate": judge(context, topic, None, options, common["warnings"]),
        "newest_record": format_time(newest.value) if newest and newest.time <= snapshot.at else None,
        "last_write": format_known(snapshot.span([*growth, *(f for edge in topic.inputs for f in edge.seen)])[1]),
        "never_written": bool(
            ends and len(ends.ends) == context.node(topic)["partitions"] and not any(ends.ends.values())
        ),
        "groups": _groups(context, topic),
        "authorizer": authorizer,
        "acls": [_acl(stored) for stored in acls],
        "denied_since": format_known(denied),
        "refusals": _refusals(context, topic),
        "plan": plan_for(
            topic.name,
            context.name(topic),
            authorizer=authorizer,
            has_acls=any(stored.acl.permission == "ALLOW" for stored in acls),
            denied=_own_denials(acls, topic.name),
            audited=bool(coverage and coverage.shown("reads")),
        ),
    }


def _own_denials(acls: list[StoredAcl], topic: str) -> dict[str, int]:
    """By operation, since when it has been denied to everyone by an ACL on this topic alone."""
    return {
        acl.operation: since
        for _, acl, since, _, _ in acls
        if (acl.permission, acl.principal, acl.host) == ("DENY", "User:*", "*")
        and (acl.pattern_type, acl.resource) == ("LITERAL", topic)
    }


def _denied_since(acls: list[StoredAcl], topic: str) -> int | None:
    denials = _own_denials(acls, topic)
    return max(denials["READ"], denials["WRITE"]) if denials.keys() >= {"READ", "WRITE"} else denials.get("ALL")


def _acl(stored: StoredAcl) -> TopicAcl:
    acl = stored.acl
    return {
        "principal": acl.principal,
        "host": acl.host,
        "operation": acl.operation.title().replace("_", ""),
        "permission": acl.permission.lower(),
        "pattern_type": acl.pattern_type.lower(),
        "resource": acl.resource,
    }


def _refusals(context: QueryContext, topic: Node) -> list[Refusal]:
    snapshot = context.ahead.snapshot
    latest: dict[Node, int] = {}
    for edge in topic.edges:
        if (last := snapshot.span(edge.refusals)[1]) and snapshot.is_recent(last):
            latest[edge.other(topic)] = max(last, latest.get(edge.other(topic), 0))
    return [
        {"node": context.node_even_if_ahead(node), "last_seen": format_time(latest[node])}
        for node in sorted(latest, key=order)
    ]


def _groups(context: QueryContext, topic: Node) -> list[GroupPosition]:
    cluster, commits = topic.namespace, _last_commits(context, topic)
    names = set(commits)
    for statement in GROUPS.all(context.graph.facts):
        listed = statement.value_at(context.snapshot.at)
        if statement.key.source == SOURCE_PREFIX + cluster and listed and topic.name in listed.topics:
            names.add(statement.key.subject)
    found: list[GroupPosition] = []
    for name in sorted(names):
        lag = (context.gauge(cluster, name, LAGS) or {}).get(topic.name)
        members = context.gauge(cluster, name, MEMBERS)
        found.append(
            {
                "group": name,
                "last_commit": format_known(commits.get(name)),
                "lag": lag.lag if lag else None,
                "members": len(members.members) if members else None,
            }
        )
    return found


def _last_commits(context: QueryContext, topic: Node) -> dict[str, int]:
    at, found = context.ahead.snapshot.at, {}
    for fact in context.graph.facts.activities(Action.ADVANCE):
        key = fact.key
        if (key.cluster, key.resource, key.normalised_id) == (topic.namespace, topic.name, MOVED):
            found[key.group] = fact.history.last_by(at) or 0
    # A commit is two events: the group's, and the topic's, which looks like that of a look-up.
    halves: dict[tuple[str, ...], int] = {}
    for fact in context.graph.facts.activities(Action.POSITION):
        key = fact.key
        if key.resource == topic.name and context.graph.clusters.of_audit(key.cluster) == topic.namespace:
            halves[*key[:3], key.group] = fact.history.last_by(at) or 0
    for fact in context.graph.facts.activities(Action.COMMIT, Action.TXN_COMMIT):
        key = fact.key
        # Unrelated clients share a default client id, so it ties no group to the topic.
        groups = (key.resource,) if proves_nothing(key.normalised_id) else (key.resource, "")
        half = max(halves.get((*key[:3], group), 0) for group in groups)
        found[key.resource] = max(found.get(key.resource, 0), min(half, fact.history.last_by(at) or 0))
    return {group: time for group, time in found.items() if time}
