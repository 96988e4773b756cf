"""An app is recorded, planned, and run by its script, all on real Flower and Ray."""
import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness.flower import COUNTING_APP, flower_processes, line_for, run_app, start_script

# Nothing listens there, so a call that Flower sent to the proxy would fail.
BEHIND_A_PROXY = {name: "http://127.0.0.1:9" for name in ("http_proxy", "https_proxy")} | {
    "no_proxy": "", "NO_PROXY": ""}


@pytest.fixture(scope="module")
def pilot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pilot")
    output = run_app(COUNTING_APP, line_for(1, 4), "least-clients=4 broken-clients=1",
                     cwd=folder, env={"RECORD_TO": str(folder / "trace"), **BEHIND_A_PROXY}).stdout
    return SimpleNamespace(trace=(folder / "trace").read_text(), output=output)


def request_for(pilot, run_config):
    """One machine, whose CPUs are made up."""
    return {"machines": [{"name": "box", "num_cpus": 2, "memory": "8Gi", "max_count": 1}],
            "run": {"pilot": pilot.trace, "training": {"rounds": 2}},
            "app": "~/app", "run_configs": [f"num-server-rounds=2 least-clients=4 {run_config}"]}


@pytest.fixture(scope="module", autouse=True)
def app_in_home():
    (Path.home() / "app").symlink_to(COUNTING_APP)


def test_the_trace_has_the_jobs_the_failures_and_the_run(pilot):
    trace = [json.loads(line) for line in pilot.trace.splitlines()]
    assert [(phase["round"], phase["sent"], phase["failed"], phase["rounds"])
            for phase in trace] == [(1, 4, 1, 3), (2, 4, 1, 3), (3, 4, 1, 3)]
    assert trace[0]["run_config"] == {"num-server-rounds": 3, "least-clients": 4, "job-ms": 100,
                                      "broken-clients": 1}
    for phase in trace:
        assert sorted(job["rows"] for job in phase["jobs"]) == [101, 102, 103]
        assert all(job["end_ms"] - job["start_ms"] >= 99 and job["memory"] > 1e7
                   for job in phase["jobs"])
    assert "Of 12 train jobs, 3 failed" in pilot.output and "fedplan: " not in pilot.output


def test_the_script_runs_to_its_end_on_the_predicted_actors(server, pilot, tmp_path):
    request = request_for(pilot, "")
    best = server.post("/v1/cluster-plan", request).json["best"]
    script = start_script(server, request, tmp_path, env=BEHIND_A_PROXY)
    output = script.communicate()[0]
    assert script.returncode == 0 and "8 jobs succeeded" in output, output
    assert json.loads((tmp_path / "result.json").read_text()) == {
        "model": [2], "actors": ["ALIVE"] * best["pool_size"]}
    assert best["pool_size"] == 2
    assert next(tmp_path.glob("flower-*.log")).read_text() == output
    assert list(Path(os.environ["FLWR_HOME"]).glob("apps/*/counting/written.txt"))
    assert not list(tmp_path.glob("*.logs")) and not flower_processes()


def test_a_run_in_which_each_client_raises_fails(server, pilot, tmp_path):
    script = start_script(server, request_for(pilot, "broken-clients=4"), tmp_path)
    output = script.communicate()[0]
    assert script.returncode == 1, output
    ending = output[output.index("fedplan: No training job succeeded: of 8, 8 failed"):]
    assert "ValueError: this client has no data\nfedplan: Ray's and Flower's logs" in ending
    logs, = tmp_path.glob("flower-*.logs/*")
    assert (logs / "flower-superlink.log").exists() and list(logs.glob("ray_*/raylet.out"))
    assert not flower_processes()
