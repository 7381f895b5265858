"""Checks the `[[connectors]]` rows of a `lineage.toml`, before any setting is kept on their word."""

from collections.abc import Sequence

from kafka_lineage.config import ConnectorRow, listed
from kafka_lineage.errors import BadInput
from kafka_lineage.sources.connect.lookup import family_of, settings_in
from kafka_lineage.sources.connect.settings import may_be_secret
from kafka_lineage.sources.connect.templates import slots, variables_in


def check_rows(rows: Sequence[ConnectorRow], file: str) -> None:
    for number, row in enumerate(rows, 1):
        try:
            _check(row)
        except ValueError as error:
            raise BadInput(f"{file}: [[connectors]] number {number} ({row.classes[0]}): {error}") from None


def _check(row: ConnectorRow) -> None:
    addresses, names = settings_in(row)
    for key in (*addresses, *names, *listed(row.shown), *(key for slot in slots(row.kcql) for key in slot.keys)):
        if may_be_secret(key):
            raise ValueError(f"{key} may hold a secret, and the settings that a row names are stored and shown")
        if set(key) & set("*?[ "):
            raise ValueError(f"{key!r} is not the name of one setting")
    if row.like:
        _check_like(row)
    else:
        _check_ends(row)


def _check_like(row: ConnectorRow) -> None:
    other = family_of(row.like)
    if other is None:
        raise ValueError(f"`like` names {row.like}, which is not a class that we know")
    if row.source if other.sink else row.sink:
        raise ValueError(
            f"{row.like} is a {'sink' if other.sink else 'source'}, and so must be a class that is like it"
        )
    if row.namespace or row.dataset or row.topic or row.each or row.map or row.kcql:
        raise ValueError("a row with `like` takes its ends from that class; use `settings` to rename settings")


def _check_ends(row: ConnectorRow) -> None:
    if row.settings:
        raise ValueError("`settings` needs `like`")
    if row.dataset and not row.namespace:
        raise ValueError('`dataset` needs a `namespace`, such as "acme://{acme.host}"')
    if row.namespace and not row.dataset and row.naming not in ("path", "topic-folders"):
        raise ValueError('`namespace` needs a `dataset`, such as "{acme.table}"')
    if row.topic and not row.source:
        raise ValueError("`topic` is for a source; a sink reads its `topics` or `topics.regex`")
    if not (row.namespace or row.topic or row.map):
        raise ValueError("it names no end; give `topic`, or `namespace` and `dataset`, or `like`")
    known = {"connector", *(() if row.source else ("topic",))}
    if row.each or row.map or row.kcql:
        known |= {"item", *listed(row.item_variables)}
    for template in (row.namespace, row.dataset, row.topic):
        if unknown := [name for name in variables_in(template) if name not in known]:
            choices = ", ".join(f"${{{name}}}" for name in sorted(known))
            raise ValueError(
                f"${{{unknown[0]}}} is no variable here (it has {choices}); a setting is written {{{unknown[0]}}}"
            )
