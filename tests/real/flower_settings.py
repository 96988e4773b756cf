"""fedplan's line goes into `flwr run`, which must give the predicted actors and clients at once.

Arguments choose shapes by a part of their names.
"""
import contextlib
import os
import sys
import warnings
from typing import NamedTuple

import flwr
import ray
from ray.cluster_utils import Cluster

import fedplan
from harness.server import Server

from .flower_run import most_at_once, run_flower

GIB = 1 << 30
MEMORY = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
ONE_CPU = ("taskset", "--cpu-list", str(min(os.sched_getaffinity(0))))
ABOVE_THE_CAP = [{"num_cpus": min(32, os.cpu_count() + 4) + 4}]


class Shape(NamedTuple):
    request: dict
    ray_nodes: list = []  # Made-up nodes of a running cluster. Without them, Flower starts Ray.
    launcher: tuple = ()  # For both fedplan and Flower.


SHAPES = {
    "This machine": Shape({}),
    "This machine, pinned to one CPU": Shape({}, launcher=ONE_CPU),
    "This machine, with one CPU reserved": Shape({"reserve": {"num_cpus": 1}}),
    "This machine, with memory for one client": Shape({"client": {"memory": MEMORY * 6 // 10}}),
    "Running Ray: 7 CPUs, memory for 4 clients": Shape(
        {"client": {"memory": "2Gi"}}, [{"num_cpus": 7, "memory": 9 * GIB}]),
    "Running Ray: 8 CPUs, a GPU with memory for 5": Shape(
        {"client": {"gpu_memory": "4500Mi"}, "gpu_memory": "24Gi"},
        [{"num_cpus": 8, "num_gpus": 1}]),
    "Running Ray: 8 CPUs, a typed 0.2 of a GPU": Shape(
        {"client": {"num_gpus": 0.2}}, [{"num_cpus": 8, "num_gpus": 1}]),
    "Running Ray: nodes of 4 and 6 CPUs, 2 for a client": Shape(
        {"client": {"num_cpus": 2}}, [{"num_cpus": 4}, {"num_cpus": 6}]),
    "Running Ray: a pool above the cap": Shape({}, ABOVE_THE_CAP),
    "Running Ray: that pool, with the cap lifted": Shape({"uncapped": True}, ABOVE_THE_CAP),
}


@contextlib.contextmanager
def running_ray(nodes):
    """Yields the request's fields for the cluster, and the variables that lead Flower to it."""
    if not nodes:
        yield {}, {}
        return
    cluster = Cluster()
    try:
        for node in nodes:
            cluster.add_node(**node, object_store_memory=100 << 20, include_dashboard=False)
        with ray.init(address=cluster.address, logging_level="ERROR"):
            listing = ray.nodes()
        # The cap follows the driver's real CPUs, which the made-up nodes hide.
        yield {"ray": listing, "driver_cpus": os.cpu_count()}, {"RAY_ADDRESS": cluster.address}
    finally:
        cluster.shutdown()


def compare(shape):
    with Server(launcher=shape.launcher) as server, running_ray(shape.ray_nodes) as (cluster, env):
        client, request = fedplan.Client(server.url), {**shape.request, **cluster}
        clients = 2 * client.flower_settings(**request, clients=1000)["pool_size"] + 2
        plan = client.flower_settings(**request, clients=clients)
        line = client.text.flower_settings(**request, clients=clients).strip()
        if request.get("uncapped"):
            env["LIFT_CAP"] = "1"
        phases, states = run_flower(line, {"indices": [[0]] * clients}, prefix=shape.launcher,
                                    env=env, model="sleep", job_ms=1000.0, rounds=3)
    assert set(states) == {"ALIVE"}, f"Ray did not place each actor: {states}"
    return line, (plan["pool_size"], plan["at_once"]), (len(states), most_at_once(phases))


def main():
    warnings.simplefilter("ignore", fedplan.PlanWarning)
    chosen = [name for name in SHAPES if any(part in name for part in sys.argv[1:] or [""])]
    if not chosen:
        sys.exit(f"The shapes are: {'; '.join(SHAPES)}")
    print(f"| Shape, on Flower {flwr.__version__} and Ray {ray.__version__} | Line "
          "| `pool_size` | Actors | `at_once` | Clients at once |\n|---|---|---|---|---|---|")
    wrong = False
    for name in chosen:
        line, predicted, seen = compare(SHAPES[name])
        wrong |= predicted != seen
        print(f"| {name} | `{line}` | {predicted[0]} | {seen[0]} | {predicted[1]} | {seen[1]} |",
              flush=True)
    sys.exit(wrong)


if __name__ == "__main__":
    main()
