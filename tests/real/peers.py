"""Runs one peer's own code on real Ray with made-up GPUs, beside fedplan.

Each check yields a claim of docs/differences.md, what that page expects, and what happened.
"""
import importlib.metadata
import os
import sys
import warnings

import ray
from ray.cluster_utils import Cluster

from harness.server import Server

GIB = 1 << 30
SMALL_STORE = {"object_store_memory": 100 << 20}


def outcome_of(work, *arguments):
    try:
        return work(*arguments)
    except (KeyError, ValueError) as error:
        return type(error).__name__


def compare_pool_sizes(server, pool_size_of, at_bare_head):
    """For Flower and for p2pfl up to 0.4.2, which took its rule from Flower."""
    def both(client):
        reply = server.post("/v1/pool-size", {"ray": ray.nodes(), "client": client}).json
        return outcome_of(pool_size_of(), client), reply.get("pool_size", reply.get("pointer"))

    cluster = Cluster(initialize_head=True, head_node_args={
        "num_cpus": 7, "num_gpus": 8, "memory": 8 * GIB, "include_dashboard": False, **SMALL_STORE})
    ray.init(address=cluster.address, namespace="p2pfl", log_to_driver=False)
    yield "0.15 of a GPU on 8: the peer, and fedplan", (53, 48), both(
        {"num_cpus": 0.1, "num_gpus": 0.15})
    yield "0.28 of a CPU on 7", (24, 25), both({"num_cpus": 0.28})
    yield "3 GiB each on 8", (7, 2), both({"num_cpus": 1, "memory": 3 * GIB})
    yield "Nothing fits", ("ValueError", "/client/num_cpus"), both({"num_cpus": 8})
    cluster.add_node(num_cpus=0, **SMALL_STORE)
    yield "Beside a node with no CPU", (at_bare_head, 7), both({"num_cpus": 1})
    ray.shutdown()
    cluster.shutdown()


def flower(server):
    from datasets import Dataset
    from flwr.simulation.ray_transport.ray_actor import pool_size_from_resources
    from flwr_datasets.partitioner import DirichletPartitioner

    yield from compare_pool_sizes(server, lambda: pool_size_from_resources, at_bare_head=7)

    labels = [row % 10 for row in range(10_000)]
    partitioner = DirichletPartitioner(100, "label", alpha=0.05, min_partition_size=32)
    partitioner.dataset = Dataset.from_dict({"label": labels})
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        loaded = outcome_of(partitioner.load_partition, 0)
    split = server.post("/v1/partition-split", {"labels": labels, "clients": 100, "min_rows": 32,
                                                "scheme": "dirichlet", "alpha": 0.05}).json
    yield "A minimum of 32 at alpha 0.05", ("ValueError", 32), (loaded, min(split["rows"]))
    yield "The draws before it gives up", 11, sum("attempts" in str(each.message) for each in said)


def older_p2pfl(server):
    def load():
        """Importing p2pfl starts a Ray of its own, unless one is running."""
        from p2pfl.learning.frameworks.simulation.utils import pool_size_from_resources
        return pool_size_from_resources

    return compare_pool_sizes(server, load, at_bare_head="KeyError")


def p2pfl(server):
    """The machine is that of the recipe."""
    ray.init(num_cpus=7, num_gpus=2, namespace="p2pfl", include_dashboard=False,
             log_to_driver=False, **SMALL_STORE)
    from . import p2pfl_pool
    yield from p2pfl_pool.check(server)
    ray.shutdown()


def main(peer):
    check, packages = {"flower": (flower, ["flwr", "flwr-datasets"]), "p2pfl": (p2pfl, ["p2pfl"]),
                       "p2pfl-0.4.2": (older_p2pfl, ["p2pfl"])}[peer]
    os.chdir(os.environ["HOME"])  # p2pfl writes logs where it runs, and this home is a scratch one.
    with Server() as server:
        rows = list(check(server))
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}"
                         for name in (*packages, "ray"))
    print(f"| On {versions} | Expected | Seen |\n|---|---|---|")
    for claim, expected, seen in rows:
        print(f"| {claim} | {expected} | {seen} |")
    sys.exit(any(expected != seen for _, expected, seen in rows))


if __name__ == "__main__":
    main(sys.argv[1])
