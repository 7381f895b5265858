"""The questions whose answers are recorded, by name."""

import hashlib
import json
import re
import shlex
import time
from datetime import UTC, datetime

from tests.compatibility.product import Service, clock_ahead, run

ASKED_AT = datetime(2026, 12, 28, 23, tzinfo=UTC).timestamp()
"""The gate says how old the demo's recording is, so the clock is set to one day."""
JOB, ALERT, WINDOW, PAYMENT = "fraud-detection", "00bad029be9590c3", "310b1170598b778a", "06ca5be580f6f24e"
REPORTS = ("stale", "unread", "denied", "grants", "sensitive")
EVERYTHING = "internal,removed,denied,permitted,columns"

_DEMO = {
    "graph": "graph",
    "graph-everything": f"graph --include {EVERYTHING}",
    "graph-up-at": "graph --focus warehouse --direction up --depth 1 --at 2026-03-11T14:00Z",
    "graph-down": "graph --focus topic:card-payments --direction down",
    "graph-limit": "graph --focus billing --focus mailer --limit 5",
    "graph-type": "graph --type connector --type ksql-query --cluster shop",
    "graph-owner": "graph --owner @shop/risk",
    "graph-tag": "graph --tag pii",
    "graph-evidence": "graph --evidence declared --prefix orders",
    "graph-since": "graph --since 1h --window 1m --prefix orders.v",
    **{f"graph-{form}": f"graph --format {form}" for form in ("csv", "mermaid", "dot", "openlineage")},
    "impact": "impact topic:shop.public.orders",
    "impact-upstream": "impact warehouse --upstream --depth 3 --limit 10",
    "impact-column": "impact topic:shop.public.orders --column total --depth 2",
    "impact-column-name": "impact topic:shop.public.customers --column name",
    "impact-csv": "impact topic:shop.public.orders --format csv",
    "impact-markdown": "impact topic:shop.public.orders --format markdown",
    "impact-unknown": "impact no-such-node",
    "gate-used": "impact orders.v1 --fail-if-used",
    "gate-unsure": "impact orders.v1 --fail-if-used --ignore legacy-reports",
    "gate-unused": "impact orders.v1 --fail-if-used --ignore-owner @shop/finance --ignore order-bridge "
    "--accept feed-gap --accept feed-silent",
    "diff": "diff --from 30d",
    "diff-focus": "diff --from 2d --to 1h --focus warehouse --limit 20",
    **{f"report-{name}": f"report {name}" for name in REPORTS},
    **{f"report-{name}-csv": f"report {name} --format csv" for name in REPORTS},
    "report-sensitive-tag": "report sensitive --tag pii",
    "report-sensitive-column": "report sensitive --column *name*",
    "export": "export",
}
TRACES = {
    "trace-jobs": "trace jobs",
    "trace-operators": f"trace operators {JOB} --view flink",
    "trace-operators-traced": f"trace operators {JOB} --view trace",
    "trace-search": f"trace search {JOB} --kind sink --value card-7",
    "trace-search-key": f"trace search {JOB} --key card-7 --limit 5",
    "trace-backward": f"trace backward {ALERT} --likely --limit 25",
    "trace-forward": f"trace forward {PAYMENT} --limit 25",
    "trace-window": f"trace window {WINDOW}",
    "trace-state": f"trace state {JOB} card-7 --limit 10",
    "trace-slow": f"trace slow {JOB}",
    "trace-hot": f"trace hot {JOB}",
}
_FILES = ("audit.jsonl", "authorizer.log", "connectors.json", "mirror.properties", "pipeline.sql", "schemas.jsonl")
_AT = f"--at 2026-03-12T09:30Z --include {EVERYTHING}"
COMMANDS = {
    **{name: f"{line} --demo" for name, line in (_DEMO | TRACES).items()},
    **{f"file-{name.partition('.')[0]}": f"graph sources/{name} {_AT}" for name in _FILES},
    "files-configured": f"graph sources --config sources/lineage.toml {_AT}",
    "files-column": f"impact topic:orders@prod sources --config sources/lineage.toml --column email {_AT}",
    "spline": "spline sources/openlineage.jsonl",
}

