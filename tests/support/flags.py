"""Long suites, each of which runs only with the flag of its marker's name."""

import pytest

_SUITES = {
    "cluster": "start three brokers and a controller",
    "docker": "use a Docker engine",
    "kubernetes": "start a Kubernetes API server, or a broker set up as on Strimzi",
    "long": "take long, on a real broker, in a browser or on huge input",
    "versions": "start other versions of Kafka",
}


def pytest_addoption(parser):
    for name, what in _SUITES.items():
        parser.addoption(f"--{name}", action="store_true", help=f"also run the tests that {what}")


def pytest_configure(config):
    for name, what in _SUITES.items():
        config.addinivalue_line("markers", f"{name}: tests that {what}; they need --{name}")


def pytest_collection_modifyitems(config, items):
    for name in _SUITES:
        if not config.getoption(name):
            for item in items:
                if item.get_closest_marker(name):
                    item.add_marker(pytest.mark.skip(reason=f"needs --{name}"))
