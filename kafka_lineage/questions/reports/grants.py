"""ACLs that nobody uses, and the least ACLs that would cover what each principal does."""

import re
import shlex
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from kafka_lineage.answers import Caveat
from kafka_lineage.facts import Action
from kafka_lineage.facts.client_ids import OVERFLOW
from kafka_lineage.graph.permissions import stored_acls
from kafka_lineage.identity.observed import CLIENT_ACTIONS
from kafka_lineage.questions.caveats import caveat
from kafka_lineage.questions.context import QueryContext
from kafka_lineage.questions.gate import blockers_on
from kafka_lineage.questions.reports.table import ReportTable, Row
from kafka_lineage.sources.admin.statements import Acl

_JUDGED = {"TOPIC": ("READ", "WRITE", "ALL"), "GROUP": ("READ", "ALL"), "TRANSACTIONAL_ID": ("WRITE", "ALL")}
"""Other rights are used too seldom, or their use is not kept, for silence to mean anything."""
_FLAGS = {"TOPIC": "--topic", "GROUP": "--group", "TRANSACTIONAL_ID": "--transactional-id"}
_UNJUDGED = (
    "Only Read, Write and All on topics, groups and transactional ids are judged. Describe requests are not kept."
)
_FIRST = "This is the resource's first ACL: under allow.everyone.if.no.acl.found, adding it shuts everyone else out."
_LAST = "The resource is left with no ACL: under allow.everyone.if.no.acl.found, removing it lets everyone in."
_BY_NUMBER = "It may be in use: it names its account by number, and the audit log names accounts as sa-… or u-…."
_UNNAMED = "(no fixed name)"
_NO_PREFIX = "Its names have no fixed start, so only a wildcard would cover them. Give them a prefix of their own."
_SHARED_PREFIX = "This prefix would also cover {name}, which is another principal's. Give them a prefix of their own."


def grants(context: QueryContext) -> ReportTable:
    rows: list[Row] = []
    unexamined = [caveat("rights-unjudged", _UNJUDGED)]
    held = [stored for stored in stored_acls(context.graph.facts) if stored.since <= context.snapshot.at < stored.until]
    warnings = context.answer()["warnings"]
    for cluster in context.snapshot.coverages:
        acls = {stored.acl: stored.since for stored in held if stored.cluster == cluster}
        blockers = blockers_on(context, cluster, warnings)
        rows += _Review(context, cluster, acls, blockers).rows()
        if not acls:
            unexamined.append(
                caveat("acls-unread", f"No ACLs of {cluster} are known. Add kafka://HOST:PORT as a source.")
            )
        elif blockers:
            unexamined += [caveat(b["code"], f"No removal is proposed. {b['message']}") for b in blockers]
    return ReportTable(
        ["finding", "principal", "operation", "resource_type", "resource", "note", "command"], rows, unexamined
    )


class _AclIndex:
    """Finds the ACLs whose resources overlap one's, without a look at every other."""

    def __init__(self, acls: Iterable[Acl]) -> None:
        self._by_name: dict[str, list[Acl]] = {}
        for acl in acls:
            self._by_name.setdefault(acl.resource, []).append(acl)
        self._names = sorted(self._by_name)
        self._lengths = sorted({len(name) for name in self._names})

    def overlapping(self, acl: Acl) -> Iterator[Acl]:
        return (other for name in self._near(acl) for other in self._by_name.get(name, ()) if _overlap(acl, other))

    def _near(self, acl: Acl) -> Iterator[str]:
        yield "*"
        yield from (acl.resource[:length] for length in self._lengths if length <= len(acl.resource))
        if acl.pattern_type == "PREFIXED" or acl.resource == "*":
            prefix = acl.resource if acl.pattern_type == "PREFIXED" else ""
            for index in range(bisect_left(self._names, prefix), len(self._names)):
                if not self._names[index].startswith(prefix):
                    return
                yield self._names[index]


def _by_principal(acls: Iterable[Acl]) -> dict[str, _AclIndex]:
    held: dict[str, list[Acl]] = {}
    for acl in acls:
        held.setdefault(acl.principal, []).append(acl)
    return {principal: _AclIndex(own) for principal, own in held.items()}


