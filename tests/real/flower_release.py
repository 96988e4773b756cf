"""What tests/real/flower-releases checks on each release, beside CI's tests of the script."""
import json
import os
import re
import signal
from pathlib import Path

import pytest

from harness.flower import (COUNTING_APP, flower_processes, line_for, most_at_once, run_app,
                            start_script)
from real import ray_join

OLDER_APP = Path(__file__).with_name("flower_older_app")
ABOVE_THE_CAP = min(32, os.cpu_count() + 4) + 1


def request_for(actors, run_config, machines=1, **more):
    """Only a worker for each client meets the deadline."""
    return {"machines": [{"name": "box", "num_cpus": actors // machines, "memory": "64Gi"}],
            "client": {"memory": "300Mi"}, "deadline_ms": "90 min",
            "run": {"clients": actors, "cost": {"overhead_ms": "1 h"}, "training": {"rounds": 1}},
            "app": str(COUNTING_APP), "run_configs": [f"least-clients={actors} {run_config}"],
            **more}


def read_until(script, pattern):
    output = ""
    while not (found := re.search(pattern, line := script.stdout.readline())):
        output += line
        assert line, output
    return found


def jobs_in(folder):
    return [line.split() for line in (folder / "jobs.txt").read_text().splitlines()]


@pytest.fixture(autouse=True)
def no_process_is_left():
    yield
    assert not flower_processes()


def test_the_script_lifts_the_cap(server, tmp_path):
    request = request_for(ABOVE_THE_CAP, "job-ms=4000", uncapped=True)
    script = start_script(server, request, tmp_path)
    output = script.communicate()[0]
    assert script.returncode == 0, output
    spans = [(float(start), float(end)) for start, end, _ in jobs_in(tmp_path)]
    assert most_at_once(spans) == ABOVE_THE_CAP


def test_an_older_app_is_recorded_in_samples_and_left_unedited():
    project = (OLDER_APP / "pyproject.toml").read_text()
    output = run_app(OLDER_APP, line_for(2, 10)).stdout
    trace = [json.loads(line) for line in (Path.home() / "older.jsonl").read_text().splitlines()]
    assert [(phase["sent"], phase["wanted"], [job["rows"] for job in phase["jobs"]])
            for phase in trace] == [(3, 10, [7, 7, 7])] * 2
    assert "failed" not in trace[0] and "fedplan: " not in output, output
    assert (OLDER_APP / "pyproject.toml").read_text() == project


def test_a_servers_mistakes_are_named():
    result = run_app(OLDER_APP, line_for(1, 10), "mistake=true", check=False)
    assert result.returncode == 1 and "no phase was recorded" in result.stdout, result.stdout
    error = result.stdout.partition("The app's last error:\n")[2]
    assert error.startswith(f'  File "{OLDER_APP}/older/app.py"') and "own mistake" in error


def test_sigterm_ends_a_run_and_keeps_its_logs(server, tmp_path):
    script = start_script(server, request_for(2, "num-server-rounds=10000"), tmp_path)
    read_until(script, r"ROUND 3/")
    script.terminate()
    script.communicate()
    assert script.returncode == 128 + signal.SIGTERM
    assert list(tmp_path.glob("flower-*.logs/*/ray_*/gcs_server.out"))


def test_a_server_that_is_killed_fails_the_run(server, tmp_path):
    script = start_script(server, request_for(2, "num-server-rounds=10000"), tmp_path,
                          env={"RAY_TMPDIR": str(tmp_path)})
    read_until(script, r"ROUND 2/")
    os.kill(int(next(tmp_path.glob("flower.*/simulation")).resolve().name), signal.SIGKILL)
    output = script.communicate()[0]
    assert script.returncode == 1 and "The ServerApp's process died" in output, output


def test_a_node_that_cannot_see_the_first_ones_folder_trains_clients(server, tmp_path):
    """The second node has the first one's temporary folder, and the app, hidden by mounts."""
    request = request_for(2, "job-ms=1000", machines=2)
    first_folder, second_folder = tmp_path / "first", tmp_path / "second"
    first = start_script(server, request, tmp_path, env={"RAY_TMPDIR": str(first_folder)})
    token = Path(read_until(first, r"cat (\S+)\)")[1]).read_text()
    hide = f'mount -t tmpfs none {first_folder} && mount -t tmpfs none {COUNTING_APP} && exec "$@"'
    second = start_script(
        server, request, tmp_path, "join", "127.0.0.1",
        prefix=["unshare", "--mount", "bash", "-c", hide, "hide"],
        env={"RAY_AUTH_TOKEN": token, "RAY_TMPDIR": str(second_folder), "NODE_NAME": "second",
             "PATH": f"{ray_join.install(tmp_path / 'joining')}:{os.environ['PATH']}"})
    output = first.communicate()[0] + second.communicate()[0]
    assert (first.returncode, second.returncode) == (0, 0) and "6 jobs succeeded" in output, output
    assert {node for _, _, node in jobs_in(tmp_path)} == {"first", "second"}
