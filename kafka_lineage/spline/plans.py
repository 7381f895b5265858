"""A run as Spline's execution plans and events: one of each for every output."""

import re
from typing import Literal, NamedTuple
from uuid import UUID, uuid5

import msgspec

from kafka_lineage.definitions import Ref
from kafka_lineage.facts import Json
from kafka_lineage.sources.openlineage import routes
from kafka_lineage.sources.openlineage.statements import column_sources, job_facets
from kafka_lineage.sources.openlineage.stored import StoredJob
from kafka_lineage.spline.columns import Attributes, Schema
from kafka_lineage.spline.runs import MergedRun, current
from kafka_lineage.spline.uris import format_of, uri_of
from kafka_lineage.times import HOUR

# The version is the mapping's, not the release's: it is part of each plan's id, which an upgrade should not change.
AGENT = {"name": "kafka-lineage", "version": "1"}
_PLAN_IDS = UUID("475196d0-16ca-4cba-aec7-c9f2ddd9326c")
_PRODUCERS = (
    re.compile(r"/tree/(?P<version>[^/]+)/(?:integration|client)/(?P<name>[\w-]+)"),
    re.compile(r"/(?P<name>[\w-]+)/(?:(?:tree|blob)/(?:[\w-]+/)?)?v?(?P<version>\d[\w.+-]*)/?$"),
)
_ADDS_ROWS = re.compile(r"(?i)\b(?:insert\s+into|merge\s+into|delete\s+from|update\s+\S+\s+set)\b")
_REPLACES = ("CREATE", "OVERWRITE", "TRUNCATE", "DROP")


ApiVersion = Literal["1.1", "1.2"]


class Execution(NamedTuple):
    """An execution plan for Spline, and the event that says it ran."""

    plan: Json
    event: Json


def executions(run: MergedRun, version: ApiVersion, *, failures: bool = True) -> list[Execution]:
    """Nothing until a run ends, unless it is of a kind that may never end."""
    converter = _Converter(run, version)
    wanted = converter.is_streaming if run.end is None else failures or run.end == "COMPLETE"
    return [converter.execution(output) for output in converter.outputs] if wanted else []


def unsent_executions(run: MergedRun, version: ApiVersion, *, failures: bool = True) -> list[Execution]:
    """The executions that Spline has not been told of, which are then noted in the run as sent.

    A run that goes on is told again each hour, as Spline links a read only to writes that came before it.
    """
    marked = {
        f"{found.plan['id']} {run.end or found.event['timestamp'] // HOUR}": found
        for found in executions(run, version, failures=failures)
    }
    known, run.sent = set(run.sent), sorted(marked)
    return [found for mark, found in marked.items() if mark not in known]


