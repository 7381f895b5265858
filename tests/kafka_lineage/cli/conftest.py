import json
import re
import subprocess
import sys
from dataclasses import dataclass

import pytest

from kafka_lineage.cli.main import main
from testbed.traffic import json_lines, shop


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs a command in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return Result(ending.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def audit_log(tmp_path):
    path = tmp_path / "audit.jsonl"
    path.write_text(json_lines(shop()))
    return path


@pytest.fixture(scope="module")
def start_server():
    """Runs `serve` on a free port, and gives its URL and its process."""
    processes = []

    def start(*arguments, env=None):
        command = [sys.executable, "-m", "kafka_lineage", "serve", "--port", "0", *map(str, arguments)]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env)
        processes.append(process)
        said = []
        for line in process.stderr:
            if found := re.search(r"Listening on (http://\S+)", line):
                return found[1], process
            said.append(line)
        raise AssertionError("".join(said))

    yield start
    for process in processes:
        process.kill()
        process.communicate()
