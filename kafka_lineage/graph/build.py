"""Makes the graph from the facts, and patches it as they change. The same facts give the same graph, in any order."""

from collections.abc import Callable
from functools import partial
from typing import Any

from kafka_lineage.config import Config, GraphSettings
from kafka_lineage.facts import Action, ActivityKey, FactKey, FactSet, StatementKey
from kafka_lineage.facts.journal import take
from kafka_lineage.facts.withdrawals import WITHDRAWALS
from kafka_lineage.graph import applications, datasets, declarations, doubts, internals, placement, processes, topics
from kafka_lineage.graph.clusters import Clusters
from kafka_lineage.graph.editor import Patch
from kafka_lineage.graph.labels import STORED_LABELS
from kafka_lineage.graph.model import LineageGraph
from kafka_lineage.graph.predictions import Predictions
from kafka_lineage.graph.recreations import end_flows_of_old_topics
from kafka_lineage.graph.tables import Tables
from kafka_lineage.graph.work import BuildStep, Signal, Work
from kafka_lineage.sources.admin.statements import CLUSTERS
from kafka_lineage.sources.registry import SOURCES


class NeedsRebuild(Exception):
    """The graph cannot be patched any more, so a new one must be built."""


def build_graph(facts: FactSet, config: Config, graph_settings: GraphSettings) -> LineageGraph:
    return GraphBuilder(facts, config, graph_settings).graph


class GraphBuilder:
    """Keeps one graph in step with the facts. Its first build is a patch in which every fact is news."""

    def __init__(self, facts: FactSet, config: Config, graph_settings: GraphSettings) -> None:
        self.journal = facts.follow()
        self.graph = LineageGraph(facts, config, graph_settings)
        self._work = Work()
        self._tables = Tables(self._work, self.graph)
        self._add_steps_beside_the_graph()
        self._steps_beside = len(self._work.steps)
        self._add_steps_in_the_graph()
        self._tables.inputs.file((fact.key, fact) for fact in self.graph.shown)
        self._work.run(self._steps_beside)
        self.apply()

    def prepare(self, repeats: bool = True) -> None:
        """Works out what the journal means. This leaves the graph alone, so questions may be asked meanwhile."""
        facts, shown, tables = self.graph.facts, self.graph.shown, self._tables
        news, repeated = take(self.journal.news), take(self.journal.repeats) if repeats else {}
        if any(map(_names_clusters, news)) and not Clusters(facts, self.graph.config).same_as(tables.listed_clusters):
            raise NeedsRebuild
        if any(isinstance(key, StatementKey) and key.aspect == WITHDRAWALS.name for key in news):
            raise NeedsRebuild
        news, repeated = shown.update(news, repeated)
        activities = {key: others for key, others in repeated.items() if isinstance(key, ActivityKey)}
        found = {key: shown.get(key) for key in (*news, *(key for key in repeated if key not in activities))}
        self._work.trusts_equality = not any(went and found[key] for key, went in news.items())
        tables.editor.patch = Patch(repeats=activities, facts=found, kinds=tables.inputs.file(found.items()))
        tables.inputs.repeat(activities)
        self._work.run(self._steps_beside)

    def apply(self) -> Patch:
        """Changes the graph as prepared. Nothing may read it meanwhile."""
        graph, tables = self.graph, self._tables
        graph.clusters = tables.clusters
        self._work.run()
        tables.editor.sort_edges()
        graph.notices = [*tables.notices.rows.get(None, ()), *tables.inputs.damage]
        graph.overflowing = set(tables.overflowing.rows)
        return Patch() if tables.editor.patch is None else tables.editor.patch

    def dismantle(self) -> None:
        """Frees its memory at once, without waiting for the cycle collector."""
        self.graph.dismantle()
        self._work.dismantle()
        vars(self._tables).clear()

    def _step(self, function: Callable[[Tables, Any], None], *signals: Signal[Any]) -> BuildStep[Any]:
        return self._work.step(partial(function, self._tables), *signals)

    def _add_steps_beside_the_graph(self) -> None:
        step, tables, inputs = self._step, self._tables, self._tables.inputs
        step(applications.identify_account, inputs.accounts)
        step(applications.identify_group, inputs.groups)
        step(applications.join_linked, tables.holders)
        step(topics.gather_events, inputs.topic_events)
        for turn, source in enumerate(SOURCES):
            if source.part_of:
                step(partial(declarations.interpret, turn), inputs.parts[turn])
            else:
                step(partial(declarations.interpret, turn)).due[()] = None
        step(declarations.interpret_with_later_topics, tables.predicting)
        step(declarations.note_forgotten).due[None] = None
        step(declarations.learn_brokers).due[None] = None
        step(datasets.link_alias, tables.aliases)
        step(datasets.name_datasets, tables.spellings, tables.links)
        step(datasets.doubt_namesakes, tables.keys_of_group)
        step(datasets.doubt_patterns, tables.patterns)
        step(datasets.doubt_alias, tables.aliases)
        step(topics.gather_descriptions, tables.descriptions)
        step(topics.keep_former_ids, tables.topics_by_brokers)
        step(processes.define_process, tables.definitions)
        step(processes.name_process, tables.applications, tables.claimants)
        step(processes.assign_listed_group, tables.listed_groups)

    def _add_steps_in_the_graph(self) -> None:
        step, tables, editor, graph = self._step, self._tables, self._tables.editor, self.graph
        step(placement.place_data, tables.data)
        step(placement.place_spelling, tables.name_of_spelling)
        step(partial(placement.place_names, tables.names_of_key, graph.by_key), tables.names_of_key)
        step(partial(placement.place_names, tables.names_of_earlier, graph.earlier_names), tables.names_of_earlier)
        step(placement.place_process, tables.processes, tables.listings)
        step(internals.settle_data, editor.data_changed, tables.hiding)
        step(internals.settle_process, tables.process_changed, tables.neighbour_hidden)
        step(end_flows_of_old_topics, tables.data_settled)
        step(doubts.add_unattributed_reads, tables.fetches, tables.fetchers)
        step(doubts.add_shared_principal, tables.sharers)
        step(doubts.add_mirror_doubts, tables.process_changed)
        step(doubts.add_namesake_doubts, editor.name_changed)
        predictions = Predictions(self._work, tables)
        self._work.step(predictions.list_topic, editor.topic_changed)
        self._work.step(predictions.link, tables.process_changed)
        step(topics.keep_former_ids_of_settled, editor.topic_changed)
        step(placement.place_additions, tables.additions)
        step(placement.place_notes, tables.notes)
        step(placement.place_possible_flows, tables.possible_flows)
        step(placement.place_id, tables.ids)
        labelled = tables.inputs.changed_statements[STORED_LABELS.name] = Signal(self._work)
        step(placement.find_labelled, labelled)
        step(placement.place_labels, tables.label_statements)


def _names_clusters(key: FactKey) -> bool:
    return key.action is Action.FEED if isinstance(key, ActivityKey) else key[2] == CLUSTERS.name
