"""ksqlDB and Kafka Streams."""

import json

from kafka_lineage.facts import Json
from testbed.scaling_inputs.sample import Sample, case, each, lines, numbered, through


def stream(name: str, columns: str = "id INT KEY") -> str:
    return f"CREATE STREAM {name} ({columns}) WITH (kafka_topic='{name}', format='json');\n"


def chain(count: int) -> list[str]:
    return [stream("S0"), *(f"CREATE STREAM S{n + 1} AS SELECT * FROM S{n};\n" for n in range(count))]


@case("ksqlDB SQL", "statements", 50)
def sql_statements(count: int) -> Sample:
    return Sample({"a.sql": "".join(chain(count))}, each(count, "S#", "CSAS_S+_#", "S+"))


@case("ksqlDB SQL", "files", 40)
def sql_files(count: int) -> Sample:
    files = {f"V{n}.sql": text for n, text in enumerate(chain(count))}
    return Sample(files, each(count, "S#", "CSAS_S+_0", "S+"))


@case("ksqlDB SQL", "replaced queries", 80)
def sql_replacements(count: int) -> Sample:
    again = numbered("CREATE OR REPLACE STREAM X# AS SELECT * FROM S0;", count, "\n")
    flows = {flow for n in range(count) for flow in through("S0", f"CSAS_X{n}_{count + n}", f"X{n}")}
    return Sample({"a.sql": stream("S0") + again + again}, flows)


@case("ksqlDB SQL", "columns of one query", 200)
def sql_columns(count: int) -> Sample:
    query = f"CREATE STREAM X AS SELECT id, {numbered('c# + 1', count)} FROM S;"
    text = stream("S", f"id INT KEY, {numbered('c# INT', count)}") + query
    return Sample({"a.sql": text}, through("S", "CSAS_X_0", "X"), {"X": count + 1}, count + 1)


@case("ksqlDB SQL", "members of one struct", 300)
def sql_members(count: int) -> Sample:
    text = stream("S", f"id INT KEY, s STRUCT<{numbered('c# INT', count)}>")
    query = "CREATE STREAM X AS SELECT id, s->* FROM S;"
    return Sample({"a.sql": text + query}, through("S", "CSAS_X_0", "X"), {"X": count + 1}, count + 1)


@case("ksqlDB SQL", "members picked one by one", 200)
def sql_picked_members(count: int) -> Sample:
    text = stream("S", f"id INT KEY, s STRUCT<{numbered('c# INT', count)}>")
    query = f"CREATE STREAM X AS SELECT id, {numbered('s->c#', count)} FROM S;"
    return Sample({"a.sql": text + query}, through("S", "CSAS_X_0", "X"), {"X": count + 1}, count + 1)


@case("ksqlDB SQL", "columns of one key", 200)
def sql_keys(count: int) -> Sample:
    text = stream("S", numbered("c# INT KEY", count)) + "CREATE STREAM X AS SELECT * FROM S;"
    return Sample({"a.sql": text}, through("S", "CSAS_X_0", "X"), {"X": count}, count)


def described(name: str) -> Json:
    return {"name": name, "topic": name, "fields": [{"name": "ID", "type": "KEY", "schema": {"type": "INTEGER"}}]}


@case("ksqlDB replies", "queries", 60)
def ksql_replies(count: int) -> Sample:
    queries = [{"id": f"Q{n}X", "statementText": sql} for n, sql in enumerate(chain(count)[1:])]
    sources = [described(f"S{n}") for n in range(count + 1)]
    replies = [
        {"@type": "query_descriptions", "queryDescriptions": queries},
        {"@type": "source_descriptions", "sourceDescriptions": sources},
    ]
    return Sample({"ksql": json.dumps(replies)}, each(count, "S#", "Q#X", "S+"))


@case("Streams topology", "sources", 300)
def topology(count: int) -> Sample:
    text = numbered("Sub-topology: #\n Source: KSTREAM-SOURCE-# (topics: [t#])\n  --> Project\n", count, "")
    query = {"id": "Q", "sinks": ["X"], "sinkKafkaTopics": ["X"], "topology": text}
    return Sample(
        {"ksql": lines([{"@type": "queryDescription", "queryDescription": query}])}, each(count, "t#", "Q", "X")
    )
