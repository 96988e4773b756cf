import contextlib

import pytest

from harness.openapi import check_reply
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
