import sys
from types import SimpleNamespace

import pytest

from harness import ROOT

sys.path.insert(0, str(ROOT / "api/python"))


@pytest.fixture(autouse=True)
def fresh_process(monkeypatch):
    """Each test has the stand-in for Flower, and none of an earlier test's recordings."""
    import stand_in
    from fedplan.flower import _children, _log, _recording

    monkeypatch.setitem(sys.modules, "flwr.app", stand_in)
    monkeypatch.setattr(_recording, "_recordings", [])
    _children.meter_of_process.cache_clear()
    monkeypatch.setattr(_log, "_said", set())
    for name in ("FEDPLAN_URL", "FEDPLAN_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    yield
    # A writer that went on retrying would log into a later test.
    for recording in _recording._recordings:
        for outbox in recording.outboxes.values():
            outbox._destination = SimpleNamespace(write=lambda line: None)
    assert _recording.flush(60)


@pytest.fixture
def trace_file(tmp_path):
    return tmp_path / "pilot.jsonl"
