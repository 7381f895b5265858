"""What start.sh and stop.sh run in local mode. Until the packages are installed, it imports no library."""

import argparse
import contextlib
import fcntl
import os
import shutil
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

from demo.local import checks, install
from demo.local.layout import Layout, run_folder
from demo.local.ledger import Ledger
from demo.local.process import LaunchError


@contextlib.contextmanager
def alone(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise LaunchError("Another start.sh or stop.sh is at work. Wait for it, or press Ctrl-C there.") from None
        yield


def prepare(layout: Layout) -> None:
    """Refuse early what would fail late, install, and go on in the interpreter that has the packages."""
    checks.check_tools()
    with alone(layout.folder):
        if not any(entry.running for entry in Ledger(layout.folder).entries):
            checks.check_ports(layout)
        install.install_packages()
    try:
        os.execvp(install.python(), [install.python(), "-m", "demo.local", "launch", *sys.argv[2:]])
    except OSError as error:
        raise LaunchError(f"Cannot run {install.python()}: {error.strerror}.") from None


def launch(layout: Layout) -> None:
    from demo.local.stack import Stack

    with alone(layout.folder):
        Stack(layout).start()


def stop(*, clean: bool) -> None:
    folder = run_folder()
    stopped = []
    if folder.exists():
        with alone(folder):
            stopped = Ledger(folder).stop_all()
            if clean:
                shutil.rmtree(folder)
    print(f"Stopped {', '.join(stopped)}." if stopped else "The local demo was not running.")
    if clean:
        print("Its data is removed.")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m demo.local")
    parser.add_argument("action", choices=["start", "launch", "stop"])
    parser.add_argument("--flink", action="store_true")
    parser.add_argument("--clean", action="store_true")
    options = parser.parse_args()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        if options.action == "stop":
            stop(clean=options.clean)
        else:
            (prepare if options.action == "start" else launch)(Layout.from_environment(flink=options.flink))
    except (LaunchError, TimeoutError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
