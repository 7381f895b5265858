import subprocess
import sys

from demo.local.checks import UI
from demo.local.install import build_page


def test_the_pages_types_are_those_of_the_api():
    build_page()
    document = subprocess.check_output([sys.executable, "-m", "lineage_api.web.openapi"])
    types = subprocess.check_output(["node", "scripts/types.js"], input=document, cwd=UI)
    assert types.decode() == (UI / "src/api/schema.d.ts").read_text(), "run `npm run types` in ui/"
