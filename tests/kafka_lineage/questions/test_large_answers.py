"""Questions that rank, cut or refuse a long list give what sorting all of it would."""

from dataclasses import replace

import pytest

from kafka_lineage.config import Config, Label
from kafka_lineage.errors import BadQuestion
from kafka_lineage.facts import Action, Activity, ActivityKey, FactSet, History
from kafka_lineage.questions import diff, search
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import QueryScope
from kafka_lineage.times import DAY, HOUR, MINUTE
from testbed.large_estate import CLUSTER, estate, topic

NOW = 20_000 * DAY
SCOPE = QueryScope(now=NOW, live=True)
LABELS = (
    Label(match=f"topic:{topic(3)}", tags=("team secret",)),
    Label(match="app1*", owner="ann"),
    Label(match="app2*", owner="bo"),
    Label(match="topic:*7", internal=True),
)


@pytest.fixture(scope="module")
def lineage():
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(search, "_BUCKETS", 3)
        return Lineage(FactSet(estate(1000, NOW)), Config(labels=LABELS))


def score(node, word):
    """Of its best match: a name beats any other text that is as close, by a step and a half."""
    texts = (node["groups"], node["client_ids"], node["principals"], [node["owner"] or ""], node["tags"])
    scores = []
    for kind, text in ((kind, text.casefold()) for kind, own in enumerate(([node["name"]], *texts)) for text in own):
        if word in text:
            before = text.partition(word)[0]
            closeness = 0 if text == word else 1 if not before else 2 if before[-1] in " .-:" else 3
            scores.append((2 * closeness + 3 * bool(kind), kind))
    return min(scores, default=None)


@pytest.mark.parametrize("text", ["team", "events", "e", "1", "app1", "secret", "t1 events", "svc ann", "an", "none"])
def test_search_gives_the_best_and_counts_the_rest(lineage, text):
    first, *others = sorted(text.split(), key=lambda word: (-len(word), word))
    nodes = lineage.graph(replace(SCOPE, include="internal"))["nodes"]
    found = [node for node in nodes if all(score(node, word) for word in (first, *others))]
    ranks = sorted((node["internal"], score(node, first), len(node["name"]), node["name"]) for node in found)
    answer = lineage.search(SCOPE, text, limit=300)
    assert sorted(node["name"] for node in answer["nodes"]) == sorted(rank[-1] for rank in ranks)
    answer = lineage.search(SCOPE, text, limit=4)
    assert {node["name"] for node in answer["nodes"]} <= {rank[-1] for rank in ranks[:8]}
    assert [(node["internal"], score(node, first)) for node in answer["nodes"]] == [rank[:2] for rank in ranks[:4]]
    assert answer["omitted"] == max(0, len(found) - 4)


@pytest.mark.parametrize(
    "ask",
    [
        lambda lineage, scope, limit: lineage.graph(scope, limit=limit),
        lambda lineage, scope, limit: lineage.graph(scope, [topic(0)], limit=limit),
        lambda lineage, scope, limit: lineage.graph(scope, [topic(0)] if limit else [], depth=0, group_by="owner"),
        lambda lineage, scope, limit: lineage.impact(scope, topic(0), limit=limit),
        lambda lineage, scope, limit: lineage.diff(scope, "1h", limit=limit),
    ],
)
def test_an_answer_that_would_list_too_much_is_refused_and_a_narrower_one_is_not(lineage, ask):
    bounded = replace(SCOPE, largest=100)
    with pytest.raises(BadQuestion, match="more than 100 nodes"):
        ask(lineage, bounded, None)
    assert ask(lineage, bounded, 10) == ask(lineage, SCOPE, 10)


def test_a_diff_keeps_the_newest_changes_without_holding_all(monkeypatch):
    def flickering(number):
        times = (NOW - DAY + run * run * 4 * MINUTE + number % 3 * MINUTE for run in range(19))
        return Activity(ActivityKey(CLUSTER, f"User:u{number}", f"app{number}", Action.READ, "t"), History.of([*times]))

    feed = History.of(range(NOW - DAY - HOUR, NOW + 1, MINUTE))
    facts = [
        Activity(ActivityKey(CLUSTER, "", "", Action.FEED, "confluent", "reads"), feed),
        *map(flickering, range(9)),
    ]
    lineage = Lineage(FactSet(facts))
    whole = lineage.diff(SCOPE, "12h")["changed"]
    monkeypatch.setattr(diff, "_SORTED_AT_ONCE", 5)
    cut = lineage.diff(SCOPE, "12h", limit=7)
    assert len(whole) > 50
    assert (cut["changed"], cut["omitted"]) == (whole[-7:], len(whole) - 7)
    assert whole == [change for change in lineage.diff(SCOPE, "2d")["changed"] if change["at"] >= whole[0]["at"]]
