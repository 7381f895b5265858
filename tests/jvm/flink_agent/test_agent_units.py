import re

from demo.local import java


def test_the_agents_unit_tests_pass():
    assert re.search(r"Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: 0\n", java.maven("flink-agent", "test"))
