"""OpenLineage events."""

from collections.abc import Iterable

from kafka_lineage.facts import Json
from kafka_lineage.times import format_time
from testbed.scaling_inputs.sample import START, Sample, case, each, lines, numbered, through


def table(name: str, **facets: Json) -> Json:
    return {"namespace": "postgres://db:5432", "name": name, "facets": facets}


def run_event(job: str, inputs: list[Json], outputs: list[Json], run: int = 0, **facets: Json) -> Json:
    return {
        "eventType": "COMPLETE",
        "eventTime": format_time(START + run),
        "run": {"runId": f"run-{run}"},
        "job": {"namespace": "etl", "name": job, "facets": facets},
        "inputs": inputs,
        "outputs": outputs,
    }


@case("OpenLineage", "jobs", 80)
def jobs(count: int) -> Sample:
    events = (run_event(f"j{n}", [table(f"d{n}")], [table(f"d{n + 1}")]) for n in range(count))
    return Sample({"events": lines(events)}, each(count, "d#", "j#", "d+"))


@case("OpenLineage", "runs of one job", 250)
def runs(count: int) -> Sample:
    events = (run_event("j", [table("a")], [table("b")], run) for run in range(count))
    return Sample({"events": lines(events)}, through("a", "j", "b"))


def copied(source: str, columns: Iterable[str]) -> Json:
    return {"fields": {name: {"inputFields": [{**table(source), "field": name}]} for name in columns}}


@case("OpenLineage", "datasets of one job", 150)
def datasets(count: int) -> Sample:
    outputs = [table(f"b{n}", columnLineage=copied(f"a{n}", ["id"])) for n in range(count)]
    events = [run_event("j", [table(f"a{n}") for n in range(count)], outputs)]
    return Sample({"events": lines(events)}, each(count, "a#", "j", "b#"), links=count)


@case("OpenLineage", "columns of one dataset", 450)
def columns(count: int) -> Sample:
    names = numbered("c#", count).split(",")
    output = table("b", schema={"fields": [{"name": name} for name in names]}, columnLineage=copied("a", names))
    events = [run_event("j", [table("a")], [output])]
    return Sample({"events": lines(events)}, through("a", "j", "b"), {"b": count}, count)
