"""Lines of Apache Kafka's `kafka.authorizer.logger`. They name no cluster and no client id."""

import re
from datetime import datetime

from kafka_lineage.errors import BadInput
from kafka_lineage.sources.audit.check import AUTHORIZER_LOG, Check, pascal_case
from kafka_lineage.sources.audit.dialect import Dialect
from kafka_lineage.times import to_millis

_LINE_LIMIT = 8192
_START = "Principal = "
_DECISION = re.compile(
    r"(?P<principal>.+?) is (?P<outcome>Allowed|Denied) [Oo]peration = (?P<operation>\w+) from host = (?P<host>\S+)"
    r"(?: via listener \S+)? on resource = (?P<type>\w+):(?:(?i:LITERAL|PREFIXED|UNKNOWN|ANY|MATCH):)?(?P<resource>.*?)"
    # Something must follow the name, or a line that was cut short would give a topic that does not exist.
    r"(?: for request = (?P<method>\w+)| \([\w.$]+\)| with resourceRefCount| based on rule)"
)
_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d(?:[.,]\d+)?)(Z|[+-]\d\d:?\d\d)?")


def is_decision(value: bytes) -> bool:
    return _START.encode() in value and b" on resource = " in value


def checks_of(value: bytes) -> list[Check]:
    """A time with no zone, which is log4j's default, is taken as UTC."""
    line = value[:_LINE_LIMIT].decode(errors="replace")
    decision = _DECISION.match(line.partition(_START)[2])
    if not decision:
        raise BadInput("an authorizer log line is cut short or in an unknown form")
    operation, kind = pascal_case(decision["operation"]), pascal_case(decision["type"])
    granted = decision["outcome"] == "Allowed"
    stamp = _TIME.search(line)
    if not stamp:
        raise BadInput("an authorizer log line has no time; put %d in the log pattern")
    return [
        Check(
            dialect=AUTHORIZER_LOG,
            cluster="",
            time=to_millis(datetime.fromisoformat(f"{stamp[1]}T{stamp[2]}{stamp[3] or ''}")),
            method=pascal_case(decision["method"] or _implied_request(operation, kind, granted)),
            principal=decision["principal"],
            address=decision["host"],
            operation=operation,
            resource_type=kind,
            resource=decision["resource"],
            granted=granted,
        )
    ]


def _implied_request(operation: str, resource_type: str, granted: bool) -> str:
    """Older brokers name no request. Only a producer needs Write on a topic."""
    if resource_type != "Topic":
        return ""
    if operation == "Read" and granted:
        raise BadInput("an authorizer log line does not name its request, so a read cannot be told from a commit")
    return {"Write": "Produce", "Read": "Fetch"}.get(operation, "")


DIALECT = Dialect(is_decision, read_line=checks_of)
