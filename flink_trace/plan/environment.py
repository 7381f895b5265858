"""The environment that `trace` returns."""

from typing import Any

from pyflink.util.java_utils import get_j_env_configuration

from flink_trace.plan.graph import Graph, Origin
from flink_trace.plan.offsets import with_offsets
from flink_trace.plan.pairs import SOURCE_HELPER, pair_type, transformation, value_type
from flink_trace.plan.streams import TracedStream
from flink_trace.settings import Settings, UnsupportedError
from flink_trace.worker.functions import AfterKafkaSource, AfterSource

_STATE_CACHE = "python.state.cache-size"


class TracedEnvironment:
    def __init__(self, env: Any, settings: Settings) -> None:
        if isinstance(env, TracedEnvironment):
            raise UnsupportedError("this environment is traced already")
        if not hasattr(env, "_j_stream_execution_environment"):
            raise UnsupportedError(
                f"trace() takes a StreamExecutionEnvironment, not a {type(env).__name__}; for SQL use the Java agent"
            )
        self._env = env
        self._graph = Graph(env, settings)
        # Each state has a sidecar now, and a job that no longer fitted its cache would be many times slower.
        config = get_j_env_configuration(env._j_stream_execution_environment)
        config.setString(_STATE_CACHE, str(2 * int(config.getString(_STATE_CACHE, "1000"))))

    def execute(self, job_name: str | None = None) -> Any:
        return self._submit(self._env.execute, job_name)

    def execute_async(self, job_name: str = "Flink Streaming Job") -> Any:
        return self._submit(self._env.execute_async, job_name)

    def from_source(
        self, source: Any, watermark_strategy: Any, source_name: str, type_info: Any = None
    ) -> TracedStream:
        if paired := with_offsets(self._env, source, watermark_strategy):
            pairs = self._env.from_source(paired, watermark_strategy, source_name, type_info and pair_type(type_info))
            return self._source(pairs, has_offsets=True)
        return self._source(self._env.from_source(source, watermark_strategy, source_name, type_info))

    def __getattr__(self, name: str) -> Any:
        """Whatever else the environment offers. Any method that returns a stream has made a source."""
        attribute = getattr(self._env, name)
        if name.startswith("_") or not callable(attribute):
            return attribute

        def method(*arguments: Any, **keywords: Any) -> Any:
            result = attribute(*arguments, **keywords)
            if result is self._env:
                return self
            return self._source(result) if hasattr(result, "_j_data_stream") else result

        return method

    def _source(self, source: Any, *, has_offsets: bool = False) -> TracedStream:
        output_type = value_type(source) if has_offsets else source.get_type()
        operator = self._graph.add("source", (), output_type)
        operator.transformation = transformation(source)
        first_step = (AfterKafkaSource if has_offsets else AfterSource)(operator.step)
        pairs = source.process(first_step, pair_type(output_type)).name(SOURCE_HELPER)
        self._graph.keep_beside(transformation(pairs), operator.transformation)
        return TracedStream(self._graph, pairs, (Origin(operator.step.op),), configured=source)

    def _submit(self, execute: Any, job_name: str | None) -> Any:
        name = self._graph.prepare(job_name)
        self._graph.submitted()
        return execute(name)
