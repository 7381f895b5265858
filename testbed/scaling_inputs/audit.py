"""Audit logs, in each dialect and container."""

import gzip
import json
from collections.abc import Callable, Iterable

import msgspec

from kafka_lineage.times import format_time
from testbed.scaling_inputs.sample import START, Sample, case, each, fetch, lines


def repeats(count: int, written: Callable[[int, int, int], str] = fetch) -> list[str]:
    return [written(n % 10, n % 10, START + n) for n in range(count)]


def repeated(count: int, content: str | bytes) -> Sample:
    return Sample({"audit": content}, each(min(count, 10), "t#", "a#x"), requests=count)


@case("Audit, Confluent", "lines", 8000)
def audit_lines(count: int) -> Sample:
    return repeated(count, "\n".join(repeats(count)))


@case("Audit, gzipped UTF-16", "lines", 4000)
def audit_packed(count: int) -> Sample:
    return repeated(count, gzip.compress("\r\n".join(repeats(count)).encode("utf-16"), 1))


@case("Audit, an array on one line", "events", 600)
def audit_array(count: int) -> Sample:
    return repeated(count, f"[{','.join(repeats(count))}]")


@case("Audit, pretty-printed", "events", 600)
def audit_pretty(count: int) -> Sample:
    return repeated(count, msgspec.json.format(f"[{','.join(repeats(count))}]"))


@case("Audit, kcat's JSON", "lines", 600)
def audit_wrapped(count: int) -> Sample:
    records = ({"topic": "audit", "offset": n, "payload": text} for n, text in enumerate(repeats(count)))
    return repeated(count, lines(records))


@case("Audit, Confluent Cloud", "lines", 800)
def audit_cloud(count: int) -> Sample:
    def request(app: int, topic: int, at: int) -> str:
        data = {
            "methodName": "kafka.Fetch",
            "cloudResources": [{"resource": {"type": "TOPIC", "resourceId": f"t{topic}"}}],
            "authenticationInfo": {"principal": {"confluentServiceAccount": {"resourceId": f"a{app}x"}}},
        }
        return json.dumps({"type": "io.confluent.kafka.server/request", "time": format_time(at), "data": data})

    return repeated(count, "\n".join(repeats(count, request)))


def redpanda(app: int, topics: Iterable[int], at: int) -> str:
    api = {"operation": "fetch", "service": {"name": "kafka rpc protocol"}}
    resources = [{"name": f"t{topic}", "type": "topic"} for topic in topics]
    actor = {"user": {"name": f"a{app}x"}}
    return json.dumps({"class_uid": 6003, "time": at, "api": api, "actor": actor, "resources": resources})


@case("Audit, Redpanda", "lines", 800)
def audit_redpanda(count: int) -> Sample:
    return repeated(count, "\n".join(repeats(count, lambda app, topic, at: redpanda(app, [topic], at))))


@case("Audit, Redpanda", "topics in one event", 300)
def audit_wide_event(count: int) -> Sample:
    return Sample({"audit": redpanda(0, range(count), START)}, each(count, "t#", "a0x"), requests=count)


@case("Authorizer log", "lines", 800)
def authorizer_log(count: int) -> Sample:
    def decision(app: int, topic: int, at: int) -> str:
        return (
            f"[{format_time(at)}] DEBUG Principal = User:a{app}x is Allowed operation = READ from host = 10.0.0.1"
            f" on resource = Topic:LITERAL:t{topic} for request = Fetch with resourceRefCount = 1"
        )

    return repeated(count, "\n".join(repeats(count, decision)))


@case("Audit", "applications", 100)
def audit_applications(count: int) -> Sample:
    return Sample({"audit": "\n".join(fetch(n, n) for n in range(count))}, each(count, "t#", "a#x"), requests=count)


@case("Audit", "files", 80)
def audit_files(count: int) -> Sample:
    files = {f"audit.{n}": text for n, text in enumerate(repeats(count))}
    return Sample(files, each(min(count, 10), "t#", "a#x"), requests=count)


@case("Audit", "kilobytes in one event", 1500)
def audit_long_event(count: int) -> Sample:
    return repeated(1, json.dumps(json.loads(fetch(0, 0)) | {"notes": ["x" * 96] * (10 * count)}, indent=1))
