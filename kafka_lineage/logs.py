"""Logs on standard error, as text or as one JSON object a line."""

import json
import logging
import re

from kafka_lineage.settings import Settings
from kafka_lineage.times import format_time

# These narrate every rebalance and retry. What matters of that is logged by our own code.
_LIBRARY_LEVELS = {
    "faust": logging.ERROR,
    "mode": logging.ERROR,
    "aiokafka": logging.CRITICAL,
    "httpx": logging.WARNING,
    # Faust logs for our subclasses of its services under their modules' names.
    "kafka_lineage.kafka.faust.driver": logging.ERROR,
    "kafka_lineage.kafka.faust.table": logging.ERROR,
}


class _Formatter(logging.Formatter):
    def __init__(self, service: str, *, as_json: bool) -> None:
        super().__init__()
        self._service = service
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time, level, message = format_time(int(record.created * 1000)), record.levelname.lower(), record.getMessage()
        trace = self.formatException(record.exc_info) if record.exc_info else ""
        if self._as_json:
            entry = {"time": time, "level": level, "service": self._service, "logger": record.name, "message": message}
            return json.dumps(entry | ({"exception": trace} if trace else {}))
        # A message may quote a client's text, which must not forge a line or steer the terminal.
        message = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in message)
        return f"{time} {level} {self._service}: {message}\n{trace}".rstrip()


class _Repeats(logging.Filter):
    """While a broker is away, clients say so every second. Once a minute is enough."""

    def __init__(self) -> None:
        super().__init__()
        self._minute = 0.0
        self._said: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name not in ("librdkafka", "kafka_lineage.kafka.faust.driver") or record.exc_info:
            return True
        if record.created - self._minute > 60:
            self._minute, self._said = record.created, set()
        gist = re.sub(r"#\w+-\d+|after \d+ms.*", "", record.getMessage())
        is_new = gist not in self._said
        self._said.add(gist)
        return is_new


def configure_logs(settings: Settings, service: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(service, as_json=settings.log_format == "json"))
    handler.addFilter(_Repeats())
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name, level in _LIBRARY_LEVELS.items():
        logging.getLogger(name).setLevel(level)
