"""What `pilot` and `run` share in starting Flower."""
import dataclasses
import importlib.util
import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from .._launcher.run import Outcome, Progress, Run, launch
from ._failures import Failure, Stopped
from ._inside import PRELUDE, Recording


def require_flower() -> None:
    if not all(map(importlib.util.find_spec, ("flwr", "ray"))):
        raise Failure(f"Flower's simulation is not installed for {sys.executable}. Install fedplan "
                      "in the app's environment, or run: pip install 'flwr[simulation]'")


def launch_recorded(run: Run, recording: Recording, show: Callable[[str], None],
                    watch: Callable[[Progress], bool]) -> Outcome:
    # Flower may belong to another interpreter, such as that of a cluster's module, under which
    # this environment was made. It is lent this package, and nothing else of the environment.
    with tempfile.TemporaryDirectory(prefix="fedplan-path.") as lent:
        Path(lent, "fedplan").symlink_to(Path(__file__).resolve().parents[1])
        paths = filter(None, [lent, os.environ.get("PYTHONPATH")])
        env = {**run.env, **recording.environment(), "PYTHONPATH": os.pathsep.join(paths)}
        return launch(dataclasses.replace(run, env=env, prelude=PRELUDE), show, watch)


def own_error(text: str) -> str:
    """A traceback without the recorder's frames, and with real paths for a pilot's copies."""
    text = re.sub(r'(?m)^  File "[^"]*/fedplan-path\.\w+/.*\n(    .*\n)*', "", text)
    return re.sub(r"""[^\s"']*/fedplan-pilot\.\w+/root""", "", text)


def raise_unless_well(outcome: Outcome, aftermath: str) -> None:
    logs = f"Ray's and Flower's logs are in {outcome.logs}." if outcome.logs else ""
    aftermath = f"{aftermath} {logs}".strip()
    if outcome.state == "interrupted":
        raise Stopped(outcome.signal, aftermath)
    if outcome.state == "failed":
        raise Failure(f"{own_error(outcome.cause)}\n{aftermath}".strip())
