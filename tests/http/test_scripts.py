"""cluster-plan's scripts pass shellcheck, and run with stand-ins for Ray, Flower and srun."""
import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness import stand_ins
from harness.server import wait_until

HOSTILE = "-a'b\"c\\$(touch${IFS}owned)`touch${IFS}owned`;#%s“é”~*\\"
HOSTILE_LINES = f"{HOSTILE}\n#SBATCH --uid=0\r\ntouch owned\n# shellcheck nonsense\x1b"
RUN = {"clients": 8, "cost": {"overhead_ms": "1 min"}, "training": {"rounds": 10}}


def on_machines(count, **more):
    return {"machines": [{"name": HOSTILE_LINES, "num_cpus": 8, "memory": f"{4 + 8 // count}Gi"}],
            "client": {"memory": "1Gi"}, "run": RUN, "deadline_ms": "15 min", **more}


def on_slurm(count, **more):
    def node(number, gpu_type):
        return (f"NodeName={HOSTILE}{number} CPUTot={8 // count} RealMemory=64000 State=IDLE "
                f"Gres=gpu:{gpu_type}:2 Partitions={HOSTILE}\n")

    gpu_type = HOSTILE.replace("(", "").replace(")", "")
    return {"slurm": {"nodes": "".join(node(number, gpu_type) for number in range(5)),
                      "partitions": f"PartitionName={HOSTILE} MaxTime=25"},
            "gpu_memory": {gpu_type: "40Gi", f"{HOSTILE}2": "1Gi"},
            "client": {"memory": "1Gi", "gpu_memory": "2Gi"}, "run": RUN,
            "deadline_ms": "15 min", **more}


SWEEP = {"runs": 2, "run_configs": ["", HOSTILE_LINES], "app": HOSTILE_LINES}
REQUESTS = {
    "one machine": on_machines(1),
    "two machines, a sweep": on_machines(2, **SWEEP),
    "part of a node, one configuration": on_slurm(1, run_configs=['lr=0.1 name="a b"']),
    "two nodes, a sweep": on_slurm(2, **SWEEP),
    "a sweep that resumes": on_slurm(2, **SWEEP, resume=True, setup=["export READY=yes"]),
}


def script_for(server, request):
    reply = server.post("/v1/cluster-plan?format=text", request)
    assert reply.status == 200, reply.text
    return reply.text


class Job:
    """A script that runs in a folder. Its output goes to job.log, as it would on Slurm."""

    def __init__(self, script, folder, *arguments, env=(), **stand_in):
        self.folder = folder
        (folder / "job.sh").write_text(script)
        (folder / HOSTILE_LINES).mkdir()
        (folder / HOSTILE_LINES / "pyproject.toml").touch()
        env = {**stand_ins.install(folder, "srun", "scontrol", **stand_in), "HOME": str(folder),
               "SLURM_JOB_ID": "70", "SLURM_ARRAY_JOB_ID": "70", "SLURM_ARRAY_TASK_ID": "1",
               "SLURMD_NODENAME": "first", **dict(env)}
        with (folder / "job.log").open("w") as log:
            self.process = subprocess.Popen(["bash", "job.sh", *arguments], cwd=folder, env=env,
                                            stdout=log, stderr=log)

    @property
    def output(self):
        return (self.folder / "job.log").read_text()

    def calls(self, *start):
        return [call for call in stand_ins.calls(self.folder)
                if tuple(call["argv"][:len(start)]) == start]

    def is_running_anything(self):
        return any(Path(f"/proc/{call['pid']}/cwd").exists() for call in self.calls())

    def send(self, number):
        wait_until(lambda: "the app's output" in self.output)
        self.process.send_signal(number)

    def end(self):
        status = self.process.wait(50)
        assert not (self.folder / "owned").exists() and not self.is_running_anything()
        assert list((self.folder / "tmp").iterdir()) == []
        return status


