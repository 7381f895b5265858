import pytest

from kafka_lineage.text import decode_file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_character_may_lie_across_the_end_of_the_sample(encoding):
    for text in ("a" * length + "😀 müller" for length in range(40)):
        assert decode_file(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "cp1252"])
def test_a_file_needs_no_byte_order_mark(encoding):
    assert decode_file("name = 'zoë €'\n".encode(encoding)) == "name = 'zoë €'\n"


def test_damage_spoils_only_its_own_character():
    text = "principal = User:müller "
    assert decode_file(text.encode("utf-8-sig") + b"\x81") == text + "\ufffd"
    assert decode_file((text + "\ud800.").encode("utf-16", "surrogatepass")) == text + "\ufffd."
