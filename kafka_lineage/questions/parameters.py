"""How a request declares a parameter once, for the command's flag, the route's query and Python's keyword."""

from collections.abc import Iterable, Sequence
from dataclasses import MISSING, dataclass, fields
from typing import Any, Literal, get_args, get_origin

from kafka_lineage.errors import BadQuestion


@dataclass(frozen=True, slots=True)
class Spec:
    """What a request says of one field, in its `Annotated` type."""

    help: str
    metavar: str | None = None
    description: str | None = None
    """For the OpenAPI document."""
    name: str | None = None
    """Of the flag and the query parameter, where it is not the field's."""
    minimum: int | None = None
    longest: int | None = None
    """The most characters that a server takes in one value."""
    http: Literal["query", "commas", "path", "absent"] = "query"
    """With `commas`, a list is sent as one value."""


@dataclass(frozen=True, slots=True)
class Parameter:
    """One field of a request. Its type is text, a list of texts, a whole number, a boolean or a `Literal`."""

    field: str
    type: Any
    default: Any
    spec: Spec

    @property
    def name(self) -> str:
        return self.spec.name or self.field

    @property
    def required(self) -> bool:
        return self.default is MISSING

    @property
    def repeats(self) -> bool:
        return get_origin(self.type) is Sequence

    def clean(self, value: Any) -> Any:
        """The value in its usual form. Raises `BadQuestion` if it does not fit."""
        if not self.required and (value is None or (self.default is None and isinstance(value, str) and not value)):
            return self.default
        if self.repeats:
            values = tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
            self._expect(all(isinstance(each, str) for each in values), "text, or a list of texts", value)
            return values
        if get_origin(self.type) is Literal:
            self._expect(value in get_args(self.type), one_of(get_args(self.type)), value)
        elif choices := next((get_args(each) for each in get_args(self.type) if get_origin(each) is Literal), None):
            self._expect(value in choices, one_of(choices), value)
        elif self.type is bool:
            self._expect(isinstance(value, bool), "True or False", value)
        elif self.type == int | None:
            minimum = self.spec.minimum or 0
            self._expect(type(value) is int and value >= minimum, f"a whole number, at least {minimum}", value)
        else:
            self._expect(isinstance(value, str), "text", value)
        return value

    def _expect(self, holds: bool, wanted: str, value: object) -> None:
        if not holds:
            raise BadQuestion(f"{self.field} is {wanted}, not {value!r}")


def parameters_of(request_type: Any) -> tuple[Parameter, ...]:
    """The request's own come first, then those that it inherits."""
    declared = sorted(fields(request_type), key=lambda each: each.name not in request_type.__annotations__)
    return tuple(
        Parameter(each.name, get_args(each.type)[0], each.default, get_args(each.type)[1]) for each in declared
    )


def one_of(choices: Iterable[str]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last
