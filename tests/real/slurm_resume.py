"""A Flower run that two time limits cut off ends with the model of one that was never cut off.

Both are tasks of one array, from an unedited script. The slow one is the last, whose SLURM_JOB_ID
names the whole array. It takes about 20 minutes, nearly all of them asleep.
"""
import re
import time
from pathlib import Path

from harness.server import Server

from . import slurm_cluster, slurm_database

FOLDER = slurm_cluster.FOLDER
ROUNDS, JOB_S = 32, 20
MODELS = [FOLDER / "uncut.model", FOLDER / "cut.model"]


def write_script(listings):
    request = {
        "slurm": listings, "client": {"memory": "1Gi"}, "resume": True, "runs": 2,
        "run": {"clients": 6, "cost": {"overhead_ms": JOB_S * 1000},
                "training": {"rounds": ROUNDS, "clients_per_round": 2}},
        "app": str(Path(__file__).parent / "slurm_app"),
        "run_configs": [f'rounds={ROUNDS} job-s={job_s} model-file="{model}"'
                        for job_s, model in zip((0, JOB_S), MODELS)]}
    with Server() as server:
        request["deadline_ms"] = server.post("/v1/cluster-plan", request).json["choices"][-1][
            "total_ms"]["p95"]
        reply = server.post("/v1/cluster-plan?format=text", request)
    assert reply.status == 200, reply.text
    (FOLDER / "job.sh").write_text(reply.text)
    print(reply.text.split("\n\n")[0])


def main():
    listings = slurm_cluster.start(with_database=True)
    slurm_database.change("modify qos normal set MaxWall=6")
    write_script({**listings, **slurm_database.listings("root")})
    job = slurm_cluster.submit("job.sh")
    while slurm_cluster.output_of("squeue", "--noheader"):
        time.sleep(5)

    print(slurm_cluster.output_of("sacct", "--duplicates", "--allocations", f"--jobs={job}",
                                  "--format=JobID,State,Start,Elapsed,Timelimit"))
    logs = [(FOLDER / f"flower-{job}_{task}.log").read_text() for task in range(2)]
    print(*re.findall(r"fedplan: .*", logs[1]), sep="\n")
    uncut, cut = (slurm_cluster.fields_of(f"{job}_{task}") for task in range(2))
    assert uncut["JobState"] == cut["JobState"] == "COMPLETED", logs
    assert uncut["Restarts"] == "0" and int(cut["Restarts"]) >= 2
    assert logs[1].count("Going on after round") == int(cut["Restarts"])
    assert MODELS[0].read_bytes() == MODELS[1].read_bytes() and any(MODELS[0].read_bytes())
    print(f"After {cut['Restarts']} restarts the model is the uncut run's, bit for bit.")


if __name__ == "__main__":
    main()
