"""`fedplan plan`, on the real engine and a real pilot's trace."""
import json
import os
import pty
import re
import shlex
import subprocess
import sys

import pytest

from fedplan.commands._traces import last_pilot_of
from harness import ROOT
from harness.commands import PILOT, PROJECT, Shell

MACHINE = ["--cpus", "8", "--memory", "6Gi"]
KINDS = [{"name": "small", "num_cpus": 4, "memory": "8Gi", "price_per_hour": 0.17, "speed": 1},
         {"name": "large", "num_cpus": 16, "memory": "32Gi", "price_per_hour": 0.9, "speed": 1},
         {"name": "tiny", "num_cpus": 1, "memory": "1Gi", "price_per_hour": 0.01, "speed": 1}]
TWO_GPUS = ("index, name, memory.free [MiB], compute_mode, mig.mode.current\n"
            "0, RTX 4090, 24100 MiB, Default, [N/A]\n1, RTX 4090, 24100 MiB, Default, [N/A]\n")
NODES = ("NodeName=c1 CPUTot=32 RealMemory=128000 State=IDLE Partitions=cpu,long\n"
         "NodeName=c2 CPUTot=32 RealMemory=128000 State=IDLE Partitions=cpu,long\n")
PARTITIONS = ("PartitionName=cpu Default=YES MaxTime=1-00:00:00 Nodes=c[1-2] State=UP\n"
              "PartitionName=long MaxTime=9-00:00:00 Nodes=c[1-2] State=UP\n")
SCONTROL = {"show nodes": NODES, "show partitions": PARTITIONS,
            "show config": "AccountingStorageEnforce = associations,limits\nClusterName = uni\n"}
SACCTMGR = {"-P show qos": "Name|MaxWall|MaxTRES\nnormal||\n",
            "-P show assoc format=Cluster,Account,User,":
                "Cluster|Account|User|Partition|ParentName|MaxTRES|QOS\nuni|root|||||normal\n"
                "uni|lab|||root||normal\nuni|lab|user1|||cpu=2|normal\n",
            "-P show user user1": "User|Def Acct|Admin\nuser1|lab|None\n"}
# What only a request of the API can say.
FIELDS = re.compile(r"client\.\w|\w_ms\b|gpu_share|cpu_share|gpu_memory|clients_per_round|uncapped|"
                    r"use_qos|\"(resume|work|clients)\"|\d{9}")


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


def row(output, label):
    """The text beside a label, and that of the lines below it."""
    return re.search(rf"^{label} +(.*(\n .*)*)", output, re.MULTILINE)[1]


def test_the_json_is_the_engines_reply(shell, server):
    reply = shell.plan_json("--rounds", "500", "--work", "2", "--clients", "48", *MACHINE)
    expected = server.post("/v1/run-plan", {
        "pilot": PILOT.read_text(), "clients": 48, "scale": {"rows": "total", "cohort": "fraction"},
        "work": 2, "training": {"rounds": 500},
        "scaling_workers": [point["workers"] for point in reply["scaling"]],
        "flower": {"nodes": [{"num_cpus": 8, "memory": "6Gi"}], "ray_overhead": True}})
    assert reply == expected.json


def test_the_text_says_where_each_value_came_from(shell):
    output = shell.plan("--clients", "1,000", *MACHINE).stdout
    assert re.findall(r"(\S.*?)  +(\S.*)", row(output, "Run"))[:5] == [
        ("3 rounds", "the app's num-server-rounds"), ("1,000 clients", "--clients"),
        ("500 in training each round", "scaled from the pilot"),
        ("500 in evaluation each round", "scaled from the pilot"),
        ("11,998 rows in all", "the pilot")]
    assert "same total rows" in output and ", likely " in row(output, "Time")
    assert re.search(r"6 workers .* chosen\n +8 workers .* needs more memory", row(output, "Pools"))
    line = shell.plan_json("--clients", "1000", *MACHINE)["flower"]["federation_config"]
    assert shlex.split(row(output, "Flower"))[-1] == line


def test_the_plans_of_the_guide_and_the_readme_are_what_they_show(shell):
    [(command, shown)] = re.findall(r"```sh\nfedplan (plan .*)\n```\n```text\n([^`]*)```",
                                    (ROOT / "docs/guide.md").read_text())
    assert shell.run(*shlex.split(command)).stdout == shown
    excerpt = re.search(r"\$ fedplan (plan .*)\n\.\.\.\n([^`]*)\.\.\.\n",
                        (ROOT / "README.md").read_text())
    (shell.home / "tests").symlink_to(ROOT / "tests")
    assert excerpt[2] in shell.run(*shlex.split(excerpt[1])).stdout


