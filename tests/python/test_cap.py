"""lift_concurrency_cap, on a stand-in that makes its executor as Flower's engine does."""
import sys
import threading
from types import ModuleType, SimpleNamespace

import pytest

from fedplan.flower import lift_concurrency_cap

ENGINE = """
from concurrent.futures import ThreadPoolExecutor

def run_api(loops):
    with ThreadPoolExecutor() as executor:
        return [future.result() for future in [executor.submit(loop) for loop in loops]]
"""
MORE_THAN_ANY_CAP = 40


@pytest.fixture
def install(monkeypatch):
    def install(version, source=ENGINE, name="flwr.server.superlink.fleet.vce.vce_api"):
        engine = ModuleType(name)
        exec(source, vars(engine))
        monkeypatch.setitem(sys.modules, name, engine)
        monkeypatch.setitem(sys.modules, "flwr", SimpleNamespace(__version__=version))
        return engine
    return install


def meet_all_at_once(engine, patience_s):
    engine.run_api([threading.Barrier(MORE_THAN_ANY_CAP, timeout=patience_s).wait]
                   * MORE_THAN_ANY_CAP)


def test_each_loop_gets_a_thread(install, caplog):
    engine = install("1.30.0")
    with pytest.raises(threading.BrokenBarrierError):
        meet_all_at_once(engine, 0.05)
    assert lift_concurrency_cap() is True
    meet_all_at_once(engine, 60)
    assert engine.run_api([lift_concurrency_cap]) == [True]
    assert caplog.text == ""


def test_an_engine_that_moved_is_lifted_with_a_warning(install, caplog):
    engine = install("1.301.0", name="flwr.elsewhere.vce_api")
    assert lift_concurrency_cap() is True
    meet_all_at_once(engine, 60)
    assert "This is Flower 1.301, and fedplan was tried on 1.30" in caplog.text


@pytest.mark.parametrize("source", ["", ENGINE.replace("with ThreadPoolExecutor", "with Other")])
def test_an_unknown_engine_is_left_alone(install, caplog, source):
    engine = install("2.0.0", source)
    before = dict(vars(engine))
    assert lift_concurrency_cap() is False
    assert vars(engine) == before
    assert "NOT lifted" in caplog.text and "Flower 2.0.0" in caplog.text


def test_a_call_that_comes_too_late_says_so(install, caplog):
    assert install("1.30.0").run_api([lift_concurrency_cap]) == [False]
    assert "the simulation has started" in caplog.text
