"""What release 0.1.0 stored, opened by today's code. `make_stored.py` wrote the samples."""

import contextlib
import json
import tarfile
import time
from datetime import UTC, datetime

from tests.compatibility import questions
from tests.compatibility.product import HERE, Service

STORED = HERE / "stored"
MOMENT = datetime(2026, 3, 12, 9, 30, tzinfo=UTC)
"""Just after the newest event in `sources/`. The samples were written with the clock set to it."""
AT = "2026-03-12T09:45Z"
KEEP_TRACES = {"LINEAGE_TRACE_RETENTION": "3650d"}


def ahead(minutes):
    """What to add to the clock, so that it stands so many minutes after MOMENT."""
    return MOMENT.timestamp() + 60 * minutes - time.time()


def unpack(name, folder):
    with tarfile.open(STORED / name) as archive:
        archive.extractall(folder, filter="data")
    return folder


def facts(server):
    """Each fact of a server's export, by its kind and key."""
    _, *lines = questions.get(server, "/api/v1/export")["answer"]
    return {f"{line['fact']} {json.dumps(line['key'])}": line for line in lines}


def graph(server):
    return questions.get(server, f"/api/v1/graph?at={AT}&include={questions.EVERYTHING}")["answer"]


def export_answers(_folder):
    return {
        "graph": questions.ask("graph stored/export.jsonl.gz"),
        "columns": questions.ask("impact topic:shop.public.customers stored/export.jsonl.gz --column email"),
        "operators": questions.ask(f"trace operators {questions.JOB} stored/export.jsonl.gz --view flink"),
    }


def trace_answers(_folder):
    names = ("trace-jobs", "trace-operators-traced", "trace-search", "trace-window", "trace-hot")
    return {name: questions.ask(f"{questions.TRACES[name]} stored/trace.jsonl.gz") for name in names}


@contextlib.contextmanager
def folder_server(folder):
    data = unpack("data-folder.tar.xz", folder / "data")
    with Service(folder, "serve", "--data-dir", data, ahead=ahead(20), **KEEP_TRACES) as server:
        yield server.ready()


def folder_answers(folder):
    with folder_server(folder) as server:
        traces = ("trace-jobs", "trace-search", "trace-window")
        return {
            **{name: questions.get(server, f"/api/v1/{questions.SAME_OVER_HTTP[name]}") for name in traces},
            "graph": graph(server),
            "labelled": questions.get(server, f"/api/v1/nodes/topic:invoices?at={AT}"),
            "facts": list(facts(server).values()),
        }


SAMPLES = {"stored-export": export_answers, "stored-trace": trace_answers, "stored-folder": folder_answers}
