"""Reads the manual, for the tests that hold it to the code."""

import re

from demo.local.process import ROOT

PAGES = [
    "../README.md",
    "../CONTRIBUTING.md",
    *sorted(str(path.relative_to(ROOT / "docs")) for path in (ROOT / "docs").rglob("*.md")),
]


def page(name):
    """The text of a page in docs/. With `#anchor`, only that section."""
    file, _, anchor = name.partition("#")
    text = (ROOT / "docs" / file).read_text()
    if anchor:
        return re.search(rf"^## {anchor.replace('-', '.')}\n.*?(?=^## |\Z)", text, re.I | re.M | re.S)[0]
    return text


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)