def test_the_apps_last_pilot_is_found_from_any_folder(shell, monkeypatch):
    assert "first run: fedplan pilot my-app" in shell.run("plan", "my-app", status=1).stderr
    monkeypatch.setenv("HOME", str(shell.home))
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    kept = last_pilot_of(shell.home / "my-app")
    kept.parent.mkdir(parents=True)
    kept.write_bytes(b"\xef\xbb\xbf" + PILOT.read_bytes().replace(b"\n", b"\r\n"))
    (shell.home / "link").symlink_to("my-app")
    for app in ("my-app/", "link", "~/my-app/pyproject.toml"):
        assert "24 clients" in shell.run("plan", app).stdout


def test_a_changed_run_config_is_a_warning_but_for_rounds_and_secrets(shell):
    config = {"num-server-rounds": 30, "local-epochs": 1, "lr": 0.1, "model.name": "cnn"}
    shell.write_pilot(run_config=config)
    clean = ["--cpus", "2", "--memory", "8Gi", "--strict"]
    assert "run config" not in shell.plan("--rounds", "9", *clean).stdout
    shell.plan("--sweep", "lr=1,2", *clean)
    changed = ["--run-config", "local-epochs=3"]
    assert "local-epochs is 3, and was 1" in row(shell.plan(*changed).stdout, "Warning")
    assert "local-epochs is 3" in shell.plan(*changed, *clean, status=1).stderr
    assert "local-epochs is 3" in shell.plan(*changed, "--json").stderr
    assert "Only --work" in row(shell.plan(*changed, "--work", "3", *clean).stdout, "Note")
    (shell.home / "my-app/pyproject.toml").write_text(PROJECT.replace("cnn", "vit") + "width = 2")
    assert 'model.name is "vit", and was "cnn"; width is 2, and was not set' in shell.plan().stdout


def test_a_sweep_is_each_combination_in_the_script(shell):
    output = shell.run("plan", "--pilot", "pilot.jsonl", "--rounds", "7", "--script", "job.sh",
                       "-c", "local-epochs = 2", *MACHINE,
                       "--sweep", "lr=0.1,1e-05", "model.name=vit,'a, b'", "my-app").stdout
    script = (shell.home / "job.sh").read_text()
    for lr, name in ((lr, name) for lr in ("0.1", "1e-05") for name in ("vit", "a, b")):
        assert f'local-epochs=2 num-server-rounds=7 lr={lr} model.name="{name}"' in script
    assert str(shell.home / "my-app") in script and row(output, "Sweep").startswith("4 runs")


def test_flowers_cap_is_lifted_only_where_it_holds_clients_back(shell):
    large = ["--cpus", "64", "--memory", "256Gi", "--script", "job.sh"]
    assert shell.plan_json("--clients", "1000", *large)["workers"] == 64
    lifting = (shell.home / "job.sh").read_text()
    assert "lift that cap" in shell.plan("--clients", "1000", *large).stdout
    assert "lift that cap" not in shell.plan(*large).stdout
    assert lifting.count("--lift-cap") > (shell.home / "job.sh").read_text().count("--lift-cap")


def test_this_machines_gpus_are_those_that_nvidia_smi_lists(shell):
    shell.write_pilot(job={"gpu_memory": 15 << 30, "gpus": 1})
    shell.install("nvidia-smi", {"--query-gpu=": TWO_GPUS})
    assert row(shell.plan().stdout, "Machine").endswith(", 2 GPUs")
    shell.env["CUDA_VISIBLE_DEVICES"] = "1"
    reply = shell.plan_json("--script", "job.sh")
    assert reply["workers"] == 1 and "num-gpus=1" in reply["flower"]["federation_config"]
    assert "client-resources-num-gpus=1" in (shell.home / "job.sh").read_text()
    shell.install("nvidia-smi", {})
    assert "A client needs a GPU" in shell.plan(status=1).stderr
    shell.write_pilot()
    assert "No GPU is counted. nvidia-smi failed" in shell.plan().stdout


def test_this_machine_gets_no_more_workers_than_clients(shell):
    reply = shell.plan_json("--clients", "1")
    assert reply["flower"]["pool_size"] == 1
    assert "pool_exceeds_clients" not in str(reply["warnings"])


