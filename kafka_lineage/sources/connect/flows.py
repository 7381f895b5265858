"""One connector's reads, writes, routes and columns, from its family's answer and its transforms."""

from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass, field

from kafka_lineage.definitions import Claim, ColumnLink, Definition, Flow, Prediction, Ref
from kafka_lineage.sources.connect import java, unknown
from kafka_lineage.sources.connect.family import (
    ANY,
    Connector,
    ConnectorFamily,
    SourcePlan,
    Stream,
    is_unresolved,
)
from kafka_lineage.sources.connect.fields import UNCHANGED, FieldMap
from kafka_lineage.sources.connect.lookup import family_of
from kafka_lineage.sources.connect.sinks import KnownRoutes, Sink
from kafka_lineage.sources.connect.transforms import Chain, RecordShape, fits

_KAFKAS_OWN = ("__consumer_offsets", "__transaction_state", "__share_group_state")


@dataclass(slots=True)
class _Flows:
    cluster: str
    reads: dict[Ref, Flow] = field(default_factory=dict)
    writes: dict[Ref, Flow] = field(default_factory=dict)
    routes: dict[tuple[Ref, Ref], None] = field(default_factory=dict)
    columns: dict[ColumnLink, None] = field(default_factory=dict)
    opaque: set[Ref] = field(default_factory=set)
    claims: list[Claim] = field(default_factory=list)
    predictions: list[Prediction] = field(default_factory=list)

    def topic(self, name: str) -> Ref:
        return Ref("topic", self.cluster, name)

    def route(self, source: Ref, target: Flow, fields: FieldMap | None) -> None:
        self.link(source, target, None if fields is None else fields.between(source, target.ref))

    def link(self, source: Ref, target: Flow, columns: Iterable[ColumnLink] | None) -> None:
        self.write(target)
        self.routes[source, target.ref] = None
        if columns is None:
            self.opaque.add(target.ref)
        else:
            self.columns |= dict.fromkeys(columns)

    def write(self, flow: Flow) -> None:
        if (known := self.writes.setdefault(flow.ref, flow)) is not flow:
            self.writes[flow.ref] = min(known, flow, key=lambda f: (not f.certain, f.internal))


def define(
    connector: Connector, kind: str, written_by_connectors: Container[Ref], known_routes: KnownRoutes
) -> Definition:
    """With no system, period or state yet. `kind` is what Connect calls it, if it said."""
    connector_class = connector.get("connector.class")
    family = family_of(connector_class, connector.graph.config.connectors)
    if family is None:
        connector.note(
            f"The class {connector_class} is not known, so only its topics are shown, not what lies behind it."
            if connector_class
            else "Its settings were not given, so only the topics that it was seen to use are shown."
        )
    is_sink = bool(family.sink) if family else kind == "sink" if kind else _looks_like_sink(connector)
    client = "consumer" if is_sink else "producer"
    flows = _Flows(connector.brokers(f"{client}.override.bootstrap.servers") or connector.cluster)
    home = flows.cluster
    flows.claims.append(Claim("connector", connector.name))
    if (client_id := connector.get(f"{client}.override.client.id")) and not is_unresolved(client_id):
        flows.claims.append(Claim("client", client_id))
    try:
        if not connector_class and not kind:
            # Active topics do not say which way the data goes.
            unsure = (Flow(flows.topic(topic), certain=False) for topic in sorted(connector.active_topics))
            flows.reads = flows.writes = {flow.ref: flow for flow in unsure}
        elif is_sink:
            _add_sink(connector, family, flows, known_routes)
        else:
            _add_source(connector, family, flows, written_by_connectors)
    except java.BadPattern as error:
        connector.note(f"Not all of its flows are known: {error}.")
    routed = {target for _, target in flows.routes}
    return Definition(
        type="connector",
        name=connector.name,
        system="",
        cluster=flows.cluster,
        reads=tuple(flows.reads.values()),
        writes=tuple(flows.writes.values()),
        routes=tuple(flows.routes) if family and flows.reads else None,
        columns=tuple(flows.columns),
        columns_known=frozenset(routed - flows.opaque),
        claims=tuple(flows.claims),
        predictions=tuple(flows.predictions),
        earlier_names=connector.earlier_names_of(flows.reads.keys() | flows.writes.keys()),
        earlier_cluster=home if home != flows.cluster else None,
        settings=connector.settings,
        details={"class": connector_class, "kind": "sink" if is_sink else "source"},
        notes=tuple(connector.notes),
    )


def _looks_like_sink(connector: Connector) -> bool:
    name = connector.get("connector.class").rpartition(".")[2]
    return "Sink" in name or ("Source" not in name and bool(connector.get("topics", "topics.regex")))


