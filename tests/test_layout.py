"""Rules for the folders that import-linter does not read."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("folder", "forbidden"), [("tests", "benchmarks"), ("benchmarks", "tests"), ("testbed", "tests|benchmarks")]
)
def test_tests_and_benchmarks_share_code_only_through_the_testbed(folder, forbidden):
    files = list((ROOT / folder).rglob("*.py"))
    statement = re.compile(rf"^\s*(from|import) ({forbidden})\b", re.MULTILINE)
    assert files
    assert [path for path in files if statement.search(path.read_text())] == []
