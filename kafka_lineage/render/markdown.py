"""An impact answer as a comment for a pull request, grouped by who needs to be told."""

import re
from collections import defaultdict

from kafka_lineage.answers import Gate, Hit, Impact
from kafka_lineage.render.text import (
    ago,
    describe_check,
    describe_coverage,
    describe_period,
    describe_proofs,
    describe_users,
    display_names,
    plural,
    printable,
)

_VERDICTS = {
    "used": "**In use.** It has {users}:",
    "unknown": "**Not known.** No user was found, but one could have been missed:",
    "unused": "**Unused.** It has no user, and {proofs}.",
}


def impact_markdown(impact: Impact, upstream: bool = False, column: str | None = None) -> str:
    start, hits = impact["node"], impact["affected"]
    names = display_names([start, *(hit["node"] for hit in hits)])
    subject = f"{start['type']} {_code(start['name'])}" + (f", column {_code(column)}" if column else "")
    count = plural(len(hits) + impact["omitted"], "node") if hits else "Nothing"
    blocks = [f"## {'Sources' if upstream else 'Impact'} of {subject}"]
    if gate := impact.get("gate"):
        blocks += _gate(gate)
    blocks.append(f"{count} {'upstream' if upstream else 'downstream'}, as of {impact['at']}.")
    by_owner = defaultdict(list)
    for hit in hits:
        by_owner[hit["node"]["owner"] or ""].append(hit)
    for owner in sorted(by_owner, key=lambda owner: (not owner, owner)):
        table = ["| Name | Type | Steps | Through | Last use | Certain |", "|---|---|--:|---|---|---|"]
        table += [_row(hit, names, impact["at"]) for hit in by_owner[owner]]
        blocks += [f"### {_owner(owner)}", "\n".join(table)]
    if impact["omitted"]:
        blocks.append(f"{plural(impact['omitted'], 'more node')} left out.")
    caveats = [*(warning["message"] for warning in impact["warnings"]), *map(describe_coverage, impact["coverage"])]
    if caveats:
        blocks += ["### What this answer rests on", "\n".join(f"- {_prose(caveat)}" for caveat in caveats)]
    return "\n\n".join(blocks) + "\n"


def _gate(gate: Gate) -> list[str]:
    items = [f"- {_code(user['name'])} ({user['type']}; {_owner(user['owner'] or '')})" for user in gate["users"]]
    if gate["verdict"] == "unknown":
        items += [f"- {_prose(each['message'])} ({_code(each['code'])})" for each in gate["blockers"]]
    verdict = _VERDICTS[gate["verdict"]].format(users=describe_users(gate), proofs=describe_proofs(gate))
    blocks = [verdict, "\n".join(items)] if items else [verdict]
    if checks := gate.get("checks"):
        rows = [f"| {each['name']} | {describe_check(each)} | {_prose(each['detail'])} |" for each in checks]
        table = "\n".join(["| Check | Result | Detail |", "|---|---|---|", *rows])
        blocks += [f"Checked {describe_period(gate['period'])}:", table]
    return blocks


def _row(hit: Hit, names: dict[str, str], at: str) -> str:
    node = hit["node"]
    cells = [
        _code(names[node["id"]]).replace("|", "\\|"),
        node["type"] + (" (tool)" if node["tool"] else ""),
        str(hit["distance"]),
        _code(names.get(hit["through"], hit["through"])).replace("|", "\\|"),
        ago(hit["last_use"], at),
        "yes" if hit["certain"] else f"no: {_prose(hit['doubt'])}" if hit["doubt"] else "no",
    ]
    return f"| {' | '.join(cells)} |"


def _owner(owner: str) -> str:
    """A plain handle such as `@shop/billing` is left as it is, so that the comment notifies its owner."""
    if not owner:
        return "No owner"
    return owner if re.fullmatch(r"@?[A-Za-z0-9][A-Za-z0-9 /-]*", owner) else _code(owner)


def _code(text: str) -> str:
    """Nothing inside a code span is a link, a mention or HTML."""
    text = printable(text).replace("\\|", "\\\u200b|")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if "`" in text or not text else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def _prose(text: str) -> str:
    """Our sentences quote names, so any word with more than plain punctuation in it goes in a code span."""
    return " ".join(map(_word, printable(text).replace("`", "").split()))


def _word(word: str) -> str:
    core = word.rstrip(".,;:")
    if re.fullmatch(r"\(?[^\W_]+(?:[-'][^\W_]+|(?<=\d)[:.,]\d+)*\)?|", core):
        return word
    return _code(core).replace("|", "\\|") + word[len(core) :]
