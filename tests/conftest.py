import contextlib

import pytest

from harness.openapi import check_reply
from harness.redis import Redis
from harness.server import Server


def pytest_configure(config):
    config.addinivalue_line("markers", "threads: also run under ThreadSanitizer")


@pytest.fixture(scope="session")
def server():
    """With default flags. Each reply is checked against openapi.yaml."""
    with Server(check_reply=check_reply) as running:
        yield running


@pytest.fixture
def start_server():
    with contextlib.ExitStack() as started:
        yield lambda *flags, **options: started.enter_context(
            Server(*flags, check_reply=check_reply, **options))


@pytest.fixture(params=["memory", "redis"])
def store(request, start_server):
    """A server on each kind of stats store."""
    if request.param == "memory":
        yield start_server()
    else:
        with Redis(password="p@ss:/word", sync="no") as redis:
            yield start_server("--stats-store", redis.url)