def _record(connector: Connector, origin: Ref | None, topic: str, fields: FieldMap | None) -> RecordShape:
    return RecordShape(topic, fields, tuple(known.name for known in connector.graph.fields(origin)) if origin else ())


def _add_sink(connector: Connector, family: ConnectorFamily | None, flows: _Flows, known_routes: KnownRoutes) -> None:
    flows.claims.append(Claim("group", connector.get("consumer.override.group.id") or f"connect-{connector.name}"))
    side_keys = ("errors.deadletterqueue.topic.name", "reporter.error.topic.name", "reporter.result.topic.name")
    named = (connector.get(key).replace("${connector}", connector.name) for key in side_keys)
    side_topics = [topic for topic in named if topic and not is_unresolved(topic)]
    if connector.get(side_keys[0]):
        connector.required(side_keys[0])
    flows.reads = {flow.ref: flow for flow in _subscribed(connector, flows, side_topics)}
    for topic in side_topics:
        target = Flow(
            Ref("topic", connector.brokers("producer.override.bootstrap.servers") or connector.cluster, topic)
        )
        flows.write(target)
        for ref in flows.reads:
            flows.route(ref, target, UNCHANGED if topic == connector.get(side_keys[0]) else None)
    if not family:
        _add_named_targets(connector, flows)
        return
    sink = Sink(connector, family, known_routes)
    flows.claims += sink.plan.claims
    for ref in flows.reads:
        for target, columns in sink.routes(ref):
            flows.link(ref, target, columns)
    for topic in sink.plan.plumbing:
        flows.write(Flow(flows.topic(topic), internal=True))


def _add_named_targets(connector: Connector, flows: _Flows) -> None:
    named = [target for ref in flows.reads for target in unknown.datasets_named(connector, ref.name)]
    for target in named:
        flows.write(Flow(target, certain=False))
    if named:
        connector.note(f"Its settings suggest that it writes {_some(ref.name for ref in named)}.")


def _add_named_ends(connector: Connector, chain: Chain, flows: _Flows, used: Collection[str]) -> None:
    if origins := unknown.datasets_named(connector):
        connector.note(f"Its settings suggest that it reads {_some(ref.name for ref in origins)}.")
        flows.reads |= {ref: Flow(ref, certain=False) for ref in origins}
    if not used and (topics := unknown.topics_named(connector)):
        connector.note(f"Its settings suggest that it writes {_some(topics)}, but no write has been seen.")
        for topic in topics:
            _add_stream(connector, chain, flows, Stream(None, topic), (), certain=False)


def _some(names: Iterable[str]) -> str:
    return ", ".join(list(dict.fromkeys(names))[:5])


def _subscribed(connector: Connector, flows: _Flows, own_topics: list[str]) -> list[Flow]:
    """Connect's list of active topics never forgets, so it only stands in for settings that cannot be read."""
    key = "topics.regex" if connector.get("topics.regex") and not connector.get("topics") else "topics"
    observed = connector.graph.observed(flows.cluster, Claim("connector", connector.name))[0]
    used = {*connector.active_topics, *observed} - set(own_topics)
    if not connector.required(key):
        named = [topic for topic in connector.items("topics") if not is_unresolved(topic)]
        return [Flow(flows.topic(topic)) for topic in sorted({*named, *used})]
    if key == "topics":
        return [Flow(flows.topic(topic)) for topic in connector.items(key)]
    try:
        pattern = java.pattern(connector.get(key))
        known = {*connector.known_topics(flows.cluster, pattern.start), *used}.difference(_KAFKAS_OWN, own_topics)
        matched = sorted(filter(pattern.matches, known))
    except java.BadPattern as error:
        connector.note(f"Only the topics that it has used are shown: {error}.")
        matched = sorted(used)
    else:
        flows.predictions.append(Prediction(flows.cluster, pattern.start))
        if not matched:
            connector.note("No known topic matches topics.regex. Add the cluster or its audit log as a source.")
    return [Flow(flows.topic(topic), by_pattern=True) for topic in matched]


