import csv
import io
import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from kafka_lineage.config import Config, Label
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import GateOptions, QueryScope
from kafka_lineage.render.diagrams import dot, mermaid
from kafka_lineage.render.layout import arrange
from kafka_lineage.render.markdown import impact_markdown
from kafka_lineage.render.page import html_page
from kafka_lineage.render.sheets import graph_csv, impact_csv, report_csv
from kafka_lineage.render.text import ago, printable
from testbed.traffic import START, facts_of, read, shop, write

HOSTILE = [
    '"]; n9 --> n0 %% "quoted" \\',
    "</text><script>alert(1)</script><img src=x onerror=alert(1)> &amp;",
    "=HYPERLINK(A1);+B2",
    " @SUM(A1)",
    "two\nlines\r\x1b[31m",
    "a|b \\| `c` **d** [e](http://e.example) @everyone #1 $$x$$ fa:fa-user _f_",
]
SCOPE = QueryScope(now=START, include="denied")


@pytest.fixture(scope="module")
def lineage():
    events = [*shop(), *(read("billing", name) for name in HOSTILE), *(write("billing", name) for name in HOSTILE)]
    return Lineage(facts_of(events), Config(labels=(Label(match="invoices", owner=HOSTILE[-1]),)))


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.append(data)


def test_no_cell_of_a_sheet_is_a_formula(lineage):
    graph = lineage.graph(SCOPE)
    rows = list(csv.DictReader(io.StringIO(graph_csv(graph), newline="")))
    assert len(rows) == len(graph["edges"])
    assert {row["source_name"].removeprefix("'") for row in rows} >= set(HOSTILE)
    sheets = graph_csv(graph), impact_csv(lineage.impact(SCOPE, "orders")), report_csv(lineage.report(SCOPE, "unread"))
    cells = [cell for sheet in sheets for row in csv.reader(io.StringIO(sheet, newline="")) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_mermaid_holds_only_our_statements(lineage):
    graph = lineage.graph(SCOPE)
    _, *lines = mermaid(graph).splitlines()
    label = r'"((?:[\w .,/-]|#\d+;)+)(?:<br/>application)?"'
    nodes = [re.fullmatch(rf"    n\d+[(\[]+{label}[)\]]+", line) for line in lines[: len(graph["nodes"])]]
    names = {re.sub(r"#(\d+);", lambda entity: chr(int(entity[1])), node[1]) for node in nodes}
    assert names == {printable(node["name"]) for node in graph["nodes"]}
    arrows = [line.split()[1] for line in lines[len(nodes) :]]
    assert sorted(arrows) == ["-->"] * (len(graph["edges"]) - 1) + ["-.-x|denied|"]


def test_dot_holds_only_our_statements(lineage):
    graph = lineage.graph(SCOPE)
    bare = re.sub(r'"(?:[^"\\\n]|\\.)*"', "S", dot(graph))
    assert (bare.count("->"), bare.count("S [label=S") - 1) == (len(graph["edges"]), len(graph["nodes"]))
    assert not {'"', "<", "&"} & set(bare)


def test_the_page_shows_names_as_text_and_loads_nothing(lineage):
    page = Parsed(html_page(lineage.graph(SCOPE)))
    assert page.tags.count("script") == 1
    assert not {"src", "href", "onerror"} & page.attributes
    assert set(page.texts) >= set(map(printable, HOSTILE))


def test_markdown_is_grouped_by_owner_and_names_stay_code(lineage):
    scope = QueryScope(now=START, warnings=tuple({"code": "odd", "message": f"Of {name}."} for name in HOSTILE))
    impact = lineage.impact(scope, "orders", gate=GateOptions())
    html = MarkdownIt("commonmark").enable("table").render(impact_markdown(impact))
    page = Parsed(html)
    assert set(page.tags) <= {
        "h2",
        "h3",
        "p",
        "ul",
        "li",
        "code",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
        "strong",
    }
    assert (page.tags.count("strong"), page.tags.count("td")) == (1, 6 * len(impact["affected"]) + 3 * 4)
    assert {text.replace("\u200b", "") for text in page.texts} >= set(map(printable, HOSTILE))
    assert "@" not in re.sub("<code>.*?</code>", "", html)
    assert html.index("<h3><code>a|b") < html.index("invoices") < html.index("<h3>No owner")


def test_a_large_ring_is_laid_out_with_one_edge_going_back():
    nodes = [f"n{number}" for number in range(5000)]
    edges = list(zip(nodes, [*nodes[1:], nodes[0]], strict=True))
    places = arrange([*nodes, "alone"], edges)
    assert len(set(places.values())) == 5001
    assert sum(places[target][0] <= places[source][0] for source, target in edges) == 1


@pytest.mark.parametrize(
    ("time", "said"),
    [("2026-01-05T08:59:55Z", "just now"), ("2026-01-05T05:30:00.250Z", "3 h ago"), (None, "not seen")],
)
def test_times_for_people(time, said):
    assert ago(time, "2026-01-05T09:00:00Z") == said