def test_machines_are_compared_with_the_runners_up_beside_the_choice(shell):
    (shell.home / "kinds.json").write_text(json.dumps(KINDS), "utf-16")
    flags = ["--machines", "kinds.json", "--rounds", "2000", "--deadline", "45 min"]
    best = shell.plan_json(*flags)["best"]
    assert best["total_ms"]["p95"] <= 45 * 60_000
    output = shell.plan(*flags).stdout
    assert row(output, "Machines") == f"{best['machines_per_run']} x {best['machine']}"
    assert re.search(r"too late\n.*chosen", row(output, "Choices"))
    assert row(output, "Left out").startswith("tiny: ")
    (shell.home / "kinds.json").write_text('[{"num_cpus": 8, "num_gpus": 1, "memory": "64Gi"}]')
    shell.write_pilot(job={"gpu_memory": 1 << 30})
    assert "Add it to each machine of --machines" in shell.plan("--machines", "kinds.json").stdout


def test_slurm_keeps_to_the_limits_that_it_gathers(shell):
    shell.install("scontrol", SCONTROL)
    shell.install("sacctmgr", SACCTMGR)
    flags = ["--slurm", "--rounds", "2000", "--deadline", "70min"]
    assert "--deadline is 1 h 10 min" in shell.plan(*flags, status=1).stderr
    output = shell.plan("--slurm", "--partition", "long", "--account", "lab", "--qos", "normal",
                        "--rounds", "4000", "--max-time", "2:00:00", "--resume",
                        "--setup", "module load cuda", "--sbatch", "--mail-type=END",
                        "--script", "job.sh").stdout
    assert "partition long, account lab, QOS normal" in row(output, "Job") and "a chain" in output
    assert row(output, "Next") == "sbatch job.sh"
    script = (shell.home / "job.sh").read_text()
    for line in ("#SBATCH --account=lab", "#SBATCH --mail-type=END", "module load cuda"):
        assert line in script
    shell.install("sacctmgr", {})
    output = shell.plan(*flags).stdout
    assert output.count("limits_unknown") == 1 and "as sacctmgr failed" in output


def test_slurm_is_told_what_it_does_not_list(shell):
    shell.install("scontrol", {**SCONTROL, "show nodes": NODES.replace("St", "Gres=gpu:a100:2 St")})
    shell.write_pilot(job={"gpu_memory": 1 << 30})
    assert "Give --gpu-memory. [memory_not_counted]" in shell.plan("--slurm").stdout
    typed = shell.plan("--slurm", "--client-gpu-memory", "2Gi", status=1)
    assert "Give --gpu-memory 80Gi" in typed.stderr
    flags = ["--slurm", "--gpu-memory", "a100=2Gi", "--rounds", "100"]
    assert "or give --speed. [speed_assumed]" in shell.plan(*flags).stdout
    assert "Warning" not in shell.plan(*flags, "--speed", "1", "--partition", "cpu").stdout
    usual, faster = (shell.plan_json(*flags, "--speed", speed)["best"]["run_ms"]["p50"]
                     for speed in ("1", "a100=2"))
    assert faster < 0.7 * usual


@pytest.mark.parametrize("flags, status, said", [
    ("--rounds many", 2, "--rounds: give a whole number"),
    ("--round 5", 2, "Did you mean --rounds?"),
    ("--budget 5min", 2, "a flag of fedplan pilot"),
    ("--deadline 8", 2, "with its unit"),
    ("--deadline 4:00", 2, "with its unit"),
    ("--work nan", 2, "above 0"),
    ("--memory 16", 2, "--memory reads as 16 bytes"),
    ("--memory lots", 2, "--memory cannot be"),
    ("--gpu-memory 8Gi", 2, "--gpus"),
    ("--cpus 4 --slurm", 2, "Give only one"),
    ("--qos long", 2, "Add --slurm"),
    ("-c local-epoch=2", 2, "Did you mean local-epochs?"),
    ("-c lr=0,1", 2, "such as 0.1"),
    ("-c lr=1 local-epochs=2", 2, "in quotes"),
    ("-c num-server-rounds=4 --rounds 5", 2, "Give only one"),
    ("--rounds-key rounds", 2, "no key 'rounds'"),
    ("--sweep lr", 2, "lr=0.01,0.1"),
    ("--script nowhere/job.sh", 2, "a folder that exists"),
    ("--pilot nowhere.jsonl", 2, "No such file"),
    ("--machines my-app/pyproject.toml", 2, "is not JSON"),
    ("--pilot my-app/pyproject.toml", 1, "that fedplan pilot wrote"),
    ("--memory 1Gi", 1, "Take a larger machine"),
    ("--memory 16Gi --client-memory 100Gi", 1, "A client needs 100 GiB of memory"),
    ("--deadline 1s", 1, "Lower --rounds"),
    ("--slurm", 1, "login node"),
])
def test_each_mistake_gets_one_line_that_names_the_fix(shell, flags, status, said):
    result = shell.plan(*flags.split(), status=status)
    assert said in result.stderr and result.stderr.count("\n") == 1
    assert not result.stdout and not FIELDS.search(result.stderr)


