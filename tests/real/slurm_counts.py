"""sbatch takes what fedplan counts on each node, and refuses one more CPU, MiB or GPU."""
import sys

from harness.server import Server

from . import slurm_cluster


def counted_amounts(server, listings, partition):
    """For each node of the partition: its CPUs, MiB and GPUs, or None if it takes no job."""
    reply = server.post("/v1/pool-size", {"slurm": {**listings, "partition": partition},
                                          "client": {"num_cpus": 0, "memory": "1Mi"}})
    assert reply.status == 200, reply.text
    return {node["name"]: None if "excluded" in node else
            (node["idle"]["num_cpus"], node["clients"], node["idle"]["num_gpus"])
            for node in reply.json["nodes"] if "is not in" not in node.get("excluded", "")}


def is_granted(partition, node, cpus, mib, gpus):
    return slurm_cluster.accepts(
        f"--partition={partition}", f"--nodelist={node}", "--nodes=1", "--ntasks=1",
        f"--cpus-per-task={cpus}", f"--mem={mib}M", *([f"--gres=gpu:{gpus}"] if gpus else []),
        "--wrap=true")


def is_exact(partition, node, amounts):
    if amounts is None:
        return not is_granted(partition, node, 1, 1, 0)
    cpus, mib, gpus = amounts
    larger = [(cpus + 1, mib, gpus), (cpus, mib + 1, gpus), (cpus, mib, gpus + 1)]
    return (is_granted(partition, node, *amounts)
            and not any(is_granted(partition, node, *more) for more in larger))


def main():
    listings = slurm_cluster.start()
    misses = 0
    with Server() as server:
        assert slurm_cluster.run_recipe("slurm.md", server).startswith("num-supernodes=")
        for partition in ("short", "long", "capped"):
            for node, amounts in counted_amounts(server, listings, partition).items():
                exact = is_exact(partition, node, amounts)
                misses += not exact
                print(f"{'exact' if exact else 'WRONG'}  {partition:7} {node:7} {amounts or 'out'}")
    sys.exit(misses > 0)


if __name__ == "__main__":
    main()
