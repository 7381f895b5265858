"""`python -m tests.compatibility.record NAME...` records answers anew. A NAME may be a pattern, such as 'report-*'."""

import contextlib
import fnmatch
import functools
import sys
import tempfile
from pathlib import Path

from testbed.brokers import new_broker
from tests.compatibility import cluster, questions, recorded, stored
from tests.compatibility.surface import SURFACES


def main(patterns):
    with contextlib.ExitStack() as stack:

        def folder():
            return Path(stack.enter_context(tempfile.TemporaryDirectory()))

        @functools.cache
        def server():
            return stack.enter_context(questions.demo_server(folder())).ready()

        def upgraded():
            with new_broker(folder()) as broker, cluster.upgraded(broker, folder()) as today:
                return today.answers()

        ways = {
            **{name: functools.partial(questions.ask, line) for name, line in questions.COMMANDS.items()},
            **{name: lambda path=path: questions.get(server(), path) for name, path in questions.ROUTES.items()},
            "http-metrics": lambda: server().metrics(),
            **SURFACES,
            **{name: lambda read=read: read(folder()) for name, read in stored.SAMPLES.items()},
            "stored-cluster": upgraded,
        }
        if not patterns or not all(fnmatch.filter(ways, pattern) for pattern in patterns):
            sys.exit(f"Name some of: {' '.join(ways)}")
        for name, answer in ways.items():
            if any(fnmatch.fnmatch(name, pattern) for pattern in patterns):
                recorded.save(name, answer())
                print(name)


if __name__ == "__main__":
    main(sys.argv[1:])