@pytest.mark.parametrize("job, flags, advice", [
    ({"memory": None}, "", "Give --client-memory. [memory_not_counted]"),
    ({}, "--client-memory 1Mi", "--client-memory is typed as 1 MiB"),
    ({}, "--clients 2", "with these --clients"),
    ({}, "--cpus 8 --gpus 1", "or give --client-gpu-memory. [gpus_unused]"),
    ({"gpu_memory": 1 << 30}, "--cpus 8 --gpus 1", "Give --gpu-memory."),
    ({"gpu_memory": 1 << 30}, "--cpus 8 --gpus 1 --gpu-memory 24Gi",
     "Run fedplan pilot on such a machine. [gpu_sharing_unmeasured]"),
])
def test_warnings_name_flags_and_not_fields(shell, job, flags, advice):
    shell.write_pilot(job=job)
    output = shell.plan("--memory", "64Gi", *flags.split()).stdout
    assert advice in output and not FIELDS.search(re.sub(r"\[\w+\]", "", output))


def test_an_app_with_another_key_for_its_rounds_is_told_to_name_it(shell):
    (shell.home / "my-app/pyproject.toml").write_text(PROJECT.replace("num-server-r", "r"))
    assert "--rounds-key rounds" in shell.plan("--rounds", "9", status=2).stderr
    output = shell.plan("--rounds", "9", "--rounds-key", "rounds").stdout
    assert "--run-config rounds=9 " in row(output, "Flower")
    assert row(output, "Next").endswith("--rounds 9 --rounds-key rounds")


def test_with_no_engine_a_server_plans_or_the_error_says_how_to_get_one(shell, server):
    with_engine = shell.plan_json(*MACHINE)
    shell.env["PATH"] = str(shell.tools)
    assert re.search("deploy/install.*FEDPLAN_URL", shell.plan(status=1).stderr)
    shell.env["FEDPLAN_URL"] = server.url
    assert shell.plan_json(*MACHINE) == with_engine
    assert "this one: " in shell.plan().stdout


def test_a_released_program_on_the_path_is_said_to_be_older(shell):
    (shell.tools / "fedplan").write_text("""#!/bin/sh
[ "$3" = /version ] && echo '{"version": "0.2.0"}' && exit
echo '{"code": "invalid_request", "pointer": "/ray_overhead", "detail": "is not known here"}'
echo "fedplan: refused with 422 invalid_request" >&2 && exit 1""")
    (shell.tools / "fedplan").chmod(0o755)
    assert "older than this package. Run deploy/install" in shell.plan(*MACHINE, status=1).stderr


def test_a_terminal_gets_colour_and_other_output_none(shell):
    ours, theirs = pty.openpty()
    subprocess.run([sys.executable, "-m", "fedplan", "plan", "my-app", "--pilot", "pilot.jsonl"],
                   stdout=theirs, cwd=shell.home, env={**shell.env, "TERM": "xterm"}, check=True)
    shown = os.read(ours, 1 << 16).decode()
    for end in (ours, theirs):
        os.close(end)
    assert "\x1b[1mRun" in shown
    assert "\x1b" not in shell.plan().stdout


def test_other_arguments_go_to_the_c_program(shell):
    request = '{"nodes": [{"num_cpus": 6}]}'
    assert json.loads(shell.run("call", "/v1/pool-size", input=request).stdout)["pool_size"] == 6
    assert "refused with 422" in shell.run("call", "/v1/run-plan", input="{}", status=1).stderr
    assert re.search(r"(?s)fedplan pilot.*--port", shell.run("--help").stdout)
    assert "Did you mean: fedplan pilot" in shell.run("pilto", status=2).stderr


def test_a_wrapper_that_leads_back_to_the_command_is_passed_over(shell):
    (shell.tools / "fedplan").write_text(f'#!/bin/sh\nexec {sys.executable} -m fedplan "$@"\n')
    (shell.tools / "fedplan").chmod(0o755)
    assert "no engine" not in shell.run("--version", timeout=60).stdout
    shell.env["PATH"] = str(shell.tools)
    assert "deploy/install" in shell.run("call", "/version", status=1, timeout=60).stderr
