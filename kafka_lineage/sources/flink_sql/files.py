"""Turns a file of Flink SQL into the steps that are stored."""

import re
from pathlib import PurePath

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Statement
from kafka_lineage.facts.typed import to_json
from kafka_lineage.sources.flink_sql.statements import SAVED, SCRIPTS, Hint, Name, ScriptStep, TableColumn
from kafka_lineage.sources.flink_sql.text import NAME, STRING, WORD, bracketed, columns_in, name_of, options_in
from kafka_lineage.sources.ksqldb.text import split_statements, unquoted
from kafka_lineage.sources.recogniser import FileContext, saved_statement

_CREATE = re.compile(
    r"(?:CREATE\s+(?:OR\s+(?:REPLACE|ALTER)\s+)?|REPLACE\s+)(?:TEMPORARY\s+|MATERIALIZED\s+)?(TABLE|VIEW|CATALOG)\s+"
    rf"(IF\s+NOT\s+EXISTS\s+)?({NAME})\s*",
    re.I,
)
_CLAUSE = re.compile(rf"{STRING}|`[^`]*`|\b(?P<with>WITH)\s*\(|\bLIKE\s+(?P<like>{NAME})|\b(?P<as>AS)\b|\(", re.I)
_INSERT = re.compile(rf"(?:EXECUTE\s+)?INSERT\s+(?:INTO|OVERWRITE)\s+(?:TABLE\s+)?({NAME})\s*", re.I)
_BEFORE_QUERY = re.compile(
    r"(?P<hint>/\*\+.*?\*/)|(?P<partition>PARTITION\s*)\(|\((?![\s(]*(SELECT|WITH|VALUES)\b)", re.I | re.S
)
_HINT = re.compile(rf"{STRING}|({WORD})?\s*(/\*\+.*?\*/)", re.S)
_LITERAL = re.compile(rf"(`[^`]*`|\bINTERVAL\s+'[\d :.-]{{1,20}}')|{STRING}|'.*", re.I | re.S)
_STATEMENT_SET = re.compile(r"(?:EXECUTE\s+STATEMENT\s+SET\s+BEGIN|BEGIN\s+STATEMENT\s+SET)\b\s*", re.I)
_JOB_NAME = re.compile(r"(?:RE)?SET\s+'?pipeline\.name'?(?:\s*=\s*(.+))?", re.I | re.S)
_RUNS_ON = re.compile(r"\s(CREATE\s+(TEMPORARY\s+)?(TABLE|VIEW|CATALOG)|INSERT\s+(INTO|OVERWRITE))\s", re.I)
_WITHOUT_LINEAGE = re.compile(
    r"((RE)?SET|SHOW|DESC(RIBE)?|EXPLAIN|SELECT|WITH|(UN)?LOAD|(ADD|REMOVE)\s+JAR|USE\s+MODULES|ANALYZE|QUIT|EXIT|STOP"
    r"|(CREATE|DROP|ALTER)\s+(TEMPORARY\s+)?(SYSTEM\s+)?(FUNCTION|DATABASE|MODEL|CONNECTION)|DROP\s+CATALOG|CALL)\b",
    re.I,
)


def read_script(text: str, context: FileContext) -> list[Statement] | None:
    """The text is known to be Flink's. None if it makes nothing."""
    script = _Script()
    for line, statement in split_statements(text, hints=True):
        try:
            script.take(statement)
        except BadInput as error:
            context.skipped.append((line, f"a statement of Flink SQL was skipped: {error}"))
    if not script.steps:
        return [] if context.skipped else None
    return [saved_statement(SAVED, PurePath(context.name).name, SCRIPTS.name, to_json(script.steps))]


