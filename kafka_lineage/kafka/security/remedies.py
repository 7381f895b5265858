"""Kafka's errors, each as one line that says what to do."""

import re

from kafka_lineage.kafka.security.connection import Connection
from kafka_lineage.kafka.security.errors import SetupError
from kafka_lineage.kafka.security.sasl import Kerberos, OAuth

_CREDENTIALS = "the client properties (--command-config, or KAFKA_* variables)"


def explain(error: object, connection: Connection) -> SetupError:
    """`error` is an exception of confluent-kafka or aiokafka, or a KafkaError."""
    if isinstance(error, SetupError):
        return error
    name, detail = _name_and_detail(error)
    text, broker = f"{name} {detail}".lower().replace("_", ""), connection.bootstrap_servers

    def says(*phrases: str) -> bool:
        return any(phrase in text for phrase in phrases)

    for kind, rights in (("topic", "Describe, and Read or Write,"), ("group", "Read"), ("cluster", "Describe")):
        if says(f"{kind}authorizationfailed"):
            return SetupError(
                f"{connection.principal} lacks a right on a {kind} at {broker} ({detail})",
                f"Grant {rights} on it; `kafka-lineage doctor` names each missing right.",
            )
    if says("no provider for sasl mechanism gssapi"):
        return SetupError(
            "This build of confluent-kafka has no Kerberos",
            "Install librdkafka-dev and libsasl2-modules-gssapi-mit, then: "
            "pip install --force-reinstall --no-binary confluent-kafka confluent-kafka",
        )
    if says("unsupported sasl mechanism", "unsupportedsaslmechanism"):
        return SetupError(f"{broker} refused the SASL mechanism ({detail})", "Set sasl.mechanism to one it offers.")
    if says("not valid in current sasl state", "illegalsaslstate"):
        return SetupError(f"{broker} does not use SASL", f"Set security.protocol to its listener's in {_CREDENTIALS}.")
    if says("certificate verify failed", "certificateverifyfailed"):
        return SetupError(
            f"The certificate of {broker} is not trusted, has expired, or is for another host name",
            "Set ssl.truststore.location to a store that holds its authority, and use the name in the certificate.",
        )
    if says("bad certificate", "certificate required", "certificate unknown", "unknown ca"):
        return SetupError(
            f"{broker} wants a client certificate that it trusts", f"Set ssl.keystore.location in {_CREDENTIALS}."
        )
    if name == "_AUTHENTICATION" or says("authenticationfailed", "authentication failed"):
        return _refused_login(connection)
    if says("failed to resolve", "name or service not known"):
        return SetupError(f"Cannot find the host of a broker ({detail})", "Check --bootstrap-server and your DNS.")
    if name == "_SSL" or says("disconnected", "connection reset", "invalid response size", "security.protocol"):
        return SetupError(
            f"{broker} hung up on a {connection.protocol} connection",
            f"Set security.protocol to its listener's (SASL_SSL, SASL_PLAINTEXT, SSL or PLAINTEXT) in {_CREDENTIALS}. "
            "A broker that is starting or stopping hangs up too; if so, try again.",
        )
    if says("transport", "allbrokersdown", "timedout", "timeout", "kafkaconnectionerror", "connection refused"):
        return SetupError(
            f"Cannot reach a broker through {broker} ({detail})",
            "Check that it runs, and that --bootstrap-server and its advertised.listeners can be reached from here.",
        )
    if says("invalidreplicationfactor"):
        return SetupError(f"{broker} refused a topic ({detail})", "Set LINEAGE_REPLICATION_FACTOR to one it allows.")
    return SetupError(f"Kafka at {broker} failed with {name} ({detail})", "Run `kafka-lineage doctor`.")


def missing_right(connection: Connection, operation: str, kind: str, name: str = "") -> SetupError:
    """`kind` is topic, group or cluster."""
    principal = connection.principal if connection.principal.startswith("User:") else "User:NAME"
    resource = f"{kind} {name}".strip()
    return SetupError(
        f"{connection.principal} may not {operation} the {resource}",
        f"Grant it: kafka-acls --add --allow-principal {principal} --operation {operation} --{resource}",
    )


def _refused_login(connection: Connection) -> SetupError:
    broker = connection.bootstrap_servers
    if isinstance(connection.sasl, OAuth):
        return SetupError(f"{broker} refused our token", "Check its audience, scope and extensions, or the IAM policy.")
    if isinstance(connection.sasl, Kerberos):
        return SetupError(f"Kerberos sign-in to {broker} failed", "Check the keyTab, principal and service name.")
    return SetupError(
        f"{broker} refused the password of {connection.principal}",
        f"Check the username, the password and sasl.mechanism in {_CREDENTIALS}.",
    )


def _name_and_detail(error: object) -> tuple[str, str]:
    from confluent_kafka import KafkaError

    cause = error.args[0] if isinstance(error, Exception) and error.args else error
    if isinstance(cause, KafkaError):
        return cause.name(), re.sub(r" \(after \d+ms in state [^)]*\)|^\S+/(?:bootstrap|-?\d+): ", "", cause.str())
    return type(error).__name__, str(error)
