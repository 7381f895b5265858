import pytest

from tests.support.kafka import park_shared_broker
from tests.support.shop import Shop


@pytest.fixture(scope="module")
def shop(request, tmp_path_factory):
    """At first only the controller runs the plugin."""
    park_shared_broker(request.config)
    with Shop.open(tmp_path_factory.mktemp("cluster")) as made:
        yield made