class _Script:
    def __init__(self) -> None:
        self.steps: list[ScriptStep] = []
        self._job = 0
        self._job_name = ""
        self._in_set = False

    def take(self, statement: str) -> None:
        if begun := _STATEMENT_SET.match(statement):
            self._in_set, self._job, statement = True, self._job + 1, statement[begun.end() :]
        if not statement:
            return
        if _RUNS_ON.search(_masked(statement)) and not re.match(r"EXPLAIN|EXECUTE|SHOW", statement, re.I):
            raise BadInput("a semicolon is missing")
        if statement.upper() == "END":
            self._in_set = False
        elif named := _JOB_NAME.fullmatch(statement):
            self._job_name = unquoted(named[1].strip()) if named[1] else ""
        elif created := _CREATE.match(statement):
            self._create(statement, created)
        elif inserted := _INSERT.match(statement):
            self._insert(name_of(inserted[1]), statement[inserted.end() :])
        elif used := re.fullmatch(rf"USE\s+(CATALOG\s+)?({NAME})", statement, re.I):
            self.steps.append(ScriptStep(kind="use-catalog" if used[1] else "use", name=name_of(used[2])))
        elif dropped := re.match(
            rf"DROP\s+(?:TEMPORARY\s+)?(?:TABLE|VIEW)\s+(?:IF\s+EXISTS\s+)?({NAME})", statement, re.I
        ):
            self.steps.append(ScriptStep(kind="drop", name=name_of(dropped[1])))
        elif altered := re.match(rf"ALTER\s+TABLE\s+(?:IF\s+EXISTS\s+)?({NAME})\s+(.*)", statement, re.I | re.S):
            self._alter(name_of(altered[1]), altered[2])
        elif not _WITHOUT_LINEAGE.match(statement):
            raise BadInput("its form is not known")

    def _create(self, statement: str, created: re.Match[str]) -> None:
        kind, name, at = created[1].upper(), name_of(created[3]), created.end()
        items, at = bracketed(statement, at) if statement.startswith("(", at) else ([], at)
        columns, query = tuple(columns_in(items)), ""
        options: dict[str, str] = {}
        like = next((name_of(item[4:]) for item in items if re.match(r"LIKE\s", item, re.I)), ())
        while not query and (clause := _CLAUSE.search(statement, at)):
            at = clause.end()
            if clause[0].endswith("("):
                items, at = bracketed(statement, at - 1)
                options |= options_in(items) if clause["with"] else {}
            elif clause["like"]:
                like = name_of(clause["like"])
            elif clause["as"]:
                query = statement[at:].strip()
        if kind == "CATALOG":
            self.steps.append(ScriptStep(kind="catalog", name=name, options=options))
        elif kind == "VIEW":
            self.steps.append(
                ScriptStep(kind="view", name=name, columns=columns, query=_masked(query), hints=_hints(query))
            )
        else:
            excludes = re.search(r"EXCLUDING\s+(ALL|OPTIONS)", statement, re.I)
            keeps = not excludes or bool(re.search(r"(INCLUDING|OVERWRITING)\s+OPTIONS", statement, re.I))
            columns = () if query else columns
            self.steps.append(
                ScriptStep(
                    kind="table",
                    name=name,
                    columns=columns,
                    options=options,
                    like=like,
                    like_options=keeps,
                    if_new=bool(created[2]),
                )
            )
            if query:
                self._insert(name, query)

    def _insert(self, name: Name, rest: str) -> None:
        columns: tuple[TableColumn, ...] = ()
        partitions: tuple[str, ...] = ()
        options: dict[str, str] = {}
        while found := _BEFORE_QUERY.match(rest):
            items, end = ([], found.end()) if found["hint"] else bracketed(rest, found.end() - 1)
            if found["hint"]:
                options |= _hinted(found["hint"])
            elif found["partition"]:
                partitions = tuple(unquoted(item.partition("=")[0].strip() or "?") for item in items if "=" in item)
            else:
                columns = tuple(columns_in(items))
            rest = rest[end:].lstrip()
        self._job += not self._in_set
        self.steps.append(
            ScriptStep(
                kind="insert",
                name=name,
                columns=columns,
                options=options,
                partitions=partitions,
                query="VALUES (0)" if re.match(r"VALUES\b", rest, re.I) else _masked(rest),
                hints=_hints(rest),
                job=self._job,
                job_name=self._job_name,
            )
        )

    def _alter(self, name: Name, change: str) -> None:
        if renamed := re.fullmatch(rf"RENAME\s+TO\s+({NAME})", change, re.I):
            self.steps.append(ScriptStep(kind="alter", name=name, like=name_of(renamed[1])))
        elif changed := re.match(r"SET\s*\(", change, re.I):
            self.steps.append(
                ScriptStep(kind="alter", name=name, options=options_in(bracketed(change, changed.end() - 1)[0]))
            )
        elif not re.match(r"(ADD|MODIFY|DROP)\s+(WATERMARK|PRIMARY|CONSTRAINT|PARTITION|DISTRIBUTION)\b", change, re.I):
            raise BadInput("only SET and RENAME TO are followed in ALTER TABLE")


def _masked(query: str) -> str:
    """A hint may hold a password, and a function may be given a key."""
    bare = _HINT.sub(lambda found: (found[1] or "") + " " if found[2] else found[0], query)
    return _LITERAL.sub(lambda found: found[1] or "'?'", bare)


def _hints(query: str) -> tuple[Hint, ...]:
    hinted = ((found[1], _hinted(found[2])) for found in _HINT.finditer(query) if found[1])
    return tuple(Hint(unquoted(table), options) for table, options in hinted if options)


def _hinted(hint: str) -> dict[str, str]:
    found = re.search(r"\bOPTIONS\s*\(", hint, re.I)
    return options_in(bracketed(hint, found.end() - 1)[0]) if found else {}
