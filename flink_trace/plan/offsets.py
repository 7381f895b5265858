"""Makes a Kafka source give each message's offset beside its value. PyFlink's own deserializers give values alone."""

import atexit
import logging
import shutil
import tempfile
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

from pyflink.datastream.connectors import Source
from pyflink.java_gateway import get_gateway
from pyflink.util.java_utils import get_field, get_field_value, to_jarray

_CLASS = "KafkaOffsets"
_KAFKA_SOURCE = "org.apache.flink.connector.kafka.source.KafkaSource"
_STRATEGIES = "org.apache.flink.api.common.eventtime.WatermarkStrategy"
_INNER_STRATEGY = {".WatermarkStrategyWithIdleness": "baseStrategy", ".WatermarksWithWatermarkAlignment": "strategy"}


def with_offsets(env: Any, source: Any, watermark_strategy: Any) -> Any:
    """A copy of the source whose records are `(position, value)`, or None if there can be none."""
    original = source.get_java_function()
    if original.getClass().getName() != _KAFKA_SOURCE:
        return None
    try:
        if _reads_values(watermark_strategy._j_watermark_strategy):
            raise TypeError("its watermark strategy is a Java one, which may read the values")
        return Source(_wrapped(env, original))
    except Exception as error:
        logging.getLogger("flink_trace").warning("A Kafka source is traced without its offsets: %s", error)
        return None


def _reads_values(strategy: Any) -> bool:
    name = strategy.getClass().getName()
    for ending, field in _INNER_STRATEGY.items():
        if name.endswith(ending):
            return _reads_values(get_field_value(strategy, field))
    return not name.startswith(f"{_STRATEGIES}$$Lambda")


def _wrapped(env: Any, original: Any) -> Any:
    jvm = get_gateway().jvm
    source = jvm.org.apache.flink.util.InstantiationUtil.clone(original)
    field = get_field(source.getClass(), "deserializationSchema")
    deserialize = next(method for method in field.getType().getMethods() if method.getName() == "deserialize")
    env.add_jars(_jar(deserialize.getParameterTypes()[0].getName()).as_uri())
    wrapper = jvm.Thread.currentThread().getContextClassLoader().loadClass(_CLASS).getConstructors()[0]
    field.set(source, wrapper.newInstance(to_jarray(jvm.Object, [field.get(source)])))
    return source


@cache
def _jar(consumer_record: str) -> Path:
    jvm = get_gateway().jvm
    compiler = jvm.org.codehaus.janino.SimpleCompiler()
    compiler.setParentClassLoader(jvm.Thread.currentThread().getContextClassLoader())
    compiler.cook(Path(__file__).with_name(f"{_CLASS}.java").read_text().replace("CONSUMER_RECORD", consumer_record))
    folder = tempfile.mkdtemp(prefix="flink-trace-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    path = Path(folder, "flink-trace-offsets.jar")
    with zipfile.ZipFile(path, "w") as jar:
        jar.writestr(f"{_CLASS}.class", bytes(compiler.getBytecodes()[_CLASS]))
    return path
