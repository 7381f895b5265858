import pytest

from kafka_lineage.kafka.security import Connection, SetupError
from kafka_lineage.kafka.security.jaas import parse_jaas
from kafka_lineage.kafka.security.properties import MAX_FILE_BYTES, read_properties
from kafka_lineage.properties import parse_properties

FILE = """# Our cluster
security.protocol=SASL_PLAINTEXT
sasl.mechanism = PLAIN
sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required \\
    username="zoë" \\
    password="a=b;c #d";
acks=all
"""


@pytest.mark.parametrize(
    "saved",
    [
        FILE.encode(),
        FILE.encode("utf-8-sig"),
        FILE.encode("utf-16"),
        FILE.encode("latin-1"),
        FILE.replace("\n", "\r\n").encode(),
        FILE.replace("\n", "\r").encode(),
        FILE.replace("\n", "  \n").encode(),
        FILE.replace("ë", "\\u00eb").rstrip().encode(),
        FILE.replace("SASL_PLAINTEXT", '"SASL_PLAINTEXT"').replace("=org", "='org").replace('d";', "d\";'").encode(),
        FILE.replace('"', "'").replace("SASL_PLAINTEXT", "sasl_plaintext").encode(),
    ],
)
def test_a_file_gives_the_same_login_however_it_was_saved(tmp_path, saved):
    (tmp_path / "client.properties").write_bytes(saved)
    settings = Connection.of("b:1", read_properties(tmp_path / "client.properties")).confluent()
    assert (settings["sasl.username"], settings["sasl.password"]) == ("zoë", "a=b;c #d")
    assert "acks" not in settings


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("a:1\nb 2\n! c=3\nd", {"a": "1", "b": "2", "d": ""}),
        ("a=C:\\\\keys\\\\\nb=2", {"a": "C:\\keys\\", "b": "2"}),
        ("# comment \\\na=1", {"a": "1"}),
        ("a\\=b=\\ud83d\\ude00", {"a=b": "😀"}),
        ("a=1\na=2\\", {"a": "2"}),
    ],
)
def test_the_syntax_is_javas(text, entries):
    assert parse_properties(text) == entries


def test_config_providers_fill_in_secrets(tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_SECRET", "from-env")
    (tmp_path / "secrets").write_text("key=from-file\n")
    (tmp_path / "client").write_text(
        "config.providers=env,file\n"
        "config.providers.env.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider\n"
        "config.providers.file.class=org.apache.kafka.common.config.provider.FileConfigProvider\n"
        f"a=${{env:SOME_SECRET}} ${{file:{tmp_path}/secrets:key}} ${{other:x}}\n"
    )
    assert read_properties(tmp_path / "client")["a"] == "from-env from-file ${other:x}"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "Cannot read"),
        (b"#" * (MAX_FILE_BYTES + 1), "too large"),
        (b"\xfe\xed\xfe\xed\0\0\0\2", "not a properties file"),
        (b"KafkaClient {\n Module required;\n};", "not a properties file"),
    ],
    ids=["missing", "large", "key store", "jaas file"],
)
def test_a_wrong_file_is_refused_with_the_cause(tmp_path, content, cause):
    if content:
        (tmp_path / "client").write_bytes(content)
    with pytest.raises(SetupError, match=cause):
        read_properties(tmp_path / "client")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (r'a.Module required username="u" password="q\"\\";', {"username": "u", "password": 'q"\\'}),
        ("a.Module REQUIRED useKeyTab=true keyTab = '/k' ;", {"useKeyTab": "true", "keyTab": "/k"}),
        ('a.Module required username=""', {"username": ""}),
    ],
)
def test_jaas_options(text, options):
    login = parse_jaas(text)
    assert (login.module, login.options) == ("Module", options)


@pytest.mark.parametrize(
    ("address", "properties", "cause"),
    [
        (None, {}, "No broker is named"),
        ("me:CANARY@b:1", {}, "HOST:PORT"),
        ("b:70000", {}, "HOST:PORT"),
        ("b", {"security.protocol": "TLS"}, "SASL_SSL"),
        ("b", {"security.protocol": "SASL_PLAINTEXT"}, "sasl.mechanism is not set"),
        ("b", {"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": "PLAIN"}, "username and a password"),
        ("b", {"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": "OAUTHBEARER"}, "token endpoint"),
        ("b", {"security.protocol": "SASL_PLAINTEXT", "sasl.jaas.config": 'M required password="CANARY'}, "character"),
    ],
)
def test_bad_properties_name_the_cause_and_no_secret(address, properties, cause):
    with pytest.raises(SetupError, match=cause) as refusal:
        Connection.of(address, properties)
    assert "CANARY" not in str(refusal.value)


def test_addresses_are_taken_as_people_write_them():
    connection = Connection.of("SASL_SSL://b1:9093, b2 ,[::1]:9094")
    assert connection.bootstrap_servers == "b1:9093,b2:9092,[::1]:9094"
