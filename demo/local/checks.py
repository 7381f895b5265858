"""What the local demo needs of this machine. It runs before anything is installed, so it imports no library."""

import re
import shutil
import socket
import subprocess
from pathlib import Path

from demo.local.layout import Layout, port_variable
from demo.local.process import LOOPBACK, ROOT, LaunchError

UI = ROOT / "ui"
PAGE = ROOT / "lineage_api/web/static/index.html"


def newer(sources: list[Path], product: Path) -> bool:
    return not product.exists() or any(source.stat().st_mtime > product.stat().st_mtime for source in sources)


def page_is_stale() -> bool:
    return newer([*UI.glob("*.*"), *UI.glob("src/**/*"), *UI.glob("public/**/*")], PAGE)


def check_tools() -> None:
    problems = [
        _problem("Java", ["java", "-version"], (17,), "a JDK: `apt install default-jdk` or `brew install openjdk`"),
        _missing("javac", "a full JDK, not only a runtime: `apt install default-jdk` or `brew install openjdk`"),
        _missing("mvn", "Maven: `apt install maven` or `brew install maven`"),
    ]
    if page_is_stale():
        problems.append(_problem("Node.js", ["node", "--version"], (20, 19), "it from https://nodejs.org"))
        problems.append(_missing("npm", "it with Node.js, from https://nodejs.org"))
    _refuse(problems)


def check_ports(layout: Layout) -> None:
    _refuse(
        [
            f"Port {port}, which {service} needs, is in use. Stop what holds it (`lsof -i :{port}` names it), "
            f"or set {port_variable(service)} to another."
            for service, port in layout.ports.items()
            if _busy(port)
        ]
    )


def _busy(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, port))
        except OSError:
            return True
    # On macOS the bind succeeds beside a listener on all addresses.
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((LOOPBACK, port)) == 0


def _missing(program: str, remedy: str) -> str | None:
    return None if shutil.which(program) else f"`{program}` is not on the PATH. Install {remedy}."


def _problem(name: str, command: list[str], least: tuple[int, ...], remedy: str) -> str | None:
    wanted = f"{name} {'.'.join(map(str, least))} or later is needed"
    if not shutil.which(command[0]):
        return f"{wanted}, and `{command[0]}` is not on the PATH. Install {remedy}."
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    found = re.search(r'(?:version "|^v)(\d+(?:\.\d+)*)', done.stdout, re.MULTILINE)
    if not found:
        return f"{wanted}, and `{' '.join(command)}` gives no version. Install {remedy}."
    if tuple(map(int, found[1].split("."))) < least:
        return f"{wanted}, and this is {found[1]}. Install {remedy}."
    return None


def _refuse(problems: list[str] | list[str | None]) -> None:
    if any(problems):
        raise LaunchError("\n".join(filter(None, problems)))
