"""The naming rules that a family's row chooses from. Each turns the row's templates into a dataset."""

import re

from kafka_lineage.config import ConnectorRow
from kafka_lineage.definitions import Ref
from kafka_lineage.identity import datasets
from kafka_lineage.sources.connect.family import hosts_in
from kafka_lineage.sources.connect.templates import Filler, slots

RULE_KEYS = {
    "jms": "jms.destination.type",
    "topic-folders": "topics.dir partitioner.class path.format format.class flush.size",
}
"""The settings that a rule needs or shows, beside those in the row."""

# Every customer signs in at these, so they do not tell whose data it is.
_SHARED_HOSTS = re.compile(r"://(login|test)\.salesforce\.com\b")


def dataset_of(row: ConnectorRow, filler: Filler) -> Ref | None:
    if not row.namespace:
        return None
    name = _topic_folder(filler) if row.naming == "topic-folders" else filler.text(row.dataset)
    space = _namespace(row, filler)
    is_path = row.naming in ("path", "topic-folders")
    is_named = any(slot.default is None for slot in slots(row.dataset, row.each, row.map, row.kcql))
    if name is None or not (name or (is_path and space not in ("file", None))):
        return None
    if space is None and not (is_named or filler.is_set(row.namespace)):
        return None
    if row.naming == "url":
        return _endpoint(row, filler, name)
    if space is None:
        unknown = filler.connector.unresolved(_scheme(row))
        return Ref("dataset", unknown, re.sub("/+", "/", name).rstrip("/") or "/" if is_path else name)
    if is_path:
        return _path(space, name)
    if row.naming == "jms" and filler.connector.get("jms.destination.type").lower() == "topic":
        # A queue and a topic may have one name.
        space += "/topics"
    return datasets.dataset(space, name)


def _scheme(row: ConnectorRow) -> str:
    return found[0] if (found := re.match(r"[\w+-]+", row.namespace)) else "storage"


def _namespace(row: ConnectorRow, filler: Filler) -> str | None:
    """None if the server is not known."""
    if row.namespace.endswith(":"):
        return None
    space, port = filler.address(row.namespace), filler.text(row.port)
    if space is None or port is None or _SHARED_HOSTS.search(space):
        return None
    if port and not port.isdigit():
        filler.connector.note("Its port is no number, so its server is not known.")
        return None
    if url := re.fullmatch(r"([\w+-]+)://([^/]*)(.*)", space, re.S):
        path = re.sub("/+", "/", url[3]).rstrip("/")
        return datasets.namespace(url[1], url[2], port) + path if url[2] or url[1] == "file" else None
    return space


def _path(space: str, path: str) -> Ref:
    if space == "file":
        return datasets.location(path)
    if space.startswith("abfss://") and "@" not in space:
        # Azure Data Lake's first folder is its container.
        container, _, path = path.strip("/").partition("/")
        space = space.replace("://", f"://{container}@")
    return datasets.location(space, path)


def _topic_folder(filler: Filler) -> str | None:
    """Where Confluent's storage sinks put a topic's files."""
    # Confluent Cloud names its partitioners without their package.
    partitioner = filler.connector.get("partitioner.class")
    if "." in partitioner and not partitioner.startswith("io.confluent."):
        filler.connector.note("Its partitioner is its own, and may put files elsewhere than in the folders shown.")
    return filler.text("{topics.dir=topics}/${topic}")


def _endpoint(row: ConnectorRow, filler: Filler, url: str) -> Ref | None:
    """Only the host is kept of most URLs. Two connectors that share a host need not share any data."""
    if whole := re.fullmatch(r"\w+://([^,]+)/([^/,]+)", url):
        return datasets.dataset(f"{_scheme(row)}://{whole[1]}", whole[2])
    filler.connector.note("A URL's path may hold a token, so only its host is shown.")
    host = hosts_in(url)
    return Ref("dataset", filler.connector.unresolved(_scheme(row)), host) if host else None
