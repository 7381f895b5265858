from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = [
    "testbed.browser",
    "tests.support.flags",
    "tests.support.flink",
    "tests.support.kafka",
]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Outside material that may not be copied into the project. Tests that need it skip where it is absent."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "samples").is_dir():
        pytest.skip("no outside samples beside this checkout")
    return folder


@pytest.fixture(scope="session")
def samples(shared):
    return shared / "samples"