class _Converter:
    def __init__(self, run: MergedRun, version: ApiVersion) -> None:
        self._run, self._version = run, version
        self._about = current(run.about)
        self._job = job = StoredJob(*self._about["job"])
        job.facets = job_facets(self._about)
        name = routes.namer(job)
        self._inputs = {name(side.namespace, side.name): current(side.facets) for side in run.inputs}
        self.outputs = {name(side.namespace, side.name): current(side.facets) for side in run.outputs}
        job.columns = {
            (side.namespace, side.name): column_sources(current(side.facets).get("columns")) for side in run.outputs
        }
        self._links = routes.column_links(job, name)
        self._routes = routes.stated_routes(job, name, self._links, self._inputs, self.outputs)
        self._system = _system_of(self._about)

    @property
    def is_streaming(self) -> bool:
        """Spark ends a run for every micro-batch. Where no type is given, a sign of life is the only hint."""
        processing = self._about.get("type", {}).get("processingType", "").upper()
        hinted = processing in ("STREAMING", "SERVICE") or (not processing and "RUNNING" in self._run.stages)
        return hinted and self._system["name"] != "spark"

    def execution(self, output: Ref) -> Execution:
        plan = self._plan(output)
        plan_id = str(uuid5(_PLAN_IDS, msgspec.json.encode(plan, order="sorted").decode()))
        return Execution({"id": plan_id, **plan}, {"planId": plan_id, **self._event(output)})

    def _plan(self, output: Ref) -> Json:
        links = [link for link in self._links if link.target == output]
        feeding = self._inputs.keys() if self._routes is None else {s for s, target in self._routes if target == output}
        sources = sorted({*feeding, *(link.source for link in links)})
        schemas = {source: _schema(self._inputs.get(source, {})) for source in sources}
        attributes = Attributes(schemas, _schema(self.outputs[output]), links)
        reads = [
            _filled(id=f"read-{index}", name="Read", inputSources=[uri_of(source)])
            | _filled(output=attributes.of_read.get(source), extra=_source_extra(source, "sourceType"))
            for index, source in enumerate(sources)
        ]
        # A write straight over two reads that have schemas is refused as ambiguous, so the job stands between.
        job = _filled(
            id="job", name=self._job.name, childIds=[read["id"] for read in reads], output=attributes.of_write
        )
        job |= _filled(params=_filled(sql=self._about.get("sql"), conditions=attributes.conditions))
        write = {"id": "write", "name": "Write", "outputSource": uri_of(output), "append": self._appends(output)}
        write |= {"childIds": ["job"], "extra": _source_extra(output, "destinationType")}
        described = {name: self._about.get(name) for name in ("description", "owners")}
        return _filled(
            name=self._job.name,
            labels=self._labels(),
            operations={"write": write, "reads": reads, "other": [job]},
            attributes=attributes.listed,
            systemInfo=self._system,
            agentInfo=AGENT,
            extraInfo=_filled(
                appName=self._job.name,
                jobNamespace=self._job.namespace,
                dataTypes=list(attributes.data_types.values()),
                **described,
            ),
        )

    def _event(self, output: Ref) -> Json:
        stages, end = self._run.stages, self._run.end
        last = stages[end][1] if end else max(last for _, last in stages.values())
        parent = dict(zip(("namespace", "name"), self._about.get("parent", ()), strict=False))
        extra = _filled(runId=self._run.id, appId=self._run.id, jobNamespace=self._job.namespace, parent=parent)
        extra |= _filled(eventType=end or "RUNNING", outputStatistics=self.outputs[output].get("statistics"))
        event = _filled(timestamp=last // 1000, labels=self._labels(), extra=extra)
        if end and "START" in stages and stages["START"][0] <= last:
            event["durationNs"] = (last - stages["START"][0]) * 1000
        if end in ("FAIL", "ABORT"):
            event["error"] = {"eventType": end, "message": self._about.get("error", f"The run ended with {end}.")}
        return event

    def _labels(self) -> Json:
        if self._version == "1.1":
            return None
        return _filled(namespace=[self._job.namespace], tags=[tag for tag, _ in self._about.get("tags", ())])

    def _appends(self, output: Ref) -> bool:
        """Spline forgets every writer before one that does not append. Spark says so whenever it overwrites."""
        if output.type == "topic":
            return True
        if self.outputs[output].get("lifecycle") in _REPLACES:
            return False
        return (
            self.is_streaming or self._system["name"] == "spark" or bool(_ADDS_ROWS.search(self._about.get("sql", "")))
        )


def _filled(**parts: Json) -> dict[str, Json]:
    return {name: value for name, value in parts.items() if value}


def _schema(facets: dict[str, Json]) -> Schema:
    return dict(facets.get("schema", ()))


def _source_extra(ref: Ref, type_key: str) -> Json:
    return {type_key: format_of(ref), "namespace": ref.namespace, "name": ref.name}


def _system_of(about: dict[str, Json]) -> dict[str, str]:
    producer, engine = about.get("producer", ""), about.get("engine", {})
    found = next(filter(None, (pattern.search(producer) for pattern in _PRODUCERS)), None)
    name = engine.get("name") or (found and found["name"]) or about.get("type", {}).get("integration") or producer
    version = engine.get("version") or (found and found["version"])
    return {"name": (name or "unknown").lower(), "version": version or "unknown"}
