"""What we keep of an event's facets: a short list of them, each reduced to a plain, bounded value with no secret.

A value of None says that the facet was deleted. Any other facet, and any part of the wrong shape, is passed over.
"""

from collections.abc import Callable, Mapping
from typing import Any

from kafka_lineage.facts import Json
from kafka_lineage.secrets import LINE_LIMIT, first_line
from kafka_lineage.sources.openlineage.events import NAME_LIMIT, Dataset, Event, Facets
from kafka_lineage.sources.openlineage.secrets import bare_address, bare_name, scrub

TAG_LIMIT = 5000
DEPTH_LIMIT = 20
SQL_LIMIT = 20_000
TEXT_LIMIT = 2000
LIST_LIMIT = 100

_Reader = Callable[[Facets], Json]


def identity(dataset: Dataset) -> tuple[str, str]:
    return bare_address(dataset.namespace), bare_name(dataset.name)


def of_dataset(dataset: Dataset) -> dict[str, Json]:
    return _read(dataset.facets, _DATASET_READERS)


def of_job(event: Event) -> dict[str, Json]:
    """The job's facets, and those of the run that say something lasting about the job."""
    run = event.run.facets if event.run else None
    return _read(run, _RUN_READERS) | _read(event.job.facets if event.job else None, _JOB_READERS)


def error_of(event: Event) -> str:
    facets = (event.run.facets if event.run else None) or {}
    messages = (_text(_object(facets.get(name)), "message") for name in ("errorMessage", "spark.exception"))
    return scrub(first_line(message), LINE_LIMIT) if (message := next(filter(None, messages), "")) else ""


def is_dropped(dataset: Dataset) -> bool:
    facet = _object((dataset.facets or {}).get("lifecycleStateChange"))
    return _text(facet, "lifecycleStateChange").upper() == "DROP"


def previous_name(dataset: Dataset) -> tuple[str, str] | None:
    """What it was called before the event renamed it."""
    facet = _object((dataset.facets or {}).get("lifecycleStateChange"))
    previous = _object(facet.get("previousIdentifier"))
    namespace, name = _named({"namespace": dataset.namespace} | {key: v for key, v in previous.items() if v})
    return (namespace, name) if name and (namespace, name) != identity(dataset) else None


def statistics_of(dataset: Dataset) -> dict[str, int]:
    if not dataset.output_facets:
        return {}
    facet = _object(dataset.output_facets.get("outputStatistics"))
    counts = {name: facet.get(name) for name in ("rowCount", "size", "fileCount")}
    return {name: count for name, count in counts.items() if isinstance(count, int) and 0 <= count < 2**63}


def _read(facets: Facets | None, readers: Mapping[str, tuple[str, _Reader]]) -> dict[str, Json]:
    kept = {}
    for key, (name, reader) in readers.items() if facets else ():
        if facets and isinstance(facet := facets.get(key), dict):
            kept[name] = None if facet.get("_deleted") is True else reader(facet)
    return kept


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _objects(value: object, limit: int | None = LIST_LIMIT) -> list[dict[str, Any]]:
    """Fields and lineage are never cut short, as what is missing from them is taken to be unused."""
    return [item for item in value[:limit] if isinstance(item, dict)] if isinstance(value, list) else []


def _text(holder: Facets, key: str) -> str:
    value = holder.get(key)
    return value if isinstance(value, str) else ""


def _word(holder: Facets, key: str) -> str:
    return _text(holder, key)[:NAME_LIMIT]


def _named(holder: Facets) -> list[str]:
    return [bare_address(_word(holder, "namespace")), bare_name(_word(holder, "name"))]


def _fields(holder: Facets, prefix: str = "", depth: int = 0) -> list[list[str]]:
    """`[name, type]`. Most of an event is these, so the checks are written out."""
    found = []
    for field in _objects(holder.get("fields"), None):
        name, kind = field.get("name"), field.get("type")
        if name and type(name) is str:
            path = prefix + name[:NAME_LIMIT]
            found.append([path, kind[:200] if type(kind) is str else ""])
            if depth < DEPTH_LIMIT and field.get("fields"):
                found += _fields(field, f"{path}.", depth + 1)
    return found


