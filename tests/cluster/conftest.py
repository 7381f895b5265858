import pytest

from testbed.cluster import CONTROLLER_ID
from tests.support.kafka import park_shared_broker
from tests.support.shop import Shop


@pytest.fixture(scope="module")
def shop(request, tmp_path_factory):
    """At first only the controller runs the plugin, unless the test that rolls it out is not among those chosen."""
    rolls_out = any("rollout" in item.name for item in request.session.items)
    park_shared_broker(request.config)
    with Shop.open(tmp_path_factory.mktemp("cluster"), [CONTROLLER_ID] if rolls_out else None) as made:
        yield made
