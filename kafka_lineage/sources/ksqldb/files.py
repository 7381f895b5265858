"""Saved replies of ksqlDB, and files of its SQL."""

import re
from pathlib import PurePath

from kafka_lineage.facts import Json, Statement
from kafka_lineage.sources.connect import files as connect
from kafka_lineage.sources.ksqldb import syntax
from kafka_lineage.sources.ksqldb.statements import SAVED, SCRIPT, SERVER, is_reply, read_info, read_reply
from kafka_lineage.sources.ksqldb.text import NAME, TOPIC_PREFIX, identifier, split_statements, unquoted
from kafka_lineage.sources.recogniser import FileContext, Recogniser, saved_statement

_KEPT = re.compile(
    r"(CREATE\s+(OR\s+REPLACE\s+)?(SOURCE\s+)?|DROP\s+|ALTER\s+)(STREAM|TABLE|TYPE)\b|TERMINATE\b"
    rf"|INSERT\s+INTO\b(?!\s*{NAME}\s*(\([^()]*\)\s*)?VALUES\b)",
    re.I,
)
_WITHOUT_LINEAGE = re.compile(
    r"(SET|UNSET|SHOW|LIST|DESCRIBE|EXPLAIN|PRINT|SELECT|ASSERT|PAUSE|RESUME|INSERT|ALTER\s+SYSTEM|EXIT)\b", re.I
)
_ANOTHER_STATEMENT = re.compile(r"\sCREATE\s+(OR\s+REPLACE\s+)?(SOURCE\s+|SINK\s+)?(STREAM|TABLE|CONNECTOR)\s", re.I)


def _statement(subject: str, aspect: str, value: Json) -> Statement:
    return saved_statement(SAVED, subject, aspect, value)


def _read_json(document: dict[str, Json], context: FileContext) -> list[Statement] | None:
    if is_reply(document):
        return [_statement(*said) for said in read_reply(document)]
    if "KsqlServerInfo" in document:
        return [_statement("", SERVER, read_info(document))]
    if not isinstance(document.get("ksql"), str):
        return None
    return read_script(_session(document) + document["ksql"], context)


def _session(request: dict[str, Json]) -> str:
    """The variables and settings in the body of a request, as the statements that would set them."""
    forms = {"sessionVariables": "DEFINE {} = '{}';", "streamsProperties": "SET '{}' = '{}';"}
    return "".join(
        form.format(name, str(value).replace("'", "''"))
        for key, form in forms.items()
        if isinstance(request.get(key), dict)
        for name, value in request[key].items()
    )


def read_script(text: str, context: FileContext) -> list[Statement] | None:
    """The text is known to be ksqlDB's. None if it makes and drops nothing."""
    script = _Script(context)
    for line, statement in split_statements(text):
        script.take(line, statement)
    if not script.kept and not script.connectors:
        return None
    connectors = [
        fact
        for name, config in script.connectors.items()
        for fact in connect.saved(name, {"config": config}, rows=context.connector_rows)
    ]
    return [_statement(PurePath(context.name).name, SCRIPT, script.kept), *connectors]


class _Script:
    def __init__(self, context: FileContext) -> None:
        self.kept: list[str] = []
        self.connectors: dict[str, dict[str, str]] = {}
        self._context = context
        self._variables: dict[str, str] = {}

    def take(self, line: int, statement: str) -> None:
        statement = re.sub(r"\$\{(\w+)\}", lambda v: self._variables.get(v[1].upper(), v[0]), statement)
        if defined := re.fullmatch(r"DEFINE\s+(\w+)\s*=\s*('.*')", statement, re.I | re.S):
            self._variables[defined[1].upper()] = unquoted(defined[2])
        elif undefined := re.fullmatch(r"UNDEFINE\s+(\w+)", statement, re.I):
            self._variables.pop(undefined[1].upper(), None)
        elif dropped := re.fullmatch(rf"DROP\s+CONNECTOR\s+(?:IF\s+EXISTS\s+)?({NAME})", statement, re.I):
            self.connectors.pop(identifier(dropped[1]), None)
        elif re.match(r"CREATE\s+(SOURCE|SINK)\s+CONNECTOR\b", statement, re.I):
            self._take_connector(line, statement)
        elif _ANOTHER_STATEMENT.search(_bare(statement)) and not re.match(r"EXPLAIN\b", statement, re.I):
            # Keeping it whole could store the settings of a connector that follows.
            self._skip(line, "a semicolon is missing")
        elif re.match(r"CREATE\s+TABLE\b", statement, re.I) and not re.search(
            r"\bWITH\s*\(|\bAS\s+SELECT\b", statement, re.I
        ):
            self._skip(line, "it is not ksqlDB's SQL")
        elif _KEPT.match(statement) or TOPIC_PREFIX.fullmatch(statement):
            self.kept.append(statement)
        elif not _WITHOUT_LINEAGE.match(statement):
            is_run = re.match(r"RUN\s+SCRIPT\b", statement, re.I)
            self._skip(line, "give the script that it runs as a source too" if is_run else "it is not ksqlDB's SQL")

    def _take_connector(self, line: int, statement: str) -> None:
        try:
            _, name, properties = syntax.parse(statement).children
        except syntax.Unreadable as error:
            self._skip(line, str(error))
        else:
            self.connectors[syntax.name_of(name)] = syntax.properties_of(properties)

    def _skip(self, line: int, why: str) -> None:
        said = f"{self._context.name}:{line}: a statement was skipped, so flows may be missing: {why}."
        self._context.warnings.setdefault("skipped-sql", said)


def _bare(statement: str) -> str:
    """Without its strings, unless a quote that is never closed has turned them inside out."""
    bare = re.sub(r"'[^'\n]*'", "", statement)
    return statement if "'" in bare else bare


JSON = Recogniser("ksqlDB's replies", _read_json, turn=2)
