"""Gives every question the same sources, and turns the fields of its request into flags."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from kafka_lineage.cli import options
from kafka_lineage.questions.parameters import Parameter, parameters_of
from kafka_lineage.questions.requests import AnyAnswer, Request

if TYPE_CHECKING:
    from kafka_lineage.loading.client import LineageClient


@dataclass(slots=True)
class SourceOptions:
    """The arguments and flags that say where the facts come from."""

    sources: options.SourceList = None
    demo: options.Demo = False
    config: options.ConfigFile = None
    command_config: options.CommandConfig = None
    connect: options.Connect = None
    ksqldb: options.Ksqldb = None
    schema_registry: options.SchemaRegistry = None
    flink: options.Flink = None

    def flags(self) -> dict[str, Any]:
        names = ("config", "command_config", "connect", "ksqldb", "schema_registry", "flink")
        return {name: getattr(self, name) for name in names}

    def client(self) -> "LineageClient":
        # Imported late, so that help and completion do not wait for them.
        from kafka_lineage.cli.progress import read_files
        from kafka_lineage.loading.client import LineageClient

        return LineageClient(self.sources or (), self.demo, read_files, **self.flags())

    def answer(self, request: Request[AnyAnswer]) -> AnyAnswer:
        """The answer's warnings are printed."""
        from kafka_lineage.cli.output import warn

        answer = self.client().answer(request)
        warn(answer["warnings"])
        return answer


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Spreads each parameter that is a request or `SourceOptions` into one option for each of its fields."""
    declared = inspect.signature(command).parameters
    groups: dict[str, list[inspect.Parameter]] = {}
    for name, each in declared.items():
        if each.annotation is SourceOptions:
            groups[name] = list(inspect.signature(SourceOptions).parameters.values())
        elif isinstance(each.annotation, type) and issubclass(each.annotation, Request):
            groups[name] = list(map(_option, parameters_of(each.annotation)))

    @wraps(command)
    def spread(**values: Any) -> None:
        grouped = {name: {each.name: values.pop(each.name) for each in group} for name, group in groups.items()}
        command(**{name: declared[name].annotation(**fields) for name, fields in grouped.items()}, **values)

    # The sources come last, as they take every argument that is left.
    ordered = sorted(declared.values(), key=lambda each: each.annotation is SourceOptions)
    parameters = [
        each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for one in ordered for each in groups.get(one.name, [one])
    ]
    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {each.name: each.annotation for each in parameters}
    return spread


def _option(parameter: Parameter) -> inspect.Parameter:
    spec = parameter.spec
    if parameter.required and not spec.name:
        info = Argument(metavar=spec.metavar, help=spec.help)
    else:
        info = Option(f"--{parameter.name.replace('_', '-')}", metavar=spec.metavar, help=spec.help, min=spec.minimum)
    kind, default = (list[str] | None, None) if parameter.repeats else (parameter.type, parameter.default)
    return inspect.Parameter(
        parameter.field,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if parameter.required else default,
        annotation=Annotated[kind, info],
    )
