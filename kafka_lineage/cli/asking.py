"""Gives every question the same sources and options, declared once."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar

from kafka_lineage.answers import Answer
from kafka_lineage.cli import options

if TYPE_CHECKING:
    from kafka_lineage.cli.gathering import Gathering
    from kafka_lineage.cli.remote import Parameters
    from kafka_lineage.questions.lineage import Lineage
    from kafka_lineage.questions.scope import Scope

AnyAnswer = TypeVar("AnyAnswer", bound=Answer)


@dataclass(slots=True)
class Where:
    """Where the facts come from."""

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

    def gather(self, **flags: Any) -> "Gathering":
        # Imported late, so that help and completion do not wait for it.
        from kafka_lineage.cli.gathering import gather

        return gather(self.sources, self.demo, **self.flags(), **flags)


@dataclass(slots=True)
class QueryOptions(Where):
    at: options.At = None
    since: options.Since = None
    include: options.Include = None
    window: options.Window = None

    def ask(self, path: str, parameters: "Parameters", question: "Callable[[Lineage, Scope], AnyAnswer]") -> AnyAnswer:
        """`path` and `parameters` put the same question to a server. The answer's warnings are printed."""
        from kafka_lineage.cli.output import warn

        answer = self.gather(window=self.window).ask(path, parameters, question, self.at, self.since, self.include)
        warn(answer["warnings"])
        return answer


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Spreads the command's first parameter, a dataclass, into one option for each of its fields."""
    first, *own = inspect.signature(command).parameters.values()
    shared = inspect.signature(first.annotation).parameters

    @wraps(command)
    def spread(**values: Any) -> None:
        command(first.annotation(**{name: values.pop(name) for name in shared}), **values)

    parameters = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in (*own, *shared.values())]
    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {each.name: each.annotation for each in parameters}
    return spread
