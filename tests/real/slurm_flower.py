"""cluster-plan's scripts run a real Flower job to its end, with the predicted actors."""
import json
import subprocess
import time

from harness.server import Server

from . import slurm_cluster
from .flower_run import APP, most_at_once

CLIENTS, ROUNDS, JOB_MS = 4, 3, 2000
FOLDER = slurm_cluster.FOLDER
SPLIT, TRACE, ACTORS, SCRIPT = (FOLDER / name for name in ("split", "trace", "actors", "job.sh"))
CONFIG = (f'model="sleep" rounds={ROUNDS} job-ms={JOB_MS}.0 row-ms=0.0 split="{SPLIT}" '
          f'record-to="{TRACE}" actors-file="{ACTORS}"')
REQUEST = {
    "run": {"clients": CLIENTS, "cost": {"overhead_ms": JOB_MS},
            "training": {"rounds": ROUNDS, "startup_ms": 0}},
    "deadline_ms": ROUNDS * JOB_MS * 1.5, "app": str(APP), "run_configs": [CONFIG]}


def run_on_slurm(best):
    job = slurm_cluster.submit(f"--output={FOLDER}/log", SCRIPT)
    while (fields := slurm_cluster.fields_of(job))["JobState"] in ("PENDING", "RUNNING",
                                                                   "COMPLETING"):
        time.sleep(1)
    assert fields["JobState"] == "COMPLETED", (FOLDER / "log").read_text()
    assert int(fields["NumNodes"]) == best["machines_per_run"]
    return f"{fields['RunTime']} of {fields['TimeLimit']} on {fields['NodeList']}"


def run_on_machines(best):
    """The second machine is this one too. It keeps trying until the head is up."""
    assert best["machines_per_run"] == 2
    with open(FOLDER / "log", "w") as log:
        head = subprocess.Popen(["bash", SCRIPT], stdout=log, stderr=log)
        with subprocess.Popen(["bash", SCRIPT, "join", "localhost"], stdout=log,
                              stderr=log) as other:
            status = head.wait()
            other.terminate()
    assert status == 0, (FOLDER / "log").read_text()
    return "on two machines"


def check(server, name, run, offer):
    for file in (TRACE, ACTORS):
        file.unlink(missing_ok=True)
    request = {**REQUEST, **offer}
    reply = server.post("/v1/cluster-plan", request)
    assert reply.status == 200, reply.text
    best = reply.json["best"]
    SCRIPT.write_text(server.post("/v1/cluster-plan?format=text", request).text)
    outcome = run(best)
    phases = [json.loads(line) for line in TRACE.read_text().splitlines()]
    actors = json.loads(ACTORS.read_text())
    print(f"{name}: {outcome}. Actors: {best['pool_size']} predicted, {len(actors)} made, "
          f"{most_at_once(phases)} at once.")
    assert [len(phase["jobs"]) for phase in phases if phase["sent"]] == [CLIENTS] * ROUNDS
    assert len(actors) == best["pool_size"] and most_at_once(phases) == best["at_once"]
    left = slurm_cluster.output_of("ps", "-eo", "args")
    assert "raylet" not in left and "superlink" not in left and not list(FOLDER.glob("flower.*"))


def main():
    listings = slurm_cluster.start()
    SPLIT.write_text(json.dumps({"indices": [[client] for client in range(CLIENTS)]}))
    with Server() as server:
        check(server, "Part of a node", run_on_slurm,
              {"slurm": listings, "client": {"memory": "1Gi"}})
        check(server, "Two nodes with GPUs", run_on_slurm,
              {"slurm": {**listings, "partition": "long"},
               "client": {"num_gpus": 2, "memory": "1Gi"}})
        check(server, "Machines", run_on_machines,
              {"machines": [{"num_cpus": 2, "memory": "8Gi"}], "client": {"memory": "1Gi"}})


if __name__ == "__main__":
    main()
