"""Tells whose SQL a file holds: ksqlDB's, Flink's or a database's. Run as another's, it would make or drop topics."""

import re
from dataclasses import dataclass, field
from pathlib import PurePath

from kafka_lineage.facts import Statement
from kafka_lineage.sources.flink_sql import files as flink
from kafka_lineage.sources.flink_sql import statements as flink_statements
from kafka_lineage.sources.ksqldb import files as ksqldb
from kafka_lineage.sources.ksqldb import statements as ksqldb_statements
from kafka_lineage.sources.ksqldb.text import NAME, sketch, split_statements, unquoted
from kafka_lineage.sources.recogniser import ALL_OFFERED, FileContext, NotRead, ReadLater, Recogniser, Unrelated

_QUALIFIED = rf"(?:{NAME}\.)*({NAME})"
_LOOKS_LIKE_SQL = re.compile(r"(?:^|;|\*/)[ \t]*(CREATE|INSERT|DROP|ALTER|TERMINATE|EXECUTE)\s", re.I | re.M)
_STARTS_AS_SQL = re.compile(r"(CREATE|INSERT|DROP|ALTER|SET|USE|BEGIN|GRANT|SELECT|WITH|DELETE|TRUNCATE)\b", re.I)
# A string stays only as the key of a setting, so that words in one show nothing.
_STRING = re.compile(r"('[\w.-]*'(?=\s*=))|'(?:[^']|'')*+'")
_ONLY_IN_KSQL = re.compile(
    rf"\bCREATE\s+(OR\s+REPLACE\s+)?(SOURCE\s+)?STREAM\s+(IF\s+NOT\s+EXISTS\s+)?{NAME}\s*(\(|WITH\b|AS\b)"
    r"|^(CREATE\s+(SOURCE|SINK)|DROP)\s+CONNECTOR\b|^TERMINATE\b|^RUN\s+SCRIPT\b|\bDELETE\s+TOPIC$"
    r"|^CREATE\b.*?\bWITH\s*\((?:[^()]*,)?\s*['`\"]?(KAFKA_TOPIC|VALUE_FORMAT|KEY_FORMAT)['`\"]?\s*="
    r"|\bEMIT\s+(CHANGES|FINAL)\b|\bWINDOW\s+(TUMBLING|HOPPING|SESSION)\s*\(|^CREATE\s+TYPE\b.*?\bAS\s+STRUCT\s*<"
    r"|^SET\s*'(ksql\.|auto\.offset\.reset')",
    re.I | re.S,
)
_ONLY_IN_FLINK = re.compile(
    r"[(,]\s*'(connector(\.type)?|changelog\.mode|value\.format)'\s*=|^CREATE\s+CATALOG\b[^(]*\(\s*'|\bWATERMARK\s+FOR\b"
    r"|^(EXECUTE|BEGIN)\s+STATEMENT\s+SET\b|^SET\s*'(pipeline|execution|table|parallelism|sql-client|state)\."
    r"|\bTABLE\s*\(\s*(TUMBLE|HOP|CUMULATE|SESSION)\s*\(",
    re.I,
)
_MAY_BE_KSQL = re.compile(
    rf"CREATE\s+(OR\s+REPLACE\s+)?TABLE\s+(IF\s+NOT\s+EXISTS\s+)?{NAME}\s*(WITH\s*\([^()]*\)\s*)?AS\s+SELECT\b"
    rf"|INSERT\s+INTO\s+{NAME}(?!\.)|(DROP|ALTER)\s+(STREAM|TABLE|TYPE)\b|(UN)?SET\s*'|(UN)?DEFINE\b"
    r"|SELECT\b|SHOW\b|DESCRIBE\b",
    re.I,
)
_MAY_BE_FLINK = re.compile(
    r"INSERT\s+(INTO|OVERWRITE)\b|CREATE\s+(TEMPORARY\s+)?(SYSTEM\s+)?(VIEW|FUNCTION)\b|(RE)?SET\s*'|USE\b|ADD\s+JAR\b"
    r"|SELECT\b|SHOW\b|DESCRIBE\b|DROP\s+(TEMPORARY\s+)?VIEW\b",
    re.I,
)
_MAKES = re.compile(rf"CREATE\s+(?:\w+\s+){{0,3}}?(STREAM|TABLE|VIEW)\s+(?:IF\s+NOT\s+EXISTS\s+)?{_QUALIFIED}", re.I)
_USES = re.compile(
    rf"(?:^INSERT\s+(?:INTO|OVERWRITE)|^(?:DROP|ALTER)\s+(?:TABLE|STREAM)(?:\s+IF\s+EXISTS)?|\bFROM|\bJOIN)\s+{_QUALIFIED}",
    re.I,
)
_NO_TABLE = re.compile(
    r"\b(?:EXTRACT|TRIM|SUBSTRING)\s*\([^()]*?\bFROM\b|\bDISTINCT\s+FROM\b|\bJOIN\s+(?:UNNEST|LATERAL)\b", re.I
)
_SUBQUERY_NAME = re.compile(rf"(?:\bWITH|,)\s*({NAME})\s+AS\s*\(", re.I)


