"""What `kafka_lineage.load` returns."""

import inspect
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar, cast, get_args

import msgspec

from kafka_lineage.answers import Graph
from kafka_lineage.errors import BadQuestion
from kafka_lineage.loading.client import LineageClient
from kafka_lineage.questions.requests import AnyAnswer, DiffRequest, GraphRequest, ImpactRequest, ReportRequest, Request

if TYPE_CHECKING:
    from networkx import DiGraph

Options = ParamSpec("Options")
Result = TypeVar("Result")


def _method(
    name: str, request_type: Callable[Options, Request[AnyAnswer]], convert: Callable[[AnyAnswer], Result]
) -> "Callable[Concatenate[LoadedLineage, Options], Result]":
    """A method whose parameters are the request's fields, both for type checkers and for `help()`."""

    def method(self: "LoadedLineage", /, *arguments: Options.args, **options: Options.kwargs) -> Result:
        return convert(self._client.answer(request_type(*arguments, **options)))

    fields = inspect.signature(request_type).parameters.values()
    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    plain = [each.replace(annotation=get_args(each.annotation)[0]) for each in fields]
    method.__signature__ = inspect.Signature([own, *plain])  # type: ignore[attr-defined]
    method.__name__ = method.__qualname__ = name
    method.__doc__ = request_type.__doc__
    return method


def _as_json(answer: AnyAnswer) -> AnyAnswer:
    """A copy in plain dicts and lists, so that a caller who changes it cannot change later answers."""
    return cast(AnyAnswer, msgspec.json.decode(msgspec.json.encode(answer)))


def _as_networkx(answer: Graph) -> "DiGraph[str]":
    from networkx import DiGraph

    answer = _as_json(answer)
    graph: DiGraph[str] = DiGraph()
    graph.graph.update({key: value for key, value in answer.items() if key not in ("nodes", "edges")})
    graph.add_nodes_from((node["id"], dict(node)) for node in answer["nodes"])
    graph.add_edges_from((edge["source"], edge["target"], dict(edge)) for edge in answer["edges"])
    return graph


class LoadedLineage:
    """The lineage of some sources. Its methods take the command's options as keywords, and give its JSON as dicts.

    Files and clusters are read once, when it is made. A server that is the only source answers each question itself.
    """

    def __init__(self, sources: Sequence[str | os.PathLike[str]], config: str | os.PathLike[str] | None) -> None:
        for source in sources:
            if not isinstance(source, str | os.PathLike):
                raise BadQuestion(f"a source is a path or a URL, not a {type(source).__name__}; give each on its own")
        given = [os.fspath(source) for source in sources]
        self._client = LineageClient(given, config=None if config is None else Path(config))
        if not self._client.server:
            self._client.load()

    graph = _method("graph", GraphRequest, _as_json)
    impact = _method("impact", ImpactRequest, _as_json)
    diff = _method("diff", DiffRequest, _as_json)
    report = _method("report", ReportRequest, _as_json)
    to_networkx = _method("to_networkx", GraphRequest, _as_networkx)
