"""Links what a definition can only predict to the topics that any source names."""

from bisect import bisect_left, insort
from fnmatch import fnmatchcase

from kafka_lineage.definitions import Ref
from kafka_lineage.graph.model import Declared, Doubt, Node
from kafka_lineage.graph.tables import Cause, Tables
from kafka_lineage.graph.work import Signal, Work


class Predictions:
    """Two steps, which share a sorted list of the topics. It is made only once something predicts."""

    def __init__(self, work: Work, tables: Tables) -> None:
        self._tables = tables
        self._topics: list[tuple[str, str, str]] | None = None
        self._starts: Signal[tuple[str, str]] = Signal(work)

    def list_topic(self, ref: Ref) -> None:
        if self._topics is None:
            return
        entry = ref.namespace, ref.name.casefold(), ref.name
        place = bisect_left(self._topics, entry)
        if self._topics[place : place + 1] == [entry]:
            del self._topics[place]
        if ref in self._tables.graph.by_ref:
            insort(self._topics, entry)
        for length in range(len(entry[1]) + 1):
            self._starts.send((ref.namespace, entry[1][:length]))

    def link(self, process: Node) -> None:
        tables, graph = self._tables, self._tables.graph
        predicted = [(d, prediction) for d in process.definitions for prediction in d.predictions if prediction.shape]
        if not predicted or not graph.holds(process):
            return
        if self._topics is None:
            self._topics = sorted((n.namespace, n.name.casefold(), n.name) for n in graph.nodes if n.type == "topic")
        for definition, prediction in predicted:
            cluster, start = tables.resolve(prediction.cluster), prediction.start.casefold()
            self._starts.watch((cluster, start))
            end = start + ("\U0010ffff" if "*" in prediction.shape else "\0")
            first, last = (bisect_left(self._topics, (cluster, bound)) for bound in (start, end))
            for *_, name in self._topics[first:last]:
                topic = graph.by_ref[Ref("topic", cluster, name)]
                tables.data_settled.watch(topic)
                if not _is_explained(topic):
                    _link(tables, process, prediction.shape, topic, Declared(definition.since, definition.until))


def _is_explained(topic: Node) -> bool:
    """Whether a definition says that it writes the topic, as a ksqlDB query does one named in upper case."""
    return bool(topic.hidden) or any(edge.declared and edge.target is topic for edge in topic.own_edges)


def _link(tables: Tables, process: Node, shape: str, topic: Node, period: Declared) -> None:
    if "*" in shape:
        has_writer = any(edge.traffic for edge in topic.inputs)
        if not has_writer and topic not in process.sources and fnmatchcase(topic.name, shape):
            reason = f"{process.name} writes topics named {shape}, and {topic.name} may be one."
            tables.doubt(process.id, topic.id, Cause.PREDICTION, Doubt(reason, declared=period))
        return
    tables.editor.name_changed.watch(shape)
    if (guess := tables.graph.topic(topic.namespace, shape)) and guess is not topic:
        reason = f"{process.name} may write {topic.name}, not {guess.name}: its settings do not give the case."
        tables.doubt(guess.id, topic.id, Cause.PREDICTION, Doubt(reason, declared=period))
        for node in (guess, topic):
            tables.notes.add(node.id, (Cause.PREDICTION, reason))
