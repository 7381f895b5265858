"""Installs the Python packages and builds the page, where that is not done yet. It imports no library."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from demo.local.checks import UI, newer, page_is_stale
from demo.local.java import digest
from demo.local.process import ROOT, LaunchError, last_lines

VENV = ROOT / ".venv"


def python() -> str:
    """The interpreter that has the product installed. `DEMO_PYTHON` names one that you installed it for yourself."""
    return os.environ.get("DEMO_PYTHON") or str(VENV / "bin/python")


def install_packages() -> None:
    stamp = VENV / "demo-requirements.sha256"
    requirements = digest([ROOT / "pyproject.toml", ROOT / "constraints.txt"])
    if os.environ.get("DEMO_PYTHON") or (stamp.exists() and stamp.read_text() == requirements):
        return
    print("Installing the Python packages into .venv", flush=True)
    packages = ["--constraint", "constraints.txt", "--editable", "."]
    if shutil.which("uv"):
        if not Path(python()).exists():
            _run("uv", "venv", "--allow-existing", "--python", sys.executable, VENV)
        _run("uv", "pip", "install", "--python", python(), *packages)
    else:
        _run(sys.executable, "-m", "venv", VENV)
        _run(python(), "-m", "pip", "install", *packages)
    stamp.write_text(requirements)


def build_page() -> None:
    if newer([UI / "package-lock.json"], UI / "node_modules/.package-lock.json") and page_is_stale():
        _run("npm", "ci", "--no-audit", "--no-fund", folder=UI)
    if page_is_stale():
        _run("npm", "run", "build", folder=UI)


def _run(*command: str | Path, folder: Path = ROOT) -> None:
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode:
        raise LaunchError(f"`{' '.join(map(str, command))}` failed:\n{last_lines(done.stdout)}")
