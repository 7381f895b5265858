"""The steps that make one node of a dataset's names, and join by a doubt the datasets that may be one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations, product
from operator import lt

from networkx.utils import UnionFind

from kafka_lineage.definitions import Alias, Ref
from kafka_lineage.graph.model import Doubt, make_id
from kafka_lineage.graph.tables import Addition, Cause, DataPart, IdRank, Tables
from kafka_lineage.graph.work import linked
from kafka_lineage.identity.datasets.keys import distinct, earlier_names, key_of, shown_name
from kafka_lineage.identity.datasets.namesakes import Pair, group_of, is_pattern, namesakes, pattern_matches


def link_alias(tables: Tables, alias: Alias) -> None:
    if alias.doubt is None and tables.aliases.get(alias):
        settled = replace(alias, ref=tables.settle(alias.ref), other=tables.settle(alias.other))
        for key in {key_of(settled.ref), key_of(settled.other)}:
            tables.links.add(key, settled)


def name_datasets(tables: Tables, seed: Ref) -> None:
    """A node depends only on the names that have its key, and on the aliases that link those to others."""

    def neighbours(key: Ref) -> Iterator[Ref]:
        return (key_of(end) for alias in tables.links.get(key) for end in (alias.ref, alias.other))

    keys = sorted(linked(seed, neighbours, lt))
    spellings = (spelled for key in keys if (spelled := set(tables.spellings.get(key))))
    names = {shown_name(same): same for spelled in spellings for same in distinct(spelled)}
    nodes = _merged(names, {alias for key in keys for alias in tables.links.get(key)})
    by_key: dict[Ref, dict[Ref, None]] = {}
    for name, refs in sorted(nodes.items()):
        _add(tables, name, sorted({name, *refs}))
        for ref in refs:
            if ref.type == "dataset":
                by_key.setdefault(key_of(ref), {})[name] = None
    for key, holders in sorted(by_key.items()):
        _file_key(tables, key, list(holders))


def _merged(names: dict[Ref, list[Ref]], aliases: set[Alias]) -> dict[Ref, list[Ref]]:
    """The spellings of each node, by its name."""
    if not aliases:
        return names
    shown = {ref: name for name, same in names.items() for ref in same}
    to_table = {(alias.ref, alias.other): alias.to_table for alias in sorted(aliases, key=lambda each: each.to_table)}
    groups: UnionFind[Ref] = UnionFind()
    preferred = set()
    for (ref, other), is_table in to_table.items():
        groups.union(shown.get(ref, ref), shown.get(other, other))
        # Hive names a table and links its folder, and Spark does the reverse. The table's name is the better one.
        if (other, ref) not in to_table or (is_table, other) <= (to_table[other, ref], ref):
            preferred.add(shown.get(ref, ref))
    nodes = dict(names)
    for group in groups.to_sets():
        # Two topics stay two, though they have a table name in common.
        if sum(ref.type == "topic" for ref in group) <= 1:
            name = min(group, key=lambda ref: (ref.type != "topic", ref not in preferred, ref))
            nodes[name] = [spelled for ref in group for spelled in (ref, *nodes.pop(ref, ()))]
    return nodes


def _add(tables: Tables, name: Ref, spellings: list[Ref]) -> None:
    node_id, other_names = make_id(*name), _names(ref for ref in spellings if ref != name)
    for ref in spellings:
        if ref != name:
            tables.ids.add(make_id(*ref), ((IdRank.SPELLING,), node_id))
        if ref.type == "topic":
            continue
        tables.name_of_spelling.add(ref, name)
        for earlier in sorted({*earlier_names(ref), *tables.earlier_spellings.get(ref)}):
            tables.ids.add(make_id(*earlier), ((IdRank.FORMER, ref), node_id))
            tables.names_of_earlier.add(earlier, name)
            # A name which a source gives today keeps its own node.
            if earlier not in tables.spellings.get(key_of(earlier)):
                other_names += _names([earlier])
    tables.data.add(name, DataPart(other_names=other_names))


def _names(refs: Iterable[Ref]) -> tuple[str, ...]:
    return tuple(name for ref in refs for name in (ref.name, f"{ref.name}@{ref.namespace}"))


def _file_key(tables: Tables, key: Ref, names: list[Ref]) -> None:
    for name in names:
        tables.names_of_key.add(key, name)
    tables.keys_of_group.add(group_of(key), key)
    tables.keys_of_namespace.add(key.namespace, key)
    if is_pattern(key):
        tables.patterns.add(key.namespace, None)
    for one, other in combinations(names, 2):
        if key.namespace in (one.namespace, other.namespace):
            reason = f"{key.namespace} is the name of a cluster in more than one AWS account."
            _join(tables, one, other, Cause.ONE_KEY, Pair(key, key, reason))


def doubt_namesakes(tables: Tables, group: tuple[str, str]) -> None:
    if len(keys := tables.keys_of_group.get(group)) > 1:
        _join_pairs(tables, namesakes(keys))


def doubt_patterns(tables: Tables, namespace: str) -> None:
    if tables.patterns.get(namespace):
        _join_pairs(tables, pattern_matches(tables.keys_of_namespace.get(namespace)))


def _join_pairs(tables: Tables, pairs: Iterable[Pair]) -> None:
    for pair in pairs:
        for one, other in product(tables.names_of_key.get(pair.one), tables.names_of_key.get(pair.other)):
            _join(tables, one, other, Cause.DATASET_NAMESAKE, pair)


def _join(tables: Tables, one: Ref, other: Ref, cause: Cause, pair: Pair) -> None:
    if one != other:
        ends = make_id(*one), make_id(*other)
        addition = Addition(cause, (Doubt(pair.reason),), namesakes=(pair.one, pair.other))
        tables.additions.add(ends, addition)
        tables.additions.add((ends[1], ends[0]), addition)


def doubt_alias(tables: Tables, alias: Alias) -> None:
    if alias.doubt and tables.aliases.get(alias):
        old, new = tables.name_of(alias.other), tables.name_of(alias.ref)
        for name in (old, new):
            tables.data.add(name, DataPart())
        if old != new:
            tables.doubt(make_id(*old), make_id(*new), Cause.EARLIER_NAME, Doubt(alias.doubt))
