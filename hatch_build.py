"""Puts the built UI and the examples in the wheel. Git holds neither in the place where the package looks."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

STATIC = "lineage_api/web/static"
EXAMPLES = "kafka_lineage/loading/examples"


class AssetsHook(BuildHookInterface):
    _scratch: tempfile.TemporaryDirectory[str] | None = None

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        build_data["force_include"][str(root / "examples")] = EXAMPLES
        choice = os.environ.get("LINEAGE_BUILD_UI", "build")
        if choice not in ("build", "prebuilt", "none"):
            raise SystemExit("LINEAGE_BUILD_UI must be build, prebuilt or none.")
        if choice == "none":
            return
        static = root / STATIC if choice == "prebuilt" else self._build_ui(root)
        if not (static / "index.html").is_file():
            raise SystemExit(f"{STATIC} holds no built UI. Run `npm ci && npm run build` in ui/.")
        build_data["force_include"][str(static)] = STATIC

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self._scratch:
            self._scratch.cleanup()

    def _build_ui(self, root: Path) -> Path:
        npm = shutil.which("npm")
        if npm is None:
            raise SystemExit(
                "Building the UI needs Node.js 20.19 or later. Install it, "
                "or set LINEAGE_BUILD_UI=none for the commands and the API without the page."
            )
        # In a copy, because `npm ci` would empty the node_modules of whoever is working in ui/.
        self._scratch = tempfile.TemporaryDirectory(prefix="kafka-lineage-ui-")
        copy = Path(self._scratch.name)
        shutil.copytree(root / "ui", copy / "ui", ignore=shutil.ignore_patterns("node_modules"))
        for arguments in (["ci", "--include=dev", "--prefer-offline", "--no-audit", "--no-fund"], ["run", "build"]):
            if subprocess.run([npm, *arguments], cwd=copy / "ui", check=False).returncode:
                raise SystemExit(f"`npm {' '.join(arguments[:2])}` failed in ui/; its output is above.")
        return copy / STATIC
