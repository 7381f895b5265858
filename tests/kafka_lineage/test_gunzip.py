import gzip

import pytest

from kafka_lineage.gunzip import gunzip

PACKED = gzip.compress(b"abc" * 1000)


def test_members_are_joined_and_the_limit_is_passed_by_one_byte():
    assert gunzip(PACKED * 2, 6000) == b"abc" * 2000
    assert gunzip(PACKED, 5) == b"abcabc"


@pytest.mark.parametrize(
    "packed",
    [b"", b"{}", PACKED[:-1], PACKED + b"junk", gzip.compress(b"") * 100_000, PACKED + bytes(2**20)],
    ids=["empty", "plain", "cut", "junk after", "endless members", "endless padding"],
)
def test_what_is_not_whole_gzip_is_refused(packed):
    assert gunzip(packed, 2**20) is None
