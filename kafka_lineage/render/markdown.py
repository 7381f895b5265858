"""An impact answer as a comment for a pull request, grouped by who needs to be told."""

import re
from collections import defaultdict

from kafka_lineage.answers import Answer, Gate, Hit, Impact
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
    subject = f"{start['type']} {code(start['name'])}" + (f", column {code(column)}" if column else "")
    count = plural(len(hits) + impact["omitted"], "node") if hits else "Nothing"
    blocks = [f"## {'Sources' if upstream else 'Impact'} of {subject}"]
    if gate := impact.get("gate"):
        blocks += _gate(gate)
    blocks.append(f"{count} {'upstream' if upstream else 'downstream'}, as of {impact['at']}.")
    for owner, own in by_owner(hits).items():
        table = ["| Name | Type | Steps | Through | Last use | Certain |", "|---|---|--:|---|---|---|"]
        table += [_row(hit, names, impact["at"]) for hit in own]
        blocks += [f"### {owner_heading(owner)}", "\n".join(table)]
    if impact["omitted"]:
        blocks.append(f"{plural(impact['omitted'], 'more node')} left out.")
    return "\n\n".join([*blocks, *rests_on(impact)]) + "\n"


def by_owner(hits: list[Hit]) -> dict[str, list[Hit]]:
    """In order of the owners' names. Those with none come last, under an empty name."""
    grouped = defaultdict(list)
    for hit in hits:
        grouped[hit["node"]["owner"] or ""].append(hit)
    return {owner: grouped[owner] for owner in sorted(grouped, key=lambda owner: (not owner, owner))}


def rests_on(answer: Answer) -> list[str]:
    caveats = [*(warning["message"] for warning in answer["warnings"]), *map(describe_coverage, answer["coverage"])]
    return ["### What this answer rests on", "\n".join(f"- {prose(caveat)}" for caveat in caveats)] if caveats else []


def _gate(gate: Gate) -> list[str]:
    items = [f"- {code(user['name'])} ({user['type']}; {owner_heading(user['owner'] or '')})" for user in gate["users"]]
    if gate["verdict"] == "unknown":
        items += [f"- {prose(each['message'])} ({code(each['code'])})" for each in gate["blockers"]]
    verdict = _VERDICTS[gate["verdict"]].format(users=describe_users(gate), proofs=describe_proofs(gate))
    blocks = [verdict, "\n".join(items)] if items else [verdict]
    if checks := gate.get("checks"):
        rows = [f"| {each['name']} | {describe_check(each)} | {prose(each['detail'])} |" for each in checks]
        table = "\n".join(["| Check | Result | Detail |", "|---|---|---|", *rows])
        blocks += [f"Checked {describe_period(gate['period'])}:", table]
    return blocks


def _row(hit: Hit, names: dict[str, str], at: str) -> str:
    node = hit["node"]
    cells = [
        cell(names[node["id"]]),
        node["type"] + (" (tool)" if node["tool"] else ""),
        str(hit["distance"]),
        cell(names.get(hit["through"], hit["through"])),
        ago(hit["last_use"], at),
        "yes" if hit["certain"] else f"no: {prose(hit['doubt'])}" if hit["doubt"] else "no",
    ]
    return f"| {' | '.join(cells)} |"


def owner_heading(owner: str) -> str:
    """A plain handle such as `@shop/billing` is left as it is, so that the comment notifies its owner."""
    if not owner:
        return "No owner"
    return owner if re.fullmatch(r"@?[A-Za-z0-9][A-Za-z0-9 /-]*", owner) else code(owner)


def code(text: str) -> str:
    """Nothing inside a code span is a link, a mention or HTML."""
    text = printable(text).replace("\\|", "\\\u200b|")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if "`" in text or not text else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def cell(text: str) -> str:
    return code(text).replace("|", "\\|")


def prose(text: str) -> str:
    """Our sentences quote names, so any word with more than plain punctuation in it goes in a code span."""
    return " ".join(map(_word, printable(text).replace("`", "").split()))


def _word(word: str) -> str:
    core = word.rstrip(".,;:")
    if re.fullmatch(r"\(?[^\W_]+(?:[-'][^\W_]+|(?<=\d)[:.,]\d+)*\)?|", core):
        return word
    return cell(core) + word[len(core) :]
