"""Under each set of limits, cluster-plan's scripts start, with as many side by side as planned.

Usage: with-slurm limits [DRAWN], for that many drawn sets in place of the named ones.
Slurm accepts most jobs that pass a limit, so only a start counts. The scripts are not edited: their
`setup` line sleeps. The same requests without sacctmgr's listings show that the limits do bind.
"""
import os
import re
import sys
import time
from collections import Counter

from harness import BUILD, ROOT
from harness.server import Server, wait_until

from . import slurm_cluster, slurm_database
from .slurm_cluster import FOLDER, output_of
from .slurm_limit_sets import SETS, USER, drawn

NODES = {"cpu": "cpu[01-02],v100-[1-3]", "gpu": "v100-[1-3],a100-[1-2]"}
CLIENTS = {"cpu": {"memory": "3Gi"}, "gpu": {"memory": "3Gi", "gpu_memory": "15Gi"}}
QOS = "a", "b"
PATIENCE_S = 20


def set_limits(commands, *options):
    for command in ("add qos a,b,part", "add account school", "add account lab parent=school",
                    f"add user {USER} account=lab qos=a,b defaultqos=a", *commands):
        slurm_database.change(command)
    for (name, nodes), more in zip(NODES.items(), options):
        output_of("scontrol", "create", f"PartitionName={name}", f"Nodes={nodes}", *more.split())
    return {**slurm_cluster.listings(), **slurm_database.listings(USER)}


def remove_limits():
    for name in NODES:
        output_of("scontrol", "delete", f"PartitionName={name}")
    # The database refuses until it has heard that the last job has ended.
    wait_until(lambda: slurm_cluster.run("sacctmgr", "-i", "delete", "user", USER).returncode == 0)
    for command in ("account lab", "account school,other", "qos a,b,part"):
        slurm_database.change(f"delete {command}")


def requests_for(server, slurm):
    """The cheapest job, the fastest one, and the fastest sweep. None if they are refused."""
    for runs, fastest in ((1, False), (1, True), (9, True)):
        request = {"slurm": slurm, "client": CLIENTS[slurm["partition"]], "runs": runs,
                   "gpu_memory": {"a100": "80Gi", "v100": "32Gi"}, "uncapped": True,
                   "run": {"clients": 120 // runs, "cost": {"overhead_ms": "50s"},
                           "training": {"rounds": 1}},
                   "setup": ["sleep 600"]}
        reply = server.post("/v1/cluster-plan", request)
        assert reply.status in (200, 422), reply.text
        if reply.status == 422:
            yield None, reply.json["detail"]
            continue
        if fastest:
            request["deadline_ms"] = reply.json["choices"][-1]["total_ms"]["p95"]
        yield request, server.post("/v1/cluster-plan", request).json["best"]


def why_not_started(script, side_by_side):
    (FOLDER / "work/job.sh").write_text(script)
    done = slurm_cluster.run("sbatch", "--chdir=work", "work/job.sh", user=USER, group="nogroup")
    if done.returncode != 0:
        return done.stdout.strip().splitlines()[0]
    started = time.monotonic()
    while True:
        states = output_of("squeue", "--noheader", "--array", "--format=%T %r").splitlines()
        waiting = [state for state in states if not state.startswith("RUNNING")]
        enough = len(states) - len(waiting) >= side_by_side
        held = any(re.search("QOS|Assoc|Partition|Max", state) for state in waiting)
        if enough or time.monotonic() - started > (3 if held else PATIENCE_S):
            break
        time.sleep(0.2)
    output_of("scancel", f"--user={USER}")
    wait_until(lambda: not output_of("squeue", "--noheader"))
    return None if enough else f"{len(states) - len(waiting)} started, then {waiting[:1]}"


def check(server, slurm, shows_all):
    counts = Counter()
    for request, best in requests_for(server, slurm):
        if not request:
            counts["refused"] += 1
            if shows_all:
                print(f"  refused  {best}")
            continue
        script = server.post("/v1/cluster-plan?format=text", request).text
        fault = why_not_started(script, best["side_by_side"])
        counts["held" if fault else "started"] += 1
        if shows_all:
            header = re.findall(r"^#SBATCH --(?!job-name|ntasks|output)(.*)", script, re.M)
            print(f"  {'HELD   ' if fault else 'started'}  {best['side_by_side']} of",
                  *header, fault or "")
    return counts


def check_command():
    """`fedplan plan --slurm` gathers the listings itself, and chooses the account and the QOS."""
    done = slurm_cluster.run(
        sys.executable, "-m", "fedplan", "plan", ROOT / "tests/real/slurm_app", "--slurm",
        "--pilot", ROOT / "tests/cases/flower/cnn-2.jsonl", "--rounds-key", "rounds",
        "--rounds", "20", "--partition", "cpu", "--setup", "sleep 600", "--script", "planned.sh",
        env={**os.environ, "LOGNAME": USER, "PATH": f"{BUILD}:{os.environ['PATH']}"})
    assert done.returncode == 0, done.stdout
    script = (FOLDER / "planned.sh").read_text()
    (FOLDER / "planned.sh").unlink()
    assert "#SBATCH --qos=" in script and "limits_unknown" not in script, done.stdout
    fault = why_not_started(script, 1)
    print(f"  {'HELD   ' if fault else 'started'}  fedplan plan --slurm", fault or "")
    return Counter(["held" if fault else "started"])


def main(drawn_sets="0"):
    sets = {f"seed {seed}": drawn(seed) for seed in range(int(drawn_sets))} or SETS
    FOLDER.chmod(0o755)
    (FOLDER / "work").mkdir()
    (FOLDER / "work").chmod(0o777)
    slurm_cluster.start(with_database=True)
    told, untold = Counter(), Counter()
    with Server() as server:
        os.environ["USER"] = "root"
        assert "Submitted" in slurm_cluster.run_recipe("slurm-limits.md", server)
        output_of("scancel", "--user=root")
        for name, limits in sets.items():
            print(name)
            listings = set_limits(*limits)
            for partition in NODES:
                for qos in QOS:
                    slurm = {**listings, "partition": partition, "use_qos": qos}
                    told += check(server, slurm, True)
                if sets is SETS:
                    untold += check(server, {**slurm_cluster.listings(), "partition": partition},
                                    False)
            told += check_command() if sets is SETS else Counter()
            remove_limits()
    print(f"With sacctmgr's listings: {dict(told)}. Without: {dict(untold)}.")
    sys.exit(told["held"] > 0 or not told["started"])


if __name__ == "__main__":
    main(*sys.argv[1:])
