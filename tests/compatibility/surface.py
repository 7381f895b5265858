"""The names that users have written into scripts, dashboards and configuration. Sets are objects, so they may grow."""

import functools
import json
import re
import subprocess
import sys

from pydantic_settings import BaseSettings

from tests.compatibility.product import PROJECT, ROOT, environment, run


def _set(names):
    return dict.fromkeys(sorted(names), True)


def commands(*path):
    """Each command's flags, and the choices of its flags and arguments, as its help lists them."""
    status, text, error = run(*path, "--help")
    assert status == 0, error
    sections = dict(re.findall(r"^(\w+):\n((?:  .*\n)+)", text, re.MULTILINE))
    entries = {name: re.findall(r"^  (\S+(?: \S+)*)", lines, re.MULTILINE) for name, lines in sections.items()}
    own = {}
    for number, entry in enumerate(entries.get("Arguments", ())):
        own[f"argument {number + 1}"] = _choices(entry)
    for entry in entries["Options"]:
        own |= {flag: _choices(entry) for flag in re.findall(r"(?:^| )(--?[a-zA-Z][\w-]*)", entry)}
    found = {" ".join(("kafka-lineage", *path)): own}
    for entry in entries.get("Commands", ()):
        found |= commands(*path, entry.split()[0])
    return found


def _choices(entry):
    listed = re.search(r"[\w.-]+(?:\|[\w.-]+)+", entry)
    return _set(listed[0].split("|") if listed else ())


def routes():
    command = [sys.executable, "-m", "lineage_api.web.openapi"]
    document = json.loads(subprocess.run(command, env=environment(), cwd=ROOT, capture_output=True, check=True).stdout)

    def choices(schema):
        if "$ref" in schema:
            return choices(document["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
        inner = [*schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else ())]
        return [*schema.get("enum", ()), *(choice for each in inner for choice in choices(each))]

    return {
        f"{method.upper()} {path}": {
            f"{each['in']} {each['name']}": {"required": each.get("required", False)} | _set(choices(each["schema"]))
            for each in operation.get("parameters", ())
        }
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    }


def settings():
    """Every variable, and the defaults, which name our topics and groups.

    This alone looks inside the product: at the settings class that a command loads, wherever that lives.
    """
    run("report", "denied", "--demo")
    [model] = [each for each in BaseSettings.__subclasses__() if each.model_config["env_prefix"] == "LINEAGE_"]
    defaults = json.loads(model.model_construct().model_dump_json())
    return {
        "variables": _set({*model.variables(), *re.findall(r'"(LINEAGE_(?:URL|TOKEN))"', _python())}),
        "defaults": {f"LINEAGE_{name.upper()}": value for name, value in defaults.items()},
    }


def metrics():
    """Those in the source, as some show only after a fault. The served ones are recorded with their servers."""
    return _set(re.findall(r'\(\s*"(lineage_[a-z_]+)",\s*"', _python()))


def java():
    """What goes into a broker's or Flink's configuration."""
    plugin, agent = (_text((ROOT / "jvm" / name / "src/main").rglob("*.java")) for name in _JAVA_MODULES)
    classes = re.findall(r"^package ([\w.]+);(?:(?!^package ).)*?^public (?:final )?class (\w+)", plugin, re.M | re.S)
    [plugin_prefix], [agent_prefix] = (re.findall(r' PREFIX = "([\w.-]+)"', text) for text in (plugin, agent))
    poms = _text(ROOT / "jvm" / name / "pom.xml" for name in _JAVA_MODULES)
    agent_names = re.findall(r'(?:unread\.remove|number|names|KAFKA =) ?\(?"([a-z.-]+)"', agent)
    return {
        "authorizers": _set(".".join(each) for each in classes if each[1].endswith("AuditingAuthorizer")),
        "agent": _set(re.findall(r"<Premain-Class>(.*)</", poms)),
        "jars": _set(re.findall(r"<artifactId>((?:kafka-lineage-)?(?:audit-plugin|flink-agent))</", poms)),
        "broker settings": _set(plugin_prefix + name for name in re.findall(r'PREFIX \+ "([a-z.]+)"', plugin)),
        "loggers": _set(re.findall(r'"(io\.kafkalineage\.audit[\w.]*)"', plugin)),
        "flink settings": _set(agent_prefix + name for name in agent_names),
    }


_JAVA_MODULES = ("audit-plugin", "flink-agent")


@functools.cache
def _python():
    packages = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    return _text(path for package in packages for path in (ROOT / package).rglob("*.py"))


def _text(paths):
    return "\n".join(path.read_text(encoding="utf-8") for path in sorted(paths))


SURFACES = {f"surface-{read.__name__}": read for read in (commands, routes, settings, metrics, java)}