def _columns(facet: Facets) -> Json:
    """`[namespace, name, column, output column, is direct]`. No output column means that all are affected."""
    sources = [("", source, False) for source in _objects(facet.get("dataset"), None)]
    for column, entry in _object(facet.get("fields")).items():
        for source in _objects(_object(entry).get("inputFields"), None):
            kinds = {_text(step, "type").upper() for step in _objects(source.get("transformations"))}
            sources.append((column[:NAME_LIMIT], source, kinds != {"INDIRECT"}))
    named = _Names()
    links = {
        (*named[_word(source, "namespace"), _word(source, "name")], _word(source, "field"), column, direct)
        for column, source, direct in sources
        if _text(source, "name") and _text(source, "field")
    }
    return [list(link) for link in sorted(links)]


class _Names(dict[tuple[str, str], tuple[str, str]]):
    """Cleans each dataset's name once, however many columns repeat it."""

    def __missing__(self, key: tuple[str, str]) -> tuple[str, str]:
        return self.setdefault(key, (bare_address(key[0]), bare_name(key[1])))


def _tags(facet: Facets) -> Json:
    """`[tag, column]`, with no column for the whole."""
    tags = set()
    for tag in _objects(facet.get("tags"), TAG_LIMIT):
        key, value = _word(tag, "key"), _word(tag, "value")
        if key:
            label = key if value.lower() in ("", "true", key.lower()) else scrub(f"{key}={value}", 200)
            tags.add((label, _word(tag, "field")))
    return [list(tag) for tag in sorted(tags)]


def _owners(facet: Facets) -> Json:
    return [name for owner in _objects(facet.get("owners")) if (name := _word(owner, "name"))]


def _description(facet: Facets) -> Json:
    return scrub(_text(facet, "description"), TEXT_LIMIT)


def _links(facet: Facets) -> Json:
    return [[*_named(link), _word(link, "type")] for link in _objects(facet.get("identifiers")) if _text(link, "name")]


def _parent(facet: Facets) -> Json:
    return _named(_object(facet.get("job")))


def _routes(facet: Facets) -> Json:
    """`[input namespace, input name, output namespace, output name]`."""
    return [
        [*_named(source), *_named(entry)]
        for entry in _objects(facet.get("entries"), None)
        for source in _objects(entry.get("inputs"), None)
        if entry.get("type") == source.get("type") == "DATASET"
    ]


def _debezium(facet: Facets) -> Json:
    """The facet lists every setting, passwords too."""
    lines = facet.get("configs")
    pairs = (line.partition("=") for line in lines if isinstance(line, str)) if isinstance(lines, list) else ()
    return {key: value[:NAME_LIMIT] for key, _, value in pairs if key in ("name", "topic.prefix", "database.dbname")}


def _words(*keys: str) -> _Reader:
    return lambda facet: {key: _word(facet, key) for key in keys if _text(facet, key)}


_COMMON: dict[str, tuple[str, _Reader]] = {
    "documentation": ("description", _description),
    "ownership": ("owners", _owners),
    "tags": ("tags", _tags),
}
_DATASET_READERS: dict[str, tuple[str, _Reader]] = _COMMON | {
    "schema": ("schema", _fields),
    "columnLineage": ("columns", _columns),
    "symlinks": ("links", _links),
    "lifecycleStateChange": ("lifecycle", lambda facet: _word(facet, "lifecycleStateChange").upper()),
}
_JOB_READERS: dict[str, tuple[str, _Reader]] = _COMMON | {
    "sql": ("sql", lambda facet: scrub(_text(facet, "query"), SQL_LIMIT)),
    "jobType": ("type", _words("processingType", "integration", "jobType")),
    "lineage": ("routes", _routes),
}
_RUN_READERS: dict[str, tuple[str, _Reader]] = {
    "parentRun": ("parent", _parent),
    "parent": ("parent", _parent),
    "processing_engine": ("engine", _words("name", "version")),
    "debezium_config": ("debezium", _debezium),
    "flink_job": ("flink", _words("jobId")),
}