# These routes give the answer that is recorded for the command of the same name.
SAME_OVER_HTTP = {
    "graph": "graph",
    "graph-everything": f"graph?include={EVERYTHING}",
    "graph-up-at": "graph?focus=warehouse&direction=up&depth=1&at=2026-03-11T14:00Z",
    "graph-type": "graph?type=connector&type=ksql-query&cluster=shop",
    "impact-column": "impact?node=topic:shop.public.orders&column=total&depth=2",
    "gate-unsure": "impact?node=orders.v1&fail_if_used=true&ignore=legacy-reports",
    "diff": "diff?from=30d",
    **{f"report-{name}": f"reports/{name}" for name in REPORTS},
    "trace-jobs": "flink/jobs",
    "trace-operators": f"flink/operators?job={JOB}&view=flink",
    "trace-search": f"flink/records?job={JOB}&kind=sink&value=card-7",
    "trace-backward": f"flink/records/{ALERT}/backward?likely=true&limit=25",
    "trace-forward": f"flink/records/{PAYMENT}/forward?limit=25",
    "trace-window": f"flink/records/{WINDOW}/window",
    "trace-state": f"flink/state?job={JOB}&key=card-7&limit=10",
    "trace-slow": f"flink/slow-operators?job={JOB}",
    "trace-hot": f"flink/hot-keys?job={JOB}",
}
ROUTES = {
    "http-overview": "/api/v1/overview",
    "http-search": "/api/v1/nodes?q=orders&limit=8",
    "http-topic": "/api/v1/nodes/topic:shop.public.customers",
    "http-application": "/api/v1/nodes/application:billing",
    "http-connector": "/api/v1/nodes/connector:shop-cdc",
    "http-flink-job": f"/api/v1/nodes/flink-job:{JOB}",
    "http-job": "/api/v1/nodes/daily_revenue",
    "http-record": f"/api/v1/flink/records/{ALERT}",
    "http-status": "/api/v1/status",
    "http-export": "/api/v1/export",
    "http-changes": "/api/v1/changes",
    "http-healthz": "/healthz",
    "http-readyz": "/readyz",
    "http-legacy-topics": "/lineage/topics",
    "http-legacy-graph": "/lineage/graph",
    "http-not-found": "/api/v1/impact?node=biling",
    "http-bad-question": "/api/v1/graph?at=never",
}


def demo_server(folder):
    return Service(folder, "serve", "--demo", ahead=ASKED_AT - time.time())


def ask(line):
    arguments = shlex.split(line)
    if "--format" not in arguments and arguments[0] not in ("export", "spline"):
        arguments += ["--format", "json"]
    with clock_ahead(ASKED_AT - time.time()):
        status, out, _ = run(*arguments)
    return {"status": status, "answer": parsed(out)}


def get(server, path):
    with server.http.stream("GET", path) as reply:
        kind = reply.headers["content-type"].partition(";")[0]
        if kind == "text/event-stream":
            answer = next(line for line in reply.iter_lines() if line.startswith("event:"))
        else:
            answer = parsed(reply.read().decode())
    if path == "/api/v1/status":
        for holder in (answer, *answer["sources"]):
            holder |= {key: type(holder[key]).__name__ for key in holder.keys() & {"version", "now", "age_seconds"}}
    return {"status": reply.status_code, "type": kind, "answer": answer}


def parsed(text):
    """JSON, JSON lines or lines of text. A long bitmap of minutes or hours is kept as its digest."""
    text = re.sub(r'"[0-9a-f]{65,}"', lambda hit: f'"#{hashlib.sha256(hit[0].encode()).hexdigest()[:12]}"', text)
    if text.startswith('{"kafka-lineage-export"'):
        # Saved Flink replies are keyed by digests of their paths, which differ from one checkout to the next.
        text = re.sub(r'(?<="flink:",")[0-9a-f]{12} [0-9a-f]{12}|(?<="folder":")[0-9a-f]{12}', "PATH", text)
        header, *facts = text.splitlines()
        text = "\n".join([header, *sorted(facts)])
    try:
        return json.loads(text)
    except ValueError:
        try:
            return [json.loads(line) for line in text.splitlines()]
        except ValueError:
            return text.splitlines()
