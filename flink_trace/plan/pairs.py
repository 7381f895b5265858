"""Types and names for streams of `(id, value)` pairs."""

from typing import Any

from pyflink.common import Types
from pyflink.common.typeinfo import RowTypeInfo

from flink_trace.settings import UnsupportedError

# What Flink's own pages call the steps that add and remove ids.
SOURCE_HELPER = "_trace_source"
SINK_HELPER = "_trace_sink"


def declared_type(output_type: Any) -> Any:
    """Read an `output_type` argument as PyFlink does."""
    if output_type is None:
        return Types.PICKLED_BYTE_ARRAY()
    return RowTypeInfo(output_type) if isinstance(output_type, list) else output_type


def pair_type(output_type: Any) -> Any:
    return Types.TUPLE([Types.STRING(), declared_type(output_type)])


def value_type(pairs: Any) -> Any:
    """The user's type, as a new object: one that has met the JVM cannot be pickled into a state descriptor."""
    return pairs.get_type().get_field_types()[1]


def transformation(stream: Any) -> Any:
    return stream._j_data_stream.getTransformation()


def refusal(what: str) -> UnsupportedError:
    return UnsupportedError(f"{what} cannot be traced. Call .untraced() on the stream first, to end the trace there.")


class Refusing:
    """Anything that a stand-in does not define is refused, as it would see ids in place of values."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name.startswith("_"):
            raise refusal("Handing a stream to the Table API, to async I/O or to an untraced stream")
        raise refusal(f"{name}()")
