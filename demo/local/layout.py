"""Where the local demo keeps its files, and which ports it takes. `DEMO_*` variables override both."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from demo.local.process import LOOPBACK, ROOT, LaunchError

_DEFAULT_PORTS = {"kafka": 9092, "connect": 8083, "page": 8080, "flink": 8082}


def port_variable(service: str) -> str:
    return f"DEMO_{service.upper()}_PORT"


def run_folder() -> Path:
    # A subfolder, so that `stop.sh --clean` never removes a folder that the user named.
    return Path(os.environ.get("DEMO_RUN_DIR") or ROOT / ".run").resolve() / "local"


@dataclass(frozen=True)
class Layout:
    folder: Path
    ports: dict[str, int]
    flink: bool

    @classmethod
    def from_environment(cls, *, flink: bool) -> Self:
        ports = {}
        for service, default in _DEFAULT_PORTS.items():
            text = os.environ.get(port_variable(service)) or str(default)
            if not (text.isdecimal() and 0 < int(text) < 65536):
                raise LaunchError(f"{port_variable(service)} is {text!r}. Give a port from 1 to 65535.")
            if flink or service != "flink":
                ports[service] = int(text)
        if len(set(ports.values())) < len(ports):
            raise LaunchError(f"Each service needs a port of its own, but they have {ports}.")
        return cls(run_folder(), ports, flink)

    def url(self, service: str) -> str:
        return f"http://{LOOPBACK}:{self.ports[service]}"
