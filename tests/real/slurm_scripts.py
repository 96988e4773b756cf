"""Real sbatch takes cluster-plan's scripts, and grants each what the plan says."""
import os
import sys

from harness import stand_ins
from harness.server import Server, wait_until

from . import slurm_cluster

GPU_MEMORY = {"a100": "80Gi", "v100": "32Gi", "t4": "15Gi", "rtx_3090": "24Gi"}
GPU_CLIENT = {"memory": "6Gi", "gpu_memory": "10Gi"}


def job(client, rounds, partition=None, **more):
    run = {"clients": 100, "cost": {"overhead_ms": "30s"},
           "training": {"rounds": rounds, "fraction": 0.2}}
    return partition, {"client": client, "run": run, "gpu_memory": GPU_MEMORY, **more}


JOBS = {
    "a few CPUs": job({"memory": "2Gi"}, 50),
    "no memory given": job({}, 50, deadline_ms="30 min"),
    "one GPU": job(GPU_CLIENT, 50),
    "a long sweep": job(GPU_CLIENT, 2000, runs=12, deadline_ms="6d"),
    "several nodes": job({"num_gpus": 1, "memory": "8Gi"}, 100, "short", deadline_ms="110 min"),
    "memory by the CPU": job({"memory": "50Gi"}, 1000, "long", deadline_ms="26h"),
    "capped nodes": job({"memory": "1Gi"}, 100, "capped", runs=3, deadline_ms="4h"),
    "whole nodes": job(GPU_CLIENT, 10, "wide"),
    "a node to avoid": job(GPU_CLIENT, 50, "long", gpu_memory={"v100": "32Gi", "v100-1": "8Gi"}),
    "an odd name": job(GPU_CLIENT, 5, slurm_cluster.ODD_PARTITION),
    "more options": job(GPU_CLIENT, 5, sbatch=["--mail-type END,FAIL", "-J it's #1", "--nice=5"]),
}


def script_and_best(server, listings, partition, request):
    request = {**request, "slurm": {**listings, "partition": partition}}
    reply = server.post("/v1/cluster-plan?format=text", request)
    assert reply.status == 200, reply.text
    path = slurm_cluster.FOLDER / "job.sh"
    path.write_text(reply.text)
    return path, server.post("/v1/cluster-plan", request).json["best"]


def granted_to(script):
    """Submits the script's header with a body that only waits, and reads what Slurm started."""
    header = script.read_text().split("\n\n")[0]
    script.write_text(header + "\nsleep 60\n")
    job_id = slurm_cluster.submit(script)
    running = ("squeue", "--noheader", "--states=RUNNING", "--format=%A", f"--jobs={job_id}")
    task = wait_until(lambda: slurm_cluster.output_of(*running).split())[0]
    fields = slurm_cluster.fields_of(task)
    slurm_cluster.output_of("scancel", job_id)
    return fields


def mebibytes(text):
    return int(text[:-1]) * {"M": 1, "G": 1024}[text[-1]]


def is_as_planned(fields, best):
    nodes, asked = best["machines_per_run"], best["sbatch"]
    whole_nodes = best["partition"] == "wide"
    return (fields["Partition"] == best["partition"] and int(fields["NumNodes"]) == nodes
            and (whole_nodes or 0 <= int(fields["NumCPUs"]) - nodes * asked["cpus"] <= nodes)
            and fields["NodeList"] != fields["ExcNodeList"]
            and fields.get("TresPerNode", "").endswith(
                f"{asked['gpu_type']}:{asked['gpus']}" if asked["gpus"] else "")
            and mebibytes(fields["MinMemoryNode"]) * 2**20 == asked["memory"])


def check_srun(server, listings):
    """Runs a whole script on several nodes, with stand-ins for Ray and Flower."""
    script, best = script_and_best(server, listings, *JOBS["several nodes"])
    slurm_cluster.run_to_end(script, env={**os.environ, **stand_ins.install(slurm_cluster.FOLDER)})
    starts = [call for call in stand_ins.calls(slurm_cluster.FOLDER) if call["argv"][0] == "ray"]
    print("Ray was started on:", *(f"{call['node']} with {call['gpus']} GPUs" for call in starts))
    assert len({call["node"] for call in starts}) == len(starts) == best["machines_per_run"] > 1
    assert {call["gpus"] for call in starts} == {str(best["sbatch"]["gpus"])}


def check_time_out(server, listings):
    """Slurm ends a job whose run never does, and its logs must be left beside its output."""
    script, _ = script_and_best(server, listings, *JOBS["a few CPUs"])
    folder = slurm_cluster.FOLDER / "endless"
    folder.mkdir()
    env = {**os.environ, **stand_ins.install(folder, outcome="endless")}
    for program in (folder / "bin" / name for name in ("flwr", "ray", "flower-superlink")):
        program.write_text(program.read_text().replace("sleep(60)", "sleep(600)"))
    done = slurm_cluster.run("sbatch", "--parsable", "--wait", "--time=1", f"--chdir={folder}",
                             script, env=env)
    job_id = done.stdout.split()[-1]
    kept = sorted(path.name for path in folder.glob(f"flower-{job_id}.logs/**/*.log"))
    print("After a time-out, these logs are kept:", *kept)
    assert slurm_cluster.fields_of(job_id)["JobState"] == "TIMEOUT" and kept


def main():
    listings = slurm_cluster.start()
    misses = 0
    with Server() as server:
        assert "Submitted" in slurm_cluster.run_recipe("slurm-jobs.md", server)
        assert slurm_cluster.accepts("job.sh")
        for name, (partition, request) in JOBS.items():
            script, best = script_and_best(server, listings, partition, request)
            header = [line[8:] for line in script.read_text().splitlines()
                      if line.startswith("#SBATCH") and "name" not in line and "ntasks" not in line]
            good = slurm_cluster.accepts(script) and is_as_planned(granted_to(script), best)
            misses += not good
            print(f"{'granted' if good else 'WRONG':8} {name}: {' '.join(header)}")
        check_srun(server, listings)
        check_time_out(server, listings)
    sys.exit(misses > 0)


if __name__ == "__main__":
    main()