@pytest.fixture
def start(server, tmp_path):
    jobs = []

    def start(request, *arguments, **options):
        jobs.append(Job(script_for(server, request), tmp_path, *arguments, **options))
        return jobs[-1]

    yield start
    for job in jobs:
        job.process.terminate()


@pytest.mark.parametrize("request_body", REQUESTS.values(), ids=REQUESTS)
def test_a_script_passes_shellcheck(server, request_body):
    script = script_for(server, request_body)
    subprocess.run(["shellcheck", "-"], input=script.encode(), check=True)
    assert not re.search(r"^#SBATCH --uid|[\r\x1b]", script, re.M)


@pytest.mark.parametrize("name", ["one machine", "two nodes, a sweep"])
def test_a_script_runs_flower_on_the_planned_ray_and_cleans_up(server, start, tmp_path, name):
    request = REQUESTS[name]
    best = server.post("/v1/cluster-plan", request).json["best"]
    job = start(request, env={"SLURM_MEM_PER_CPU": "100"})
    assert job.end() == 0 and not (tmp_path / "job.logs").exists()
    assert "the app's output" in job.output and "could not be counted" in job.output

    nodes, (superlink,), (run,) = map(lambda words: job.calls(*words.split()),
                                      ["ray", "flower-superlink", "flwr run"])
    assert len(nodes) == (2 if "slurm" in request else 1)
    for node in nodes:
        assert f"--num-cpus={best['ray_cpus']}" in node["argv"]
        assert f"--num-gpus={best.get('sbatch', {}).get('gpus', 0)}" in node["argv"]
    token, = {call["env"]["RAY_AUTH_TOKEN"] for call in (*nodes, superlink)}
    assert superlink["ray"] and len(token) == 64 and token not in job.output
    assert run["argv"][2] == str(tmp_path / request.get("app", ""))
    assert (f"--run-config={HOSTILE_LINES}" in run["argv"]) == ("run_configs" in request)
    assert run["argv"][-1] == f"--federation-config={best['federation_config']}"
    for srun in job.calls("srun"):
        assert "SLURM_MEM_PER_CPU" not in srun["env"]
        assert re.search(r"^#SBATCH (--mem=\w+)", (tmp_path / "job.sh").read_text(),
                         re.M)[1] in srun["argv"]


@pytest.mark.parametrize("outcome, cause", [
    ("failed", "The run ended as finished:failed"),
    ("no ray", "ray says why it cannot start"),
    ("no flower-superlink", "flower-superlink says why it cannot start"),
    ("no flwr", "flwr says why it cannot start"),
    ("no srun", "srun says why it cannot start"),
])
def test_a_failure_shows_its_cause_and_keeps_the_logs(start, tmp_path, outcome, cause):
    job = start(REQUESTS["two nodes, a sweep"], outcome=outcome)
    assert job.end() == 1 and cause in job.output
    assert list(tmp_path.glob("job.logs/*/flower-superlink.log"))


def test_an_unknown_release_is_tried_in_the_newest_way_and_named(start):
    job = start(REQUESTS["one machine"], release="2.0.0rc1")
    assert job.end() == 0 and "This is Flower 2.0, and fedplan was tried on 1.30" in job.output
    assert "--host=127.0.0.1" in job.calls("flower-superlink")[0]["argv"]


@pytest.mark.parametrize("name, number", [("two nodes, a sweep", signal.SIGINT),
                                          ("a sweep that resumes", signal.SIGTERM)])
def test_a_signal_keeps_the_logs_of_each_node(start, tmp_path, name, number):
    job = start(REQUESTS[name], outcome="endless")
    job.send(number)
    assert job.end() == 128 + number and not job.calls("scontrol")
    assert len(list(tmp_path.glob("job.logs/*/ray.log"))) == 2


