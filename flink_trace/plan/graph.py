"""The job as the user wrote it: its operators and edges, before PyFlink fuses some and adds others."""

import base64
import secrets
import time
import zlib
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson
from pyflink.common.typeinfo import RowTypeInfo
from pyflink.util.java_utils import get_j_env_configuration

from flink_trace.plan.kafka import kafka_topics
from flink_trace.settings import FORMAT_VERSION, GRAPH_PARAMETER, RUN_PARAMETER, Settings, UnsupportedError
from flink_trace.worker.events import Step


class Origin(NamedTuple):
    """An operator whose records a stream carries."""

    op: str
    side_output: str | None = None


@dataclass
class Operator:
    step: Step
    inputs: tuple[Origin, ...]
    transformation: Any = None


@dataclass
class Graph:
    env: Any
    settings: Settings
    _operators: list[Operator] = field(default_factory=list)
    _helpers: list[tuple[Any, Any]] = field(default_factory=list)

    def add(self, type_: str, inputs: tuple[Origin, ...], output_type: Any) -> Operator:
        self._refuse_thread_mode()
        fields = tuple(output_type.get_field_names()) if isinstance(output_type, RowTypeInfo) else ()
        self._operators.append(Operator(Step(self.settings, str(len(self._operators) + 1), type_, fields), inputs))
        return self._operators[-1]

    def keep_beside(self, helper: Any, leader: Any) -> None:
        """Give a step of ours the parallelism of one of the user's, so that no record takes another way."""
        self._helpers.append((helper, leader))

    def prepare(self, job_name: str | None) -> str:
        """Call just before submitting. Hands the workers a new run's id and its graph, and returns the job's name."""
        for helper, leader in self._helpers:
            if helper.getParallelism() != leader.getParallelism():
                helper.setParallelism(leader.getParallelism())
            if leader.getMaxParallelism() > 0:
                helper.setMaxParallelism(leader.getMaxParallelism())
        name = job_name or self._option("pipeline.name", "Flink Streaming Job")
        run = secrets.token_hex(8)
        header = b"".join(
            orjson.dumps({"v": FORMAT_VERSION, **line, "run": run}, option=orjson.OPT_APPEND_NEWLINE)
            for line in self._lines(name)
        )
        ours = {RUN_PARAMETER: run, GRAPH_PARAMETER: base64.b64encode(zlib.compress(header)).decode()}
        config = self.env.get_config()
        config.set_global_job_parameters({**config.get_global_job_parameters(), **ours})
        return name

    def submitted(self) -> None:
        """An environment can build a further job, which starts empty."""
        self._operators, self._helpers = [], []

    def _lines(self, name: str) -> list[dict[str, Any]]:
        now = time.time_ns() // 1_000_000
        lines = [{"kind": "job", "name": name, "runtime": "pyflink", "time": now, "sample": self.settings.sample}]
        for operator in self._operators:
            step = operator.step
            if operator.transformation is None:
                continue
            line = {"kind": "operator", "op": step.op, "name": operator.transformation.getName(), "type": step.type}
            lines += [line, *(line | topic for topic in kafka_topics(operator.transformation, step.type))]
            for origin in operator.inputs:
                tag = {"side_output": origin.side_output} if origin.side_output else {}
                lines.append({"kind": "edge", "source": origin.op, "target": step.op, **tag})
        return lines

    def _option(self, key: str, default: str) -> str:
        return str(get_j_env_configuration(self.env._j_stream_execution_environment).getString(key, default))

    def _refuse_thread_mode(self) -> None:
        if self._option("python.execution-mode", "process").lower() == "thread":
            raise UnsupportedError("python.execution-mode 'thread' cannot be traced; use 'process'")
