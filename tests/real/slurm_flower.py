"""cluster-plan's scripts run a real Flower job to its end, with the predicted actors."""
import json
import shutil
from pathlib import Path

from harness.server import Server

from . import slurm_cluster
from .flower_run import APP, most_at_once

CLIENTS, ROUNDS, JOB_MS = 4, 3, 2000
FOLDER = slurm_cluster.FOLDER
SPLIT, SCRIPT = FOLDER / "split", FOLDER / "job.sh"
RUN = {"clients": CLIENTS, "cost": {"overhead_ms": JOB_MS}, "training": {"rounds": ROUNDS}}


def run_on_slurm():
    fields = slurm_cluster.run_to_end(SCRIPT)
    return f"{fields['RunTime']} of {fields['TimeLimit']} on {fields['NodeList']}"


def run_here():
    done = slurm_cluster.run("bash", SCRIPT)
    assert done.returncode == 0, done.stdout
    return "ended"


def check(server, name, start, offer, runs=1):
    files = [(FOLDER / f"{name}-{run}.trace", FOLDER / f"{name}-{run}.actors")
             for run in range(runs)]
    configs = [f'model="sleep" rounds={ROUNDS} job-ms={JOB_MS}.0 row-ms=0.0 split="{SPLIT}" '
               f'record-to="{trace}" actors-file="{actors}"' for trace, actors in files]
    request = {**offer, "run": RUN, "runs": runs, "app": str(APP), "run_configs": configs}
    reply = server.post("/v1/cluster-plan", request)
    assert reply.status == 200, reply.text
    best = reply.json["best"]
    assert best["side_by_side"] == runs
    SCRIPT.write_text(server.post("/v1/cluster-plan?format=text", request).text)
    print(f"{name}: {start()}")
    for trace, actors in files:
        phases = [json.loads(line) for line in trace.read_text().splitlines()]
        made = len(json.loads(actors.read_text()))
        print(f"  {best['pool_size']} actors planned, {made} made, {most_at_once(phases)} at once")
        assert [len(phase["jobs"]) for phase in phases if phase["sent"]] == [CLIENTS] * ROUNDS
        assert made == best["pool_size"] and most_at_once(phases) == best["at_once"]
    left = slurm_cluster.output_of("ps", "-eo", "args")
    assert "raylet" not in left and "superlink" not in left and not list(FOLDER.glob("flower.*"))


def joining_setup():
    """A line that makes `ray start` on the other nodes add a node through ray_join."""
    code = f"from real import ray_join as r; print(r.install(r.Path('{FOLDER}/joining')))"
    programs = slurm_cluster.output_of(Path(shutil.which("flwr")).with_name("python"), "-c", code)
    return f'[[ -z ${{SLURM_STEP_ID-}} ]] || PATH={programs.strip()}:$PATH'


def main():
    listings = slurm_cluster.start()
    SPLIT.write_text(json.dumps({"indices": [[client] for client in range(CLIENTS)]}))
    with Server() as server:
        check(server, "cpus", run_on_slurm,
              {"slurm": listings, "client": {"memory": "1Gi"}, "deadline_ms": "9s"})
        check(server, "sweep-on-gpus", run_on_slurm,
              {"slurm": listings, "client": {"num_gpus": 0.25, "memory": "1Gi"},
               "deadline_ms": "9s"}, runs=2)
        check(server, "two-nodes", run_on_slurm,
              {"slurm": listings, "client": {"num_gpus": 2, "memory": "1Gi"}, "deadline_ms": "9s",
               "setup": [joining_setup()]})
        check(server, "machine", run_here,
              {"machines": [{"num_cpus": 8, "memory": "5Gi", "max_count": 1}],
               "client": {"memory": "1Gi"}})


if __name__ == "__main__":
    main()
