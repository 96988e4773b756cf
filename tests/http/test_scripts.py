"""cluster-plan's scripts pass shellcheck, and run with stand-ins for Ray, Flower and srun."""
import re
import subprocess
from pathlib import Path

import pytest

from harness import stand_ins

HOSTILE = "-a'b\"c\\$(touch${IFS}owned)`touch${IFS}owned`;#%s“é”~*\\"
HOSTILE_LINES = f"{HOSTILE}\n#SBATCH --uid=0\r\ntouch owned\n# shellcheck nonsense\x1b"
RUN = {"clients": 8, "cost": {"overhead_ms": "1 min"}, "training": {"rounds": 10}}


def on_machines(count, **more):
    return {"machines": [{"name": HOSTILE_LINES, "num_cpus": 8, "memory": f"{9 // count}Gi"}],
            "client": {"memory": "1Gi"}, "run": RUN, "deadline_ms": "15 min", **more}


def on_slurm(count, **more):
    def node(number, gpu_type):
        return (f"NodeName={HOSTILE}{number} CPUTot={8 // count} RealMemory=64000 State=IDLE "
                f"Gres=gpu:{gpu_type}:2 Partitions={HOSTILE}\n")

    gpu_type = HOSTILE.replace("(", "").replace(")", "")
    return {"slurm": {"nodes": "".join(node(number, gpu_type) for number in range(3)),
                      "partitions": f"PartitionName={HOSTILE} MaxTime=25"},
            "gpu_memory": {gpu_type: "40Gi", f"{HOSTILE}2": "1Gi"},
            "client": {"memory": "1Gi", "gpu_memory": "2Gi"}, "run": RUN, **more}


SWEEP = {"runs": 2, "run_configs": ["", HOSTILE_LINES], "app": HOSTILE_LINES}
REQUESTS = {
    "one machine": on_machines(1),
    "two machines, a sweep": on_machines(2, **SWEEP),
    "part of a node, one configuration": on_slurm(1, run_configs=['lr=0.1 name="a b"']),
    "two nodes, a sweep": on_slurm(2, **SWEEP),
}


def script_for(server, request):
    reply = server.post("/v1/cluster-plan?format=text", request)
    assert reply.status == 200, reply.text
    return reply.text


def run_script(script, folder, *arguments, outcome="completed"):
    """Returns the exit status, and the calls of the stand-ins."""
    (folder / "job.sh").write_text(script)
    status = subprocess.run(
        ["bash", "job.sh", *arguments], cwd=folder, timeout=50,
        env={**stand_ins.install(folder, "srun", outcome=outcome),
             "SLURM_ARRAY_TASK_ID": "1", "SLURMD_NODENAME": "first"}).returncode
    calls = stand_ins.calls(folder)
    assert not (folder / "owned").exists()
    assert not [call for call in calls if Path(f"/proc/{call['pid']}").exists()]
    return status, calls


@pytest.mark.parametrize("request_body", REQUESTS.values(), ids=REQUESTS)
def test_a_script_passes_shellcheck(server, request_body):
    script = script_for(server, request_body)
    subprocess.run(["shellcheck", "-"], input=script.encode(), check=True)
    assert not re.search(r"^#SBATCH --uid|[\r\x1b]", script, re.M)


@pytest.mark.parametrize("name", ["one machine", "two nodes, a sweep"])
def test_a_script_runs_flower_on_the_planned_ray_and_cleans_up(server, tmp_path, name):
    request = REQUESTS[name]
    best = server.post("/v1/cluster-plan", request).json["best"]
    status, calls = run_script(script_for(server, request), tmp_path)
    assert status == 0 and not list(tmp_path.glob("flower.*"))

    *starts, superlink, run = calls[:best["machines_per_run"] + 2]
    assert len(starts) == (2 if "slurm" in request else 1)
    for start in starts:
        assert f"--num-cpus={best['ray_cpus']}" in start["argv"]
        assert f"--num-gpus={best.get('sbatch', {}).get('gpus', 0)}" in start["argv"]
    assert superlink["argv"][0] == "flower-superlink" and superlink["ray"]
    app = ["./" + HOSTILE_LINES, "--stream", "--run-config", HOSTILE_LINES]
    assert run["argv"] == ["flwr", "run", *(app if "app" in request else [".", "--stream"]),
                           "--federation-config", best["federation_config"]]


@pytest.mark.parametrize("outcome", ["failed", "no ray"])
def test_a_script_fails_with_its_run_and_keeps_the_logs(server, tmp_path, outcome):
    status, _ = run_script(script_for(server, REQUESTS["one machine"]), tmp_path, outcome=outcome)
    assert status == 1 and list(tmp_path.glob("flower.*"))


def test_another_machine_joins_with_the_planned_cpus(server, tmp_path):
    request = REQUESTS["two machines, a sweep"]
    best = server.post("/v1/cluster-plan", request).json["best"]
    _, (call,) = run_script(script_for(server, request), tmp_path, "join", "box", outcome="no ray")
    assert call["argv"][:5] == ["ray", "start", "--address=box:6379", "--block",
                                f"--num-cpus={best['ray_cpus']}"]
