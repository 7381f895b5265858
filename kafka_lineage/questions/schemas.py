"""A topic's registered schemas."""

from kafka_lineage.errors import BadQuestion
from kafka_lineage.graph.model import Node
from kafka_lineage.questions.context import QueryContext
from kafka_lineage.schema_answers import RegisteredSchema, TopicSchemas
from kafka_lineage.sources.schema_registry.interpreter import ROLE_SUFFIX, stored_versions


def topic_schemas(context: QueryContext, topic: Node) -> TopicSchemas:
    if topic.type != "topic":
        raise BadQuestion(f"{topic.name} is a {topic.type}, and only topics have registered schemas")
    graph, schemas = context.graph, list[RegisteredSchema]()
    details = [pair for entry in context.stated(topic) for pair in entry.details.items()]
    for key, named in details:
        if not (key.endswith(ROLE_SUFFIX) and isinstance(named, dict) and "subject" in named):
            continue
        stored = list(stored_versions(graph.facts, named["subject"], named["version"], context.snapshot.at))
        # The registries of two clusters may both have the subject.
        own = [each for each in stored if graph.clusters.resolve(each[0]) == topic.namespace]
        for _, text, references in own or stored:
            schema: RegisteredSchema = {
                "subject": named["subject"],
                "version": named["version"],
                "role": key.removesuffix(ROLE_SUFFIX),
                "type": text.type,
                "text": text.text,
                "references": references,
            }
            if schema not in schemas:
                schemas.append(schema)
    return {"node": context.node(topic), "schemas": schemas, **context.answer()}
