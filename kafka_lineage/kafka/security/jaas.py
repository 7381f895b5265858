"""The `sasl.jaas.config` property: a login module, a flag, and options."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from kafka_lineage.kafka.security.errors import SetupError

_HEAD = re.compile(r"\s*([\w.$]+)\s+(?:required|requisite|sufficient|optional)\b", re.IGNORECASE)
_OPTION = re.compile(r"""\s*([\w.$-]+)\s*=\s*(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|([^\s;"']+))""", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Login:
    """The login module and options of a `sasl.jaas.config`."""

    module: str = ""
    options: Mapping[str, str] = field(default_factory=dict, repr=False)


def parse_jaas(text: str) -> Login:
    text = text.strip()
    if not text:
        return Login()
    head = _HEAD.match(text)
    position, options = head.end() if head else 0, {}
    while option := _OPTION.match(text, position):
        options[option[1]] = option[4] or re.sub(r"\\(.)", r"\1", option[2] or option[3] or "")
        position = option.end()
    if not head or text[position:].strip() not in ("", ";"):
        raise SetupError(
            f"sasl.jaas.config cannot be read from character {position + 1} on",
            'Write it as: <login module> required username="…" password="…";',
        )
    return Login(head[1].rpartition(".")[2], options)
