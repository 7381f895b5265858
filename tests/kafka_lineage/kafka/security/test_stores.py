import pytest

from kafka_lineage.kafka.security import SetupError
from kafka_lineage.kafka.security.tls import Tls, read_tls
from tests.support.certificates import PASSWORD, issue, keytool

AUTHORITY = issue("authority")
CLIENT = issue("lineage", AUTHORITY)
EXPECTED = Tls(authorities=AUTHORITY.pem, chain=CLIENT.pem + AUTHORITY.pem, key=CLIENT.key_pem())


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    """Java's own keytool writes the JKS stores and the PKCS12 trust store."""
    folder = tmp_path_factory.mktemp("stores")
    (folder / "trust.pem").write_text(AUTHORITY.pem)
    (folder / "key.pem").write_text(AUTHORITY.pem + CLIENT.key_pem("key-CANARY") + CLIENT.pem, newline="\r\n")
    source = ["-srckeystore", CLIENT.write_pkcs12(folder / "key.p12"), "-srcstorepass", PASSWORD, "-alias", "key"]
    target = ["-destkeystore", folder / "key.jks", "-deststoretype", "JKS", "-deststorepass", PASSWORD]
    keytool("-importkeystore", *source, *target, "-destkeypass", "key-CANARY")
    for name, kind in (("trust.jks", "JKS"), ("trust.p12", "PKCS12")):
        store = ["-keystore", folder / name, "-storetype", kind, "-storepass", PASSWORD]
        keytool("-importcert", "-file", folder / "trust.pem", *store)
    return folder


def properties(stores, kind):
    return {
        "ssl.truststore.location": str(stores / f"trust.{kind}"),
        "ssl.truststore.password": PASSWORD,
        "ssl.keystore.location": str(stores / f"key.{kind}"),
        "ssl.keystore.password": PASSWORD,
        "ssl.key.password": "key-CANARY",
    }


@pytest.mark.parametrize("kind", ["pem", "p12", "jks"])
def test_every_kind_of_store_gives_the_same_material(stores, kind):
    assert read_tls(properties(stores, kind)) == EXPECTED


def test_pem_joined_into_one_line_of_a_properties_file():
    inline = {
        "ssl.truststore.certificates": AUTHORITY.pem.replace("\n", " "),
        "ssl.keystore.key": CLIENT.key_pem().replace("\n", ""),
        "ssl.keystore.certificate.chain": (CLIENT.pem + AUTHORITY.pem).replace("\n", "\\n"),
    }
    assert read_tls(inline) == EXPECTED


@pytest.mark.parametrize(
    ("kind", "key"),
    [
        ("pem", "ssl.key.password"),
        ("p12", "ssl.keystore.password"),
        ("p12", "ssl.truststore.password"),
        ("jks", "ssl.key.password"),
        ("jks", "ssl.truststore.password"),
    ],
)
def test_a_wrong_password_names_its_property(stores, kind, key):
    with pytest.raises(SetupError, match=f"cannot be opened. Check .*{key}") as refusal:
        read_tls(properties(stores, kind) | {key: "wrong-CANARY"})
    assert "CANARY" not in str(refusal.value)


def test_a_jks_store_cut_off_anywhere_is_refused(stores, tmp_path):
    whole = (stores / "trust.jks").read_bytes()
    for length in range(0, len(whole), 7):
        (tmp_path / "cut.jks").write_bytes(whole[:length])
        with pytest.raises(SetupError, match="cannot be opened"):
            read_tls({"ssl.truststore.location": str(tmp_path / "cut.jks")})


def test_a_jceks_store_is_answered_with_the_command_that_converts_it(tmp_path):
    (tmp_path / "my keys").write_bytes(b"\xce\xce\xce\xce\0\0\0\2")
    with pytest.raises(SetupError, match=r"keytool -importkeystore -srckeystore '.*my keys' .*PKCS12"):
        read_tls({"ssl.keystore.location": str(tmp_path / "my keys")})


def test_a_trust_store_given_as_the_key_store_is_refused(stores):
    with pytest.raises(SetupError, match="no private key"):
        read_tls({"ssl.keystore.location": str(stores / "trust.pem")})


@pytest.mark.parametrize(("given", "checked"), [({}, True), ({"ssl.endpoint.identification.algorithm": ""}, False)])
def test_host_names_are_checked_unless_turned_off(given, checked):
    tls = read_tls(given)
    assert tls.context().check_hostname is checked
    assert tls.confluent()["ssl.endpoint.identification.algorithm"] == ("https" if checked else "none")
