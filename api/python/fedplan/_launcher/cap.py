"""Lifts Flower's limit on the clients that run at once.

Flower's private module `vce_api` feeds each actor from a loop that never ends, and runs those
loops in a ThreadPoolExecutor of the default size, min(32, CPUs + 4). An actor whose loop gets no
thread stays idle. The module's package differs between releases, so it is found by its last name.
"""
import contextlib
import functools
import importlib
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType

# An executor starts a thread only when it is given a loop, so a high limit costs nothing.
_ANY_NUMBER = 1 << 20


def lift_cap() -> str:
    """Returns why the cap is not lifted, or nothing."""
    engine = _find_engine()
    if engine is None:
        version = getattr(sys.modules.get("flwr"), "__version__", "(not installed)")
        return ("The concurrency cap is NOT lifted: fedplan does not know the simulation engine "
                f"of Flower {version}. Plan without `uncapped`.")
    if getattr(engine.ThreadPoolExecutor, "keywords", {}).get("max_workers") == _ANY_NUMBER:
        return ""
    if _has_started(engine):
        return ("The concurrency cap is NOT lifted: the simulation has started. Call "
                "lift_concurrency_cap() at the top of client_app.py.")
    setattr(engine, "ThreadPoolExecutor",
            functools.partial(ThreadPoolExecutor, max_workers=_ANY_NUMBER))
    return ""


def _find_engine() -> ModuleType | None:
    with contextlib.suppress(ImportError):
        importlib.import_module("flwr.simulation")
    for name, module in list(sys.modules.items()):
        if name.startswith("flwr.") and name.endswith(".vce_api") and _makes_executor(module):
            return module
    return None


def _makes_executor(module: ModuleType) -> bool:
    code = getattr(getattr(module, "run_api", None), "__code__", None)
    return (code is not None and "ThreadPoolExecutor" in code.co_names
            and hasattr(module, "ThreadPoolExecutor"))


def _has_started(engine: ModuleType) -> bool:
    """Whether some thread is in `run_api`, and has made its executor already."""
    return any(frame.f_code is engine.run_api.__code__ and "executor" in frame.f_locals
               for innermost in sys._current_frames().values()
               for frame, _ in traceback.walk_stack(innermost))
