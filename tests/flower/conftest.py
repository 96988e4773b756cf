import os
import sys

import pytest

from harness import BUILD, ROOT

sys.path.insert(0, str(ROOT / "api/python"))


@pytest.fixture
def engine(monkeypatch):
    """`Client.local()` finds the build under test."""
    monkeypatch.setenv("PATH", f"{BUILD}:{os.environ['PATH']}")
    monkeypatch.delenv("FEDPLAN_URL", raising=False)


@pytest.fixture
def no_waiting_for_nodes(monkeypatch):
    from fedplan.flower import _nodes

    for name in ("_POLL_S", "_BURST_PAUSE_S", "_LONGEST_BURST_PAUSE_S"):
        monkeypatch.setattr(_nodes, name, 0)