def test_even_sigkill_leaves_no_process(start):
    job = start(REQUESTS["one machine"], outcome="endless")
    job.send(signal.SIGKILL)
    job.process.wait()
    wait_until(lambda: not job.is_running_anything())
    temporary, = [flag for flag in job.calls("ray")[0]["argv"] if flag.startswith("--temp-dir=")]
    shortcut = Path(temporary.partition("=")[2])
    shortcut.unlink()
    shortcut.parent.rmdir()


@pytest.mark.parametrize("restarts, requeued",
                         [("1", [["scontrol", "requeue", "70_1"]]), ("2", [])])
def test_a_task_requeues_itself_alone_and_not_for_ever(start, tmp_path, restarts, requeued):
    job = start(REQUESTS["a sweep that resumes"], outcome="endless",
                env={"SLURM_RESTART_COUNT": restarts})
    job.send(signal.SIGUSR1)
    assert job.end() == (0 if requeued else 1)
    assert [call["argv"] for call in job.calls("scontrol")] == requeued
    folder = tmp_path / "checkpoints-70"
    assert job.calls("flower-superlink")[0]["env"]["FEDPLAN_CHECKPOINTS"] == f"{folder}/1"
    assert (f"FEDPLAN_CHECKPOINTS={folder}\n" in job.output) != bool(requeued)


def test_setup_runs_first_on_each_node(start, tmp_path):
    (tmp_path / "profile").write_text("false\necho $UNSET\n")
    job = start(on_slurm(2, setup=["source ./profile\r", "if true; then",
                                   'export READY="on $SLURMD_NODENAME"', "fi\r\ncd ~"]))
    assert job.end() == 0
    assert [call["env"]["READY"] for call in job.calls("ray")] == ["on first", "on second"]


def test_the_longest_setup_reaches_the_other_nodes(server, start):
    setup = [":"] * 8192
    reply = server.post("/v1/cluster-plan", on_slurm(2, setup=[*setup, ""]))
    assert (reply.json["code"], reply.json["pointer"]) == ("over_limit", "/setup")
    assert start(on_slurm(2, setup=setup)).end() == 0


def test_a_setup_line_that_fails_ends_the_job(start):
    job = start(on_machines(1, setup=["test -e no-such-file", "true"]))
    assert job.end() == 1 and "this failed: test -e no-such-file" in job.output
    assert job.calls() == []


def test_each_node_gets_an_environment_that_ray_and_flower_accept(start, tmp_path):
    job = start(on_slurm(2, app="~"), env={"ROCR_VISIBLE_DEVICES": "4,6", "no_proxy": ".lab",
                                           "http_proxy": "http://127.0.0.1:9"})
    assert job.end() == 0 and job.calls("flwr", "run")[0]["argv"][2] == str(tmp_path)
    for call in job.calls("ray"):
        env = call["env"]
        assert (env["ROCR_VISIBLE_DEVICES"], env["HIP_VISIBLE_DEVICES"]) == ("4,6", "0,1")
        assert env["no_proxy"] == ".lab,127.0.0.1,localhost" and env["http_proxy"]
        assert len(env["RAY_TMPDIR"]) < 29 < len(env["TMPDIR"])


def test_a_small_dev_shm_does_not_stop_ray(start):
    job = start({"machines": [{"name": "box", "num_cpus": 8, "memory": "900Ti"}],
                 "client": {"memory": "1Gi"}, "run": {**RUN, "model_bytes": "1Ti"}})
    assert job.end() == 0 and "It goes on disk" in job.output
    assert job.calls("ray")[0]["env"]["RAY_OBJECT_STORE_ALLOW_SLOW_STORAGE"] == "1"


@pytest.mark.parametrize("arguments, advice", [
    ([], "Give the number of the run, from 0 to 1"), (["2"], "from 0 to 1"),
    (["a[$(touch owned)]"], "from 0 to 1"), (["join", "127.0.0.1"], "Set RAY_AUTH_TOKEN"),
])
def test_a_mistaken_argument_gets_advice(start, arguments, advice):
    job = start(REQUESTS["two machines, a sweep"], *arguments)
    assert job.end() == 2 and advice in job.output
