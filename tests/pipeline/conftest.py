import pytest

from testbed.pipeline import Pipeline


@pytest.fixture
def pipeline(broker, tmp_path):
    with Pipeline(broker, tmp_path) as made:
        yield made
