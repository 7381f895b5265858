"""Seeded damage to files: to their JSON's values, to the words of the languages inside those, and to their bytes."""

import copy
import json
import re

from kafka_lineage.config import Config, GraphSettings, load_config
from kafka_lineage.errors import LineageError
from kafka_lineage.facts.codec import decode_fact, encode_fact
from kafka_lineage.files.loader import load_files
from kafka_lineage.graph.build import build_graph
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.render.diagrams import dot, mermaid
from testbed.scaling_inputs import NOW

ODD_VALUES = (
    *(None, True, 0, -1, 1.5, 2**63, -(2**70), 1e308, [], {}, [None], [[]], [{}], {"": None}),
    *("", " ", "*", ".", "${x}", "\0", "\ud800", "İß😀", "a" * 3000, "0", "-1", "9" * 5000, "٣", "²"),
    *("0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "//[", "a:b:c", "http://h:99999999", "(", "\\"),
)
ODD_WORDS = (*"()[]{}<>,;.:*'\"`\\|$^?+=@#/\n-", "->", "${", "--", "/*", "''", "9" * 30, "²", "\0", "(?", "{9,1}")
_WORD = re.compile(r"\w+|\s+|.", re.S)


def mutated(content, chance):
    if chance.random() < 0.1:
        at = chance.randrange(len(content) + 1)
        return content[:at] + chance.choice([b"", chance.randbytes(2) + content[at + 1 :]])
    for parts in ([content], content.splitlines()):
        try:
            documents = [json.loads(part) for part in parts]
        except ValueError:
            continue
        for _ in range(chance.randint(1, 3)):
            _change_a_value(documents, chance)
        return "\n".join(map(json.dumps, documents)).encode()
    return _with_other_words(content.decode(errors="replace"), chance).encode(errors="replace")


def read_and_ask(folder):
    """Any error but one of ours is a fault."""
    try:
        facts, settings = load_files([folder], NOW).facts, folder / "lineage.toml"
        config = load_config(settings) if settings.exists() else Config()
    except LineageError:
        return
    for fact in facts:
        decode_fact(encode_fact(fact))
    if not any(b'"fact"' in path.read_bytes() for path in folder.iterdir() if path.is_file()):
        build_graph(facts, config, GraphSettings())  # Only an export may hold a fact that has to be left out.
    lineage, scope = Lineage(facts, config), QueryScope(now=NOW, include="columns,removed,internal,denied,permitted")
    graph = lineage.graph(scope)
    (mermaid(graph) + dot(graph)).encode()
    lineage.overview(scope)
    for node in graph["nodes"][:6]:
        lineage.details(scope, node["id"])
        lineage.impact(scope, node["id"], column=next(iter(node.get("fields", ())), None))


def _places(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])


def _change_a_value(documents, chance):
    if not (places := list(_places(documents))):
        return
    (holder, key), (other, other_key), roll = chance.choice(places), chance.choice(places), chance.random()
    if isinstance(holder[key], str) and roll < 0.5:
        holder[key] = mutated(holder[key].encode(errors="replace"), chance).decode(errors="replace")
    elif roll < 0.65:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(other[other_key] if roll < 0.75 else chance.choice(ODD_VALUES))


def _with_other_words(text, chance):
    words = _WORD.findall(text) or [""]
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(words))
        words[at] = chance.choice(
            ["", chance.choice(words), chance.choice(ODD_WORDS), words[at] + chance.choice(ODD_WORDS)]
        )
    return "".join(words)
