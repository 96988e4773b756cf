"""Runs the app in flower_app/ through `flwr run`, and reads its trace."""
import contextlib
import json
import os
import socket
import subprocess
import tempfile
from pathlib import Path

from harness.server import free_port, wait_until

APP = Path(__file__).parent / "flower_app"


@contextlib.contextmanager
def superlink(launcher, env):
    """The SuperLink that `flwr run` would start, and leave running with its first environment."""
    port = free_port()
    env = {**os.environ, **env, "FLWR_LOCAL_CONTROL_API_PORT": str(port)}
    with subprocess.Popen(
            [*launcher, "flower-superlink", "--insecure", "--simulation", "--isolation=subprocess",
             f"--control-api-address=127.0.0.1:{port}", "--serverappio-api-address=127.0.0.1:0"],
            env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: is_listening(port))
            yield env
        finally:
            process.terminate()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def run_flower(line, split, *, also_to="", launcher=(), env=None, **config):
    """Returns the trace and the actors' states. `config` has the app's settings."""
    with tempfile.TemporaryDirectory() as folder, superlink(launcher, env or {}) as flower_env:
        trace, actors, split_file = (Path(folder, name) for name in ("trace", "actors", "split"))
        split_file.write_text(json.dumps(split))
        config.update(split=str(split_file), record_to=f"{trace} {also_to}",
                      actors_file=str(actors))
        overrides = " ".join(f"{name.replace('_', '-')}={json.dumps(value)}"
                             for name, value in config.items())
        log = subprocess.run(
            ["flwr", "run", APP, "--stream", "--federation-config", line,
             "--run-config", overrides],
            env=flower_env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
        assert actors.exists() and "fedplan: " not in log, log
        phases = [json.loads(record) for record in trace.read_text().splitlines()]
        assert all(len(phase["jobs"]) == phase["sent"] for phase in phases), log
        return phases, json.loads(actors.read_text())


def line_for(actors, clients):
    """Tells Ray that there is a CPU for each actor, however many the machine has."""
    return f"num-supernodes={clients} client-resources-num-cpus=1 init-args-num-cpus={actors}"


def most_at_once(phases):
    """All jobs ran on one host, so their clocks agree."""
    jobs = [job for phase in phases for job in phase["jobs"]]
    return max(sum(other["start_ms"] <= job["start_ms"] < other["end_ms"] for other in jobs)
               for job in jobs)


def duration_ms(phases):
    return phases[-1]["end_ms"] - phases[0]["start_ms"]


def save_trace(path, phases):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(phase, separators=(",", ":")) + "\n" for phase in phases))
