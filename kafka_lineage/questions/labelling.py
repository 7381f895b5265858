"""Turns edits of owners, tags and descriptions into the facts that store them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from kafka_lineage.errors import AmbiguousNode, LineageError, NoSuchNode
from kafka_lineage.facts import Json, Statement
from kafka_lineage.facts.typed import to_json
from kafka_lineage.graph.labels import ASPECT, FIELDS, SOURCE, etag_of, label_versions, stored_labels
from kafka_lineage.graph.model import Node
from kafka_lineage.questions.context import QueryContext
from kafka_lineage.questions.lookup import find_node
from kafka_lineage.team_answers import EditError, SetLabels
from kafka_lineage.times import format_time

SUGGESTED = 10
"""Near misses are slow to find, so only the first unknown names of a request get them."""


@dataclass(frozen=True, slots=True)
class LabelEdit:
    """New values for some of a node's labels. The others stay."""

    node: str
    values: Mapping[str, Json]
    if_match: str | None = None
    """As the HTTP header: the edit is made only if the labels still have one of these ETags."""


class LabelsChanged(LineageError):
    """The labels are no longer those that the caller saw."""

    def __init__(self, node: Node) -> None:
        last = label_versions(node)[-1:]
        who = f"; {last[0].by or 'someone'} set them at {format_time(last[0].time)}" if last else ""
        super().__init__(f"the labels of {node.name!r} have changed since you read them{who}")
        self.etag = etag_of(node)
        self.current = cast(SetLabels, to_json(stored_labels(node)))


class BadEdits(LineageError):
    """Some of many edits cannot be made, so none was."""

    def __init__(self, errors: Sequence[EditError], total: int) -> None:
        super().__init__(f"nothing was changed, as {len(errors):,} of {total:,} edits failed: {errors[0]['detail']}")
        self.errors = list(errors)


def edit_one(context: QueryContext, edit: LabelEdit, by: str) -> list[Statement]:
    node = find_node(context, edit.node)
    _check_etag(node, edit.if_match)
    return [_statement(node, _tidy(edit.values), context.scope.now, by)] if edit.values else []


def edit_many(context: QueryContext, edits: Sequence[LabelEdit], by: str) -> tuple[list[Statement], int]:
    """All or nothing: a statement for each node that changes, and how many do not.

    Values that a node has already are not stored again, so a nightly import adds no history.
    """
    wanted: dict[Node, dict[str, Json]] = {}
    errors: list[EditError] = []
    for index, edit in enumerate(edits):
        try:
            node = find_node(context, edit.node, suggest=len(errors) < SUGGESTED)
            _check_etag(node, edit.if_match)
        except (NoSuchNode, AmbiguousNode, LabelsChanged) as error:
            errors.append({"index": index, "detail": str(error)})
            continue
        values, earlier = _tidy(edit.values), wanted.setdefault(node, {})
        if clash := next((name for name in values if earlier.get(name, values[name]) != values[name]), None):
            detail = f"{context.name(node)} is given twice, with {clash} {earlier[clash]!r} and {values[clash]!r}"
            errors.append({"index": index, "detail": detail})
        else:
            earlier.update(values)
    if errors:
        raise BadEdits(errors, len(edits))
    statements = []
    for node, values in wanted.items():
        stored = to_json(stored_labels(node))
        if changed := {name: value for name, value in values.items() if stored[name] != value}:
            statements.append(_statement(node, changed, context.scope.now, by))
    return statements, len(wanted) - len(statements)


def _tidy(values: Mapping[str, Json]) -> dict[str, Json]:
    return {
        name: sorted({*(value or ())} - {""}) if name == "tags" else value or None for name, value in values.items()
    }


def _check_etag(node: Node, if_match: str | None) -> None:
    if if_match is not None:
        # A proxy that compresses a reply marks its ETag as weak, but ours stands for the labels and not for the bytes.
        offered = {tag.strip().removeprefix("W/").strip('"') for tag in if_match.split(",")}
        if offered.isdisjoint(("*", etag_of(node).strip('"'))):
            raise LabelsChanged(node)


def _statement(node: Node, values: Mapping[str, Json], now: int, by: str) -> Statement:
    value = to_json(stored_labels(node)) | values
    if len(values) < len(FIELDS):
        value["edited"] = sorted(values)
    latest = max((version.time for version in label_versions(node)), default=0)
    return Statement.of(SOURCE, node.id, ASPECT, max(now, latest + 1), value, by)
