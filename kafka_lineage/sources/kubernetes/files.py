"""Kubernetes resources, as YAML or JSON: one, several, or the list that `kubectl get` gives."""

import re
from collections.abc import Iterator

from kafka_lineage.errors import BadInput
from kafka_lineage.facts import Json, Statement
from kafka_lineage.sources.kubernetes.resources import CONFLUENT, READERS, STRIMZI
from kafka_lineage.sources.kubernetes.yaml_documents import read_documents
from kafka_lineage.sources.recogniser import SIGNS_OF_LINEAGE, FileContext, NotRead, Recogniser, Unrelated

_API_VERSION = re.compile(r"""^[ \t-]*["']?apiVersion["']?[ \t]*:""", re.M)
_HELM = re.compile(
    r"^[^#\n]*?\{\{-?\s*(?:[.$]\w|\.\s|/\*|(?:if|range|with|end|include|template|define|tpl|toYaml|printf|required)\b)",
    re.M,
)
_NEAR_MISS = re.compile(r"(kafka|confluent).*(connector|topic|mirror|user$)|[^ -~]", re.I)
_AS_MIRROR = "list it under [[mirrors]] in lineage.toml"
_AS_JOB = "give its SQL, or its REST address with --flink"
_INSTEAD = {
    "KafkaMirrorMaker": _AS_MIRROR,
    "ClusterLink": _AS_MIRROR,
    "ConfluentRolebinding": "give an audit log, which shows what each principal does",
    "Schema": "give the registry's address with --schema-registry",
    "FlinkDeployment": _AS_JOB,
    "FlinkSessionJob": _AS_JOB,
    "FlinkApplication": _AS_JOB,
    "DebeziumServer": "give the settings under spec.source as a connector's JSON",
    "HelmRelease": "give the output of `helm template`",
}
"""The kinds that may stand for flows and are not read."""
_CHANGES_RESOURCES = {"patches", "patchesStrategicMerge", "patchesJson6902", "namePrefix", "nameSuffix", "replacements"}
_NO_FLOWS = "its Kubernetes resources include no connector, MirrorMaker 2, topic or user of Strimzi or Confluent"


def _read_yaml(text: str, context: FileContext) -> list[Statement] | None:
    if "apiVersion" not in text or not (first := _API_VERSION.search(text)):
        return None
    if '"' in first[0] and re.search(r"(?m)^[\s\[]*\{", text[: min(first.start(), 10_000)]):
        return None  # JSON, below a comment or a prompt
    if "{{" in text and _HELM.search(text):
        message = "it is a Helm template; give the output of `helm template`"
        raise NotRead(message) if SIGNS_OF_LINEAGE.search(text) else Unrelated(message)
    try:
        documents = read_documents(_unpasted(text))
    except BadInput as error:
        raise NotRead(str(error)) from None
    facts = [fact for line, document in documents for fact in _read_document(document, line, context)]
    if not (facts or context.skipped or context.embedded):
        raise Unrelated(_NO_FLOWS)
    return facts


def _unpasted(text: str) -> str:
    """Less what a page or a terminal adds. An indent of no-break spaces would move a setting out of its resource."""
    text = text.replace("\n\ufeff", "\n").replace("\xa0", " ")
    return re.sub(r"(?m)^(```\w*[ \t]*|\$ (kubectl|oc|helm) .*)$", "---", text)


def _read_json(document: dict[str, Json], context: FileContext) -> list[Statement] | None:
    if not {"apiVersion", "kind"} <= document.keys():
        return None
    facts = _read_document(document, 0, context)
    if not (facts or context.skipped or context.embedded):
        raise BadInput(_NO_FLOWS)
    return facts


def _read_document(document: Json, line: int, context: FileContext) -> list[Statement]:
    facts: list[Statement] = []
    problems = []
    for resource in _resources(document):
        kind, metadata = str(resource.get("kind")), resource.get("metadata")
        title = f"{kind} {metadata.get('name') or ''}".strip() if isinstance(metadata, dict) else kind
        try:
            facts += list(_read_resource(resource, kind, line, context))
        except BadInput as error:
            problems.append(f"{title[:300]}: {error}")
        except KeyError as error:
            problems.append(f"{title[:300]}: a part of it has no {error}")
        except (TypeError, AttributeError):
            problems.append(f"{title[:300]}: it is not in the documented shape")
    if problems:
        context.skipped.append((line, problems[0] + (f", and {len(problems) - 1} more" if problems[1:] else "")))
    return facts


def _resources(document: Json) -> Iterator[dict[str, Json]]:
    """Also those in a list, in an OpenShift template, or under some key of a chart's values."""
    pending = [document]
    while pending:
        found = pending.pop()
        if isinstance(found, list):
            pending += reversed(found)
        elif isinstance(found, dict):
            kind = str(found.get("kind") or "")
            if isinstance(found.get("items"), list) or kind == "Template" or not (kind or "apiVersion" in found):
                pending += reversed(found.values())
            else:
                yield found


def _read_resource(resource: dict[str, Json], kind: str, line: int, context: FileContext) -> Iterator[Statement]:
    group = str(resource.get("apiVersion")).partition("/")[0]
    if read := READERS.get((group, kind)):
        yield from read(resource, context)
    elif kind in _INSTEAD:
        raise BadInput(f"this kind is not read; {_INSTEAD[kind]}")
    elif kind == "Kustomization" and resource.keys() & _CHANGES_RESOURCES:
        raise BadInput("its changes are not applied; give the output of `kustomize build`")
    elif group in (STRIMZI, CONFLUENT) and not resource.get("kind"):
        raise BadInput("it has no `kind`")
    elif _NEAR_MISS.search(f"{group} {kind}"):
        raise BadInput(f"only those of {STRIMZI} and {CONFLUENT} are read; check its apiVersion and kind")
    elif kind != "CustomResourceDefinition":
        context.embedded += [(line, f"{context.name}/{key}", text) for key, text in _files_in(resource)]


def _files_in(resource: dict[str, Json]) -> Iterator[tuple[str, str]]:
    """The files of a ConfigMap and the script of a Job, by their keys."""
    pending = [(key, value) for key, value in resource.items() if key not in ("metadata", "apiVersion", "status")]
    while pending:
        key, value = pending.pop()
        if isinstance(value, dict):
            pending += [(name, each) for name, each in value.items() if name not in ("metadata", "apiVersion")]
        elif isinstance(value, list):
            pending += [(key, each) for each in value]
        elif key == "connector.class":
            raise BadInput("it holds a connector's settings, but is no connector's resource")
        elif isinstance(value, str) and (key.endswith((".sql", ".ksql")) or SIGNS_OF_LINEAGE.search(value)):
            yield f"{key}.sh" if key in ("command", "args") else key, value


YAML = Recogniser("Strimzi's or Confluent's Kubernetes resources", _read_yaml, turn=0)
JSON = Recogniser(YAML.expected, _read_json, turn=0)
