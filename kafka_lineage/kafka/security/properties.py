"""A `--command-config` file, read as Kafka's own tools read it."""

import os
import re
from pathlib import Path

from kafka_lineage.kafka.security.errors import SetupError
from kafka_lineage.properties import parse_properties
from kafka_lineage.text import decode_file

MAX_FILE_BYTES = 4 * 1024 * 1024

# Properties that librdkafka knows by the same name and meaning.
SHARED_PROPERTIES = ("client.dns.lookup", "client.rack", "connections.max.idle.ms", "metadata.max.age.ms")

# All that is read. The rest of a file tunes some other client, and would only harm ours.
CLIENT_PROPERTIES = (
    *SHARED_PROPERTIES,
    "basic.auth.user.info",
    "sasl.jaas.config",
    "sasl.kerberos.service.name",
    "sasl.login.callback.handler.class",
    "sasl.mechanism",
    "sasl.mechanisms",
    "sasl.oauthbearer.client.credentials.client.id",
    "sasl.oauthbearer.client.credentials.client.secret",
    "sasl.oauthbearer.scope",
    "sasl.oauthbearer.token.endpoint.url",
    "sasl.password",
    "sasl.username",
    "schema.registry.basic.auth.user.info",
    "security.protocol",
    "ssl.ca.location",
    "ssl.certificate.location",
    "ssl.endpoint.identification.algorithm",
    "ssl.key.location",
    "ssl.key.password",
    "ssl.keystore.certificate.chain",
    "ssl.keystore.key",
    "ssl.keystore.location",
    "ssl.keystore.password",
    "ssl.truststore.certificates",
    "ssl.truststore.location",
    "ssl.truststore.password",
)

_PLACEHOLDER = re.compile(r"\$\{(\w+):(?:([^}]*):)?([^}:]+)\}")


def read_file(path: Path, what: str) -> bytes:
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SetupError(f"Cannot read {what} {path}: {error.strerror}", "Check the path and its rights.") from None
    if len(content) > MAX_FILE_BYTES:
        raise SetupError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB, too large for {what}", "Check the path.")
    return content


def read_properties(path: Path) -> dict[str, str]:
    """The file's entries, with the placeholders of Kafka's file, directory and env providers filled in."""
    properties = _read(path)
    providers = {
        name: properties.get(f"config.providers.{name}.class", "").rpartition(".")[2]
        for name in re.findall(r"\w+", properties.get("config.providers", ""))
    }

    def fill(match: re.Match[str]) -> str:
        return _provide(providers[match[1]], match[2] or "", match[3]) if match[1] in providers else match[0]

    return {key: _PLACEHOLDER.sub(fill, value) for key, value in properties.items()}


def _read(path: Path) -> dict[str, str]:
    text = decode_file(read_file(path, "the client properties"))
    if "\0" in text or re.match(r"\s*(-----BEGIN|[{\[<]|\w+\s*\{)", text):
        raise SetupError(f"{path} is not a properties file", "Give lines such as security.protocol=SASL_SSL.")
    return parse_properties(text)


def _provide(provider: str, path: str, key: str) -> str:
    match provider:
        case "EnvVarConfigProvider":
            value = os.environ.get(key)
        case "FileConfigProvider":
            value = _read(Path(path)).get(key)
        case "DirectoryConfigProvider":
            value = decode_file(read_file(Path(path, key), "the secret")).strip()
        case _:
            raise SetupError(
                f"The config provider {provider or 'named in config.providers'} runs only in Java",
                "Use FileConfigProvider, DirectoryConfigProvider or EnvVarConfigProvider.",
            )
    if value is None:
        raise SetupError(f"The client properties refer to {key}, which {path or 'the environment'} does not set")
    return value
