"""The check of a schema in words, and as a comment for a pull request."""

from collections.abc import Callable

from kafka_lineage.answers import Hit
from kafka_lineage.render.markdown import by_owner, cell, code, owner_heading, prose, rests_on
from kafka_lineage.render.text import ago, display_names, plural
from kafka_lineage.schema_answers import SchemaChange, SchemaCheck

WHOLE = "(the record)"
LOSING = "These use a field that goes away. They can still read, but get no more values for it"


def describe_schema_verdict(check: SchemaCheck, owner: Callable[[str], str] = str) -> tuple[str, str]:
    """The verdict in a word or two, and in a sentence."""
    breaking = sum(change["breaks"] for change in check["changes"])
    changes = plural(breaking, "breaking change")
    if check["verdict"] == "breaks":
        nodes = [hit["node"] for hit in check["affected"] if not hit["node"]["tool"]]
        owners = sorted({node["owner"] for node in nodes if node["owner"]})
        talk = f" Talk to {', '.join(map(owner, owners))}." if owners else ""
        unowned = sum(not node["owner"] for node in nodes)
        rest = f" No owner is known for {unowned:,} of them." if unowned else ""
        return "Breaks", f"{changes} can reach {plural(len(nodes), 'node')}.{talk}{rest}"
    if check["verdict"] == "unknown":
        return "Not known", "No reader is known to break, but the warnings say why one may."
    if breaking:
        return "Safe", f"It has {changes}, but no reader was found that would be affected."
    return "Safe", "No change breaks a reader." if check["changes"] else "No field changes."


def describe_effect(change: SchemaChange) -> str:
    return "yes" if change["breaks"] else "only a replay" if change["breaks_replay"] else "no"


def check_markdown(check: SchemaCheck) -> str:
    word, sentence = describe_schema_verdict(check, owner_heading)
    blocks = [
        f"## Schema of topic {code(check['node']['name'])}",
        f"**{word}.** {sentence}",
        f"Compared with version {check['version']} of {code(check['subject'])}, as of {check['at']}.",
    ]
    if check["changes"]:
        rows = map(_change_row, check["changes"])
        blocks.append("\n".join(["| Field | Change | Breaks | Detail |", "|---|---|---|---|", *rows]))
    blocks += _tables(check, check["affected"], "###")
    if check["losing"]:
        blocks += ["### Fields that go away", f"{LOSING}.", *_tables(check, check["losing"], "####")]
    return "\n\n".join([*blocks, *rests_on(check)]) + "\n"


def _change_row(change: SchemaChange) -> str:
    field = cell(change["field"]) if change["field"] else WHOLE
    return f"| {field} | {change['change']} | {describe_effect(change)} | {prose(change['detail'])} |"


def _tables(check: SchemaCheck, hits: list[Hit], heading: str) -> list[str]:
    names = display_names([check["node"], *(hit["node"] for hit in hits)])
    blocks = []
    for owner, own in by_owner(hits).items():
        table = ["| Name | Type | Steps | Columns | Last use | Certain |", "|---|---|--:|---|---|---|"]
        for hit in own:
            cells = [
                cell(names[hit["node"]["id"]]),
                hit["node"]["type"] + (" (tool)" if hit["node"]["tool"] else ""),
                str(hit["distance"]),
                ", ".join(map(cell, hit.get("columns", ()))),
                ago(hit["last_use"], check["at"]),
                "yes" if hit["certain"] else f"no: {prose(hit['doubt'] or '')}",
            ]
            table.append(f"| {' | '.join(cells)} |")
        blocks += [f"{heading} {owner_heading(owner)}", "\n".join(table)]
    return blocks