@dataclass(slots=True)
class _Names:
    """The streams, tables and views that each dialect's files make, in upper case."""

    ksqldb: dict[str, str] = field(default_factory=dict)
    """With STREAM or TABLE."""
    flink: set[str] = field(default_factory=set)
    foreign: set[str] = field(default_factory=set)
    has_foreign: bool = False


def _read(text: str, context: FileContext) -> list[Statement] | None:
    if not _LOOKS_LIKE_SQL.search(text, 0, 100_000):
        return None
    statements = [_STRING.sub(lambda found: found[1] or "''", each) for _, each in split_statements(text)]
    names: _Names = context.shared_memory.setdefault("sql", _Names())
    is_ksql = context.name.lower().endswith(".ksql") or any(map(_ONLY_IN_KSQL.search, statements))
    is_flink = any(map(_ONLY_IN_FLINK.search, statements))
    if is_ksql and is_flink:
        raise NotRead("it holds both ksqlDB's SQL and Flink's; put each in a file of its own")
    made = {_upper(found[2]): found[1].upper() for found in map(_MAKES.match, statements) if found}
    if not (is_ksql or is_flink):
        if not (statements and _STARTS_AS_SQL.match(statements[0])):
            return None
        is_ksql = _settle(statements, made, names, context)
    if is_ksql:
        names.ksqldb |= made
        return ksqldb.read_script(text, context)
    names.flink.update(made)
    return flink.read_script(text, context)


def _settle(statements: list[str], made: dict[str, str], names: _Names, context: FileContext) -> bool:
    """Whether SQL that any system would take is ksqlDB's, or else Flink's. It goes by whose tables it uses."""
    may_be_ksql, may_be_flink = (all(map(form.match, statements)) for form in (_MAY_BE_KSQL, _MAY_BE_FLINK))
    if not (may_be_ksql or may_be_flink):
        names.foreign.update(made)
        names.has_foreign = True
        raise Unrelated("it is SQL, but neither ksqlDB's nor Flink's", is_certain=False)
    if may_be_ksql and any(re.match(r"(DROP|ALTER)\s+STREAM\b", each, re.I) for each in statements):
        return True
    if context.may_wait and ALL_OFFERED not in context.shared_memory:
        raise ReadLater
    _learn_stored(names, context)
    used = {_upper(name) for each in statements for name in _USES.findall(_NO_TABLE.sub(" ", each))}
    used -= {*made, *(_upper(name) for each in statements for name in _SUBQUERY_NAME.findall(each))}
    is_ksql = may_be_ksql and used <= names.ksqldb.keys() and _would_run(statements, names, context)
    is_flink = may_be_flink and used <= names.flink
    if used and is_ksql != is_flink and not used & names.foreign:
        return is_ksql
    if context.may_wait:
        raise ReadLater
    raise Unrelated(
        "nothing shows whose SQL it is; if ksqlDB's, end its name in .ksql, and if Flink's, SET 'pipeline.name' in it",
        is_certain=False,
    )


def _would_run(statements: list[str], names: _Names, context: FileContext) -> bool:
    """ksqlDB makes a table of a stream only by grouping it, and inserts a query's rows only into a stream."""
    has_query = False
    for statement in statements:
        if (outline := sketch(statement)) and outline.sources:
            has_query = True
            if outline.kind == "INSERT" and names.ksqldb.get(outline.target.upper()) == "TABLE":
                return False
            is_of_stream = names.ksqldb.get(outline.sources[0].upper()) == "STREAM"
            if outline.kind == "TABLE" and is_of_stream and not re.search(r"\bGROUP\s+BY\b", statement, re.I):
                return False
    # A wrong DROP hides a dependant, so alone it counts only as one of a series of migrations.
    return has_query or (not names.has_foreign and bool(re.match(r"V?\d", PurePath(context.name).name)))


def _learn_stored(names: _Names, context: FileContext) -> None:
    """From saved replies and exports."""
    if context.shared_memory.get("sql learned"):
        return
    context.shared_memory["sql learned"] = ALL_OFFERED in context.shared_memory
    for relation in ksqldb_statements.RELATIONS.all(context.known):
        names.ksqldb.setdefault(relation.key.subject.upper(), relation.value.kind if relation.value else "")
    for script in ksqldb_statements.SCRIPTS.all(context.known):
        for found in filter(None, map(_MAKES.match, script.value or ())):
            names.ksqldb.setdefault(_upper(found[2]), found[1].upper())
    for job in flink_statements.SCRIPTS.all(context.known):
        names.flink.update(step.name[-1].upper() for step in job.value or () if step.kind in ("table", "view"))


def _upper(written: str) -> str:
    return unquoted(written).upper()


SQL = Recogniser("ksqlDB's or Flink's SQL", _read, turn=1)