class _Review:
    def __init__(self, context: QueryContext, cluster: str, acls: dict[Acl, int], blockers: list[Caveat]) -> None:
        self.context = context
        self.cluster = cluster
        self.acls = acls
        self.may_remove = not blockers
        self.needs, self.touches = self._use()
        used = self.needs | self.touches
        self._all_needs = _AclIndex(self.needs)
        self.used = _by_principal(used) | {"User:*": _AclIndex(used)}

    def _use(self) -> tuple[set[Acl], set[Acl]]:
        """The rights that were used, and those that only might have been."""
        snapshot, graph = self.context.ahead.snapshot, self.context.graph
        needs, touches = set[Acl](), set[Acl]()
        for fact in graph.facts.activities(*CLIENT_ACTIONS):
            key = fact.key
            if not key.granted or not key.resource or graph.clusters.of_audit(key.cluster) != self.cluster:
                continue
            if snapshot.is_recent(fact.history.last_by(snapshot.at)):
                operation, resource = key.right()
                kind, _, name = resource.partition(":")
                # A masked name stands for all that start alike.
                prefix = "" if name == OVERFLOW else name if kind == "Topic" else re.split(r"[*#]", name)[0]
                pattern = "LITERAL" if prefix == name or not prefix else "PREFIXED"
                acl = Acl(key.principal, "*", _constant(kind), pattern, prefix or "*", _constant(operation), "ALLOW")
                unsure = key.action in (Action.POSITION, Action.LOOKUP) or (key.action is Action.CREATE and key.group)
                (touches if unsure else needs).add(acl)
        return needs, touches

    def rows(self) -> Iterator[Row]:
        judged = [a for a in self.acls if a.permission == "ALLOW" and a.operation in _JUDGED.get(a.resource_type, ())]
        unused = {acl for acl in judged if not self._serves(acl)}
        broad = {acl for acl in judged if acl not in unused and self._is_broad(acl)}
        allowing = _by_principal(acl for acl in self.acls if acl.permission == "ALLOW")
        held, kept = _AclIndex(self.acls), _AclIndex(self.acls.keys() - unused)
        for need in sorted(self.needs):
            indexes = [allowing[who] for who in (need.principal, "User:*") if who in allowing]
            covering = [acl for index in indexes for acl in index.overlapping(need) if _grants(acl, need)]
            exact = any(acl not in broad for acl in covering)
            first = bool(self.acls) and not covering and not any(held.overlapping(need))
            note = (
                "Already granted."
                if exact
                else _FIRST
                if first
                else "Now granted by a broader ACL."
                if covering
                else None
            )
            too_wide = self._too_wide(need)
            row = self._row("needed", need, None if too_wide else "--add", too_wide or note)
            row |= {"resource": _UNNAMED} if need.resource == "*" else {}
            yield row | {"granted": bool(covering), "exact": exact}
        since = self.context.snapshot.since or 0
        known_since = max(since, self.context.snapshot.coverages[self.cluster].first_poll)
        has_resource_ids = any(principal.startswith(("User:sa-", "User:u-")) for principal in self.used)
        for acl in sorted(unused):
            note, removable = None, self.may_remove
            if self.acls[acl] > known_since:
                note, removable = "It is newer than the period examined.", False
            elif has_resource_ids and re.fullmatch(r"User:\d+", acl.principal):
                note, removable = _BY_NUMBER, False
            elif not removable:
                note = "Not seen in use, but coverage is too short or partial to remove it."
            elif not any(kept.overlapping(acl)):
                note = _LAST
            yield self._row("unused", acl, "--remove" if removable else None, note)
        for acl in sorted(broad):
            yield self._row("broad", acl, None, "It grants more than is used. The `needed` rows would replace it.")

    def _too_wide(self, need: Acl) -> str | None:
        """Why no command is proposed for names with a random part."""
        if need.resource == "*":
            return _NO_PREFIX
        near = self._all_needs.overlapping(need) if need.pattern_type == "PREFIXED" else ()
        others = (acl.resource for acl in near if acl.principal != need.principal and need.covers(acl.resource))
        name = min(others, default=None)
        return _SHARED_PREFIX.format(name=name) if name else None

    def _serves(self, acl: Acl) -> bool:
        """Any right implies Describe, so an ACL that is used only for that is still in use."""
        used = self.used[acl.principal].overlapping(acl) if acl.principal in self.used else ()
        return any(acl.operation in ("ALL", need.operation) or need.operation == "DESCRIBE" for need in used)

    def _is_broad(self, acl: Acl) -> bool:
        wide = (
            acl.operation == "ALL" or acl.principal == "User:*" or acl.resource == "*" or acl.pattern_type == "PREFIXED"
        )
        return wide and acl not in self.needs

    def _row(self, finding: str, acl: Acl, action: str | None, note: str | None) -> Row:
        literal_topic = acl.resource_type == "TOPIC" and acl.pattern_type == "LITERAL"
        topic = self.context.graph.topic(self.cluster, acl.resource) if literal_topic else None
        return {
            "finding": finding,
            "cluster": self.cluster,
            "principal": acl.principal,
            "operation": _spelled(acl.operation),
            "resource_type": _spelled(acl.resource_type),
            "pattern_type": acl.pattern_type.lower(),
            "resource": acl.resource,
            "topic_node": topic and topic.id,
            "note": note,
            "command": action and _command(action, acl),
        }


def _overlap(one: Acl, other: Acl) -> bool:
    return one.resource_type == other.resource_type and (one.covers(other.resource) or other.covers(one.resource))


def _grants(acl: Acl, need: Acl) -> bool:
    whole = need.pattern_type == "LITERAL" or acl.pattern_type == "PREFIXED" or acl.resource == "*"
    same_right = acl.resource_type == need.resource_type and acl.operation in ("ALL", need.operation)
    return same_right and whole and acl.covers(need.resource)


def _command(action: str, acl: Acl) -> str:
    flag = _FLAGS.get(acl.resource_type)
    options = [("--allow-principal", acl.principal), ("--operation", _spelled(acl.operation))]
    options += [("--allow-host", acl.host)] if acl.host != "*" else []
    options += [(flag, acl.resource)] if flag else []
    options += [("--resource-pattern-type", "prefixed")] if acl.pattern_type == "PREFIXED" else []
    # A value that starts with a dash would be read as another option.
    words = [
        word for name, value in options for word in ([f"{name}={value}"] if value.startswith("-") else [name, value])
    ]
    return 'kafka-acls --bootstrap-server "$BOOTSTRAP" ' + shlex.join(
        [action, *words, *([] if flag else ["--cluster"])]
    )


def _constant(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).upper()


def _spelled(constant: str) -> str:
    return constant.title().replace("_", "")
