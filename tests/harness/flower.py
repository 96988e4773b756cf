"""Runs Flower apps through the launcher, inside tests/real/ray-sandbox."""
import json
import os
import subprocess
import sys

from . import ROOT

WITH_FEDPLAN = {"PYTHONPATH": str(ROOT / "api/python")}
_LAUNCH = """
import sys
from fedplan._launcher.run import Run, launch
outcome = launch(Run(sys.argv[1], sys.argv[2], sys.argv[3:]), print)
print(*outcome.remarks, sep="\\n")
sys.exit(0 if outcome.state == "completed" else f"{outcome.cause}\\nLogs: {outcome.logs}")
"""


def line_for(actors, clients):
    """Tells Ray that there is a CPU for each actor, however many the machine has."""
    return f"num-supernodes={clients} client-resources-num-cpus=1 init-args-num-cpus={actors}"


def run_config_of(**settings):
    return " ".join(f"{name.replace('_', '-')}={json.dumps(value)}"
                    for name, value in settings.items())


def run_app(app, line, run_config="", *, env=None, cwd=None, check=True, prefix=()):
    """The app can import fedplan. The result has `returncode`, and all output as `stdout`."""
    result = subprocess.run(
        [*prefix, sys.executable, "-c", _LAUNCH, app, line, run_config], cwd=cwd, text=True,
        env={**os.environ, **WITH_FEDPLAN, **(env or {})},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert result.returncode == 0 or not check, result.stdout
    return result
