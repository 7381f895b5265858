"""Fixtures that give a test a real Kafka.

A full run keeps one broker up at a time: the shared one is stopped while a test has its own, and started again,
with its ports and data, for the next test that asks for it. A test that asks for both gets two clusters.
"""

import contextlib

import pytest

from demo.local.connect import ConnectWorker
from testbed.brokers import new_broker

_shared = pytest.StashKey()
_shared_is_wanted = pytest.StashKey()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    stash = item.config.stash
    stash[_shared_is_wanted] = "broker" in item.fixturenames
    if stash[_shared_is_wanted] and _shared in stash:
        stash[_shared].start()


@pytest.fixture(scope="session")
def broker(request, tmp_path_factory):
    """The shared broker: no sign-in, no authorizer. Give your topics and groups names of their own."""
    with new_broker(tmp_path_factory.mktemp("broker")) as shared:
        request.config.stash[_shared] = shared
        yield shared


def park_shared_broker(config):
    if _shared in config.stash and not config.stash[_shared_is_wanted]:
        config.stash[_shared].stop()


def _brokers(request, tmp_path_factory):
    with contextlib.ExitStack() as started:

        def start(**options):
            park_shared_broker(request.config)
            return started.enter_context(new_broker(tmp_path_factory.mktemp("broker"), **options))

        yield start


def _workers(tmp_path_factory):
    with contextlib.ExitStack() as started:

        def start(broker, **options):
            worker = ConnectWorker(broker=broker, folder=tmp_path_factory.mktemp("connect"), **options)
            return started.enter_context(worker)

        yield start


@pytest.fixture
def start_broker(request, tmp_path_factory):
    """Starts a broker for this test, from `tls` and the fields of `demo.local.broker.Broker`."""
    yield from _brokers(request, tmp_path_factory)


@pytest.fixture(scope="module")
def start_module_broker(request, tmp_path_factory):
    """As `start_broker`, for a fixture that a module's tests share."""
    yield from _brokers(request, tmp_path_factory)


@pytest.fixture
def start_connect(tmp_path_factory):
    """Starts a Connect worker on a broker, from the fields of `demo.local.connect.ConnectWorker`."""
    yield from _workers(tmp_path_factory)


@pytest.fixture(scope="module")
def start_module_connect(tmp_path_factory):
    """As `start_connect`, for a fixture that a module's tests share."""
    yield from _workers(tmp_path_factory)
