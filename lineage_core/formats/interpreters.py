"""The interpreters, in the order that they run: each sees the topics and fields that earlier ones found."""

from lineage_core.definitions import Interpreter
from lineage_core.formats import cluster
from lineage_core.formats.connect import interpreter as connect

INTERPRETERS: tuple[Interpreter, ...] = (
    cluster.interpret,
    connect.interpret,
)
