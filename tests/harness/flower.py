"""Runs Flower apps through the launcher, inside tests/real/ray-sandbox."""
import contextlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from . import ROOT

COUNTING_APP = ROOT / "tests/flower/app"
WITH_FEDPLAN = {"PYTHONPATH": str(ROOT / "api/python")}
_LAUNCH = """
import os, sys
from fedplan._launcher.run import Run, launch
outcome = launch(Run(sys.argv[1], sys.argv[2], sys.argv[3:], env=os.environ), print)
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


def start_script(server, request, folder, *arguments, env=None, prefix=()):
    """Starts cluster-plan's script in `folder`. Unless `env` says so, it cannot import fedplan."""
    reply = server.post("/v1/cluster-plan?format=text", request)
    assert reply.status == 200, reply.text
    (folder / "job.sh").write_text(reply.text)
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.Popen([*prefix, "bash", "job.sh", *arguments], cwd=folder, text=True,
                            env={**inherited, **(env or {})},
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def flower_processes():
    """The sandbox has its own list of processes, so any of Ray's or Flower's is a test's."""
    names = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            program = (process / "cmdline").read_text().split("\0")[:3]
            if re.search(r"/ray/|ray::|bin/(ray|flwr|flower-)", " ".join(program)):
                names.append(program)
    return names


def most_at_once(spans):
    return max(sum(start <= moment < end for start, end in spans) for moment, _ in spans)
