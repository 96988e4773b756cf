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

from ._log import warn_once

_TRIED_RELEASE = "1.30"
# An executor starts a thread only when it is given a loop, so a high limit costs nothing.
_UNCAPPED_EXECUTOR = functools.partial(ThreadPoolExecutor, max_workers=1 << 20)


def lift_concurrency_cap() -> bool:
    """Lets each of Flower's actors run a client at once. Call it at the top of client_app.py.

    Returns whether it did. If not, it logs why, and the run goes on with the cap.
    """
    engine = _find_engine()
    version = getattr(sys.modules.get("flwr"), "__version__", "(not installed)")
    if engine is None:
        warn_once(f"The concurrency cap is NOT lifted: fedplan does not know the simulation engine "
                  f"of Flower {version}, only that of {_TRIED_RELEASE}. Plan without `uncapped`.")
        return False
    if engine.ThreadPoolExecutor is _UNCAPPED_EXECUTOR:
        return True
    if _has_started(engine):
        warn_once("The concurrency cap is NOT lifted: the simulation has started. Call "
                  "lift_concurrency_cap() at the top of client_app.py.")
        return False
    setattr(engine, "ThreadPoolExecutor", _UNCAPPED_EXECUTOR)
    if not f"{version}.".startswith(f"{_TRIED_RELEASE}."):
        warn_once(f"Lifting the concurrency cap was tried on Flower {_TRIED_RELEASE}, and this is "
                  f"{version}. Its engine looks the same; check in a trace that more clients run "
                  "at once.")
    return True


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