def _add_source(connector: Connector, family: ConnectorFamily | None, flows: _Flows, taken: Container[Ref]) -> None:
    source = family.source_plan(connector) if family else SourcePlan()
    flows.cluster = flows.cluster if source.cluster is None else source.cluster
    flows.claims += source.claims
    chain = Chain(connector)
    plumbing = _plumbing(connector, source, chain)
    observed = connector.graph.observed(flows.cluster, Claim("connector", connector.name))[1]
    used = {*connector.active_topics, *observed}
    data_topics = sorted(used - plumbing.keys())

    found = [stream for topic in data_topics for stream in _behind(source, chain, topic)]
    # Include lists ignore case, so the spelling that was seen is the true one.
    spelled = {(stream.origin and stream.origin.name.lower(), stream.topic.lower()) for stream in found}
    listed = [s for s in source.streams if (s.origin and s.origin.name.lower(), s.topic.lower()) not in spelled]
    for stream in [*listed, *found]:
        _add_stream(connector, chain, flows, stream, data_topics)
    for topic, configured in plumbing.items():
        if configured or topic in used:
            flows.write(Flow(flows.topic(topic), internal=True))
    for ref in source.doubtful_reads:
        flows.reads.setdefault(ref, Flow(ref, by_pattern=True, certain=False))

    unexplained = [topic for topic in data_topics if flows.topic(topic) not in flows.writes]
    if unexplained and (not source.is_complete or chain.opaque or not source.streams):
        _add_unexplained(connector, flows, unexplained, chain.opaque)
        if family:
            connector.note(f"What feeds {_some(unexplained)} cannot be told from its settings.")
    if not source.is_complete and not data_topics:
        _add_possible(connector, source, chain, flows, taken)
    if not family:
        _add_named_ends(connector, chain, flows, used)


def _plumbing(connector: Connector, source: SourcePlan, chain: Chain) -> dict[str, bool]:
    """Heartbeats and the like go through the transforms too, unless a client of their own writes them."""
    topics = dict(source.plumbing)
    if offsets := connector.get("offsets.storage.topic"):
        topics[offsets] = True
    for topic in source.plumbing:
        for record in chain.apply(RecordShape(topic, None, is_data=False)):
            if not chain.could_make(record.topic) or topic in record.topic:
                topics.setdefault(record.topic, False)
    return {topic: used for topic, used in topics.items() if ANY not in topic and not is_unresolved(topic)}


def _behind(source: SourcePlan, chain: Chain, topic: str) -> list[Stream]:
    """The one stream that explains a topic. Of several, none can be told to be the true one."""
    fitting = {
        stream: None
        for stream in (source.discover(topic) if source.discover else ())
        if any(record.topic == topic for record in chain.apply(RecordShape(stream.topic, None)))
        and not (stream.topic == topic and chain.could_make(topic))
    }
    return list(fitting) if len(fitting) == 1 else []


def _add_stream(
    connector: Connector, chain: Chain, flows: _Flows, stream: Stream, used: Collection[str], certain: bool = True
) -> None:
    origin = stream.origin
    if origin and is_unresolved(origin.name):
        connector.note("A config provider fills in part of the name of what it reads, so that is not shown.")
        origin = None
    if origin:
        flows.reads.setdefault(origin, Flow(origin, by_pattern=stream.by_pattern, certain=certain))
    for record in chain.apply(_record(connector, origin, stream.topic or ANY, stream.fields)):
        if is_unresolved(record.topic):
            connector.note("A config provider fills in part of its topics' names.")
        shape = ANY if is_unresolved(record.topic) else record.topic
        topics = [topic for topic in used if fits(shape, topic)] if ANY in shape else [shape]
        is_guess = not used if ANY in shape else stream.any_case and shape not in used
        if certain and is_guess and shape.strip(ANY):
            flows.predictions.append(Prediction(flows.cluster, shape.partition(ANY)[0], shape))
        if not topics:
            named = f" ({shape})" if shape.strip(ANY) else ""
            connector.note(f"Its settings do not give its topics' names{named}; each is shown once it is seen written.")
        for topic in topics:
            flow = Flow(flows.topic(topic), by_pattern=not certain, certain=certain)
            if origin:
                flows.route(origin, flow, record.fields)
            else:
                flows.write(flow)


def _add_unexplained(connector: Connector, flows: _Flows, topics: list[str], opaque: bool) -> None:
    """An unknown transform may send any table anywhere. Otherwise the table is one that the settings do not name."""
    origins = list(flows.reads) if opaque else []
    for topic in topics:
        if origins or topic in connector.active_topics:
            flows.write(Flow(flows.topic(topic)))
        for origin in origins:
            flows.route(origin, Flow(flows.topic(topic)), None)


def _add_possible(connector: Connector, source: SourcePlan, chain: Chain, flows: _Flows, taken: Container[Ref]) -> None:
    """Until it is seen to write, a topic that is named as its own would be may be its own, or someone else's."""
    connector.note("Its settings do not list every table; each is shown once its topic is seen written.")
    home = connector.graph.cluster(flows.cluster)
    if source.prefix:
        flows.predictions.append(Prediction(flows.cluster, source.prefix))
    for topic in connector.known_topics(flows.cluster, source.prefix) if source.prefix else ():
        for stream in source.discover(topic) if source.discover else ():
            if stream.topic == topic and Ref("topic", home, topic) not in taken:
                _add_stream(connector, chain, flows, stream._replace(by_pattern=True), (), certain=False)
