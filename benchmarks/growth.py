"""How the CPU time of each question and output format grows with ten times the estate, on awkward shapes.

Each is run ten times on the small estate and then once on the large, so that both meet the same noise. The median of a
few such pairs counts.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from typing import get_args

from kafka_lineage.answers import ReportName
from kafka_lineage.config import Config, Label
from kafka_lineage.facts import FactSet
from kafka_lineage.files.export import export_chunks
from kafka_lineage.garbage import collect_seldom
from kafka_lineage.questions.lineage import Lineage
from kafka_lineage.questions.scope import GateOptions, QueryScope
from kafka_lineage.render.diagrams import dot, mermaid
from kafka_lineage.render.markdown import impact_markdown
from kafka_lineage.render.page import html_page
from kafka_lineage.render.sheets import graph_csv, impact_csv
from testbed.shapes import NOW, SHAPES, feeds

CONFIG = Config(labels=(Label(match="topic:t0", tags=("pii",)), Label(match="topic:t0", column="email", tags=("id",))))
GROWTH = 10
PAIRS = 3
NOTICEABLE = 0.02
"""Seconds. The growth of anything quicker is mostly noise."""


def jobs(facts: FactSet) -> dict[str, Callable[[], object]]:
    lineage, scope = Lineage(facts, CONFIG), QueryScope(now=NOW, live=True)
    graph, impact = lineage.graph(scope), lineage.impact(scope, "topic:t0")
    return {
        "rebuild": lambda: Lineage(facts, CONFIG),
        "graph": lambda: lineage.graph(scope),
        "graph with a limit": lambda: lineage.graph(scope, limit=100),
        "graph with columns": lambda: lineage.graph(QueryScope(now=NOW, live=True, include="columns")),
        "graph with ACLs": lambda: lineage.graph(QueryScope(now=NOW, live=True, include="permitted,denied")),
        "focused graph": lambda: lineage.graph(scope, ["topic:t0"]),
        "impact": lambda: lineage.impact(scope, "topic:t0"),
        "impact upstream": lambda: lineage.impact(scope, "topic:t1", upstream=True),
        "impact of a column": lambda: lineage.impact(scope, "topic:t0", column="email"),
        "gate": lambda: lineage.impact(scope, "topic:t0", limit=100, gate=GateOptions()),
        "diff": lambda: lineage.diff(scope, "20d"),
        "focused diff": lambda: lineage.diff(scope, "20d", focus="topic:t0"),
        "search": lambda: lineage.search(scope, "app"),
        "details": lambda: lineage.details(scope, "topic:t0"),
        "overview": lambda: lineage.overview(scope),
        "active clients": lambda: lineage.active_clients(scope),
        **{f"report {name}": partial(lineage.report, scope, name) for name in get_args(ReportName)},
        "report sensitive, by column": lambda: lineage.report(scope, "sensitive", column="email"),
        **{render.__name__: partial(render, graph) for render in (mermaid, dot, html_page, graph_csv)},
        **{render.__name__: partial(render, impact) for render in (impact_markdown, impact_csv)},
        "export": lambda: list(export_chunks(facts)),
    }


def cpu_seconds(job: Callable[[], object], times: int) -> float:
    started = time.process_time()
    for _ in range(times):
        job()
    return (time.process_time() - started) / times


def measure(shape: str, size: int) -> tuple[dict[str, float], dict[str, float]]:
    """By job, its growth, and its seconds on the large estate."""
    small, large = (jobs(FactSet([*feeds(), *SHAPES[shape](each)])) for each in (size // GROWTH, size))
    growth, seconds = {}, {}
    for name in large:
        pairs = [(cpu_seconds(small[name], GROWTH), cpu_seconds(large[name], 1)) for _ in range(PAIRS)]
        growth[name], seconds[name] = sorted((long / short, long) for short, long in pairs)[PAIRS // 2]
    return growth, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    collect_seldom()
    size = 500 if parser.parse_args().quick else 2000
    print(f"| Shape, {size:,} against {size // GROWTH:,} | Rebuild | Median of all | Grows most | Takes longest |")
    print("|---|--:|--:|---|---|")
    for shape in SHAPES:
        growth, large = measure(shape, size)
        worst = max(growth, key=lambda name: (large[name] >= NOTICEABLE, growth[name]))
        slowest, median = max(large, key=large.__getitem__), sorted(growth.values())[len(growth) // 2]
        print(
            f"| {shape} | {growth['rebuild']:.1f} | {median:.1f} | {worst}, {growth[worst]:.1f} "
            f"| {slowest}, {1000 * large[slowest]:,.0f} ms |",
            flush=True,
        )


if __name__ == "__main__":
    main()
