"""Each planner beside itself at a tenth of the size."""
import orjson

from harness.server import Server

from . import samples
from .samples import CLIENT, drawn, nodes
from .timing import Row, ask, at_most, race

REQUESTS = {
    "pool-size": lambda scale: {"nodes": nodes(10_000 * scale), "client": CLIENT},
    "flower-settings": lambda scale: {"nodes": nodes(10_000 * scale), "client": CLIENT,
                                      "clients": 100},
    "cpu-pinning": lambda scale: {"workers": 50 * scale,
                                  "topology": {"synthetic": f"pack:{2 * scale} core:50 pu:2"}},
    "delay-schedule": lambda scale: {"clients": 200_000 * scale, "type": "lognormal",
                                     "median_ms": 100, "sigma": 1},
    "partition-balance": lambda scale: {"rows": drawn(1000 * scale, 2000), "indices": True,
                                        "scheme": "balance-to-avg"},
    "partition-split": lambda scale: {"clients": 1000 * scale, "scheme": "dirichlet", "alpha": 0.5,
                                      "class_counts": [100_000 * scale] * 10, "indices": True},
    "allocation-plan": lambda scale: {"cores": 16, "groups": [
        {"iterations": iterations} for iterations in drawn(5000 * scale, 10**6)]},
    "client-schedule": lambda scale: {"costs": drawn(200_000 * scale, 5000), "workers": 256},
    "run-plan": lambda scale: {"workers": 16, "rows": drawn(20_000 * scale, 5000), "trials": 20,
                               "cost": {"per_row_ms": 1},
                               "training": {"rounds": 100 * scale, "clients_per_round": 100}},
    "pool-size, from Slurm": samples.slurm,
    "pool-size, from KubeRay": samples.kuberay,
    "pool-size, from nvidia-smi": samples.nvidia_smi,
    "pool-size, with Kubernetes constraints": samples.kubernetes,
    "run-plan, fitting a pilot": lambda scale: {"pilot": samples.trace(200 * scale),
                                                "training": {"rounds": 10}, "trials": 1},
    "cluster-plan": lambda scale: samples.offer(200 * scale),
}


def growth():
    for name, request in REQUESTS.items():
        path, comma, detail = name.partition(",")
        small, large = (orjson.dumps(request(scale)) for scale in (1, 10))
        with Server() as for_small, Server() as for_large:
            idle_mib = for_small.memory_mib()
            time_ratio, times_ms, _, _ = race(lambda: ask(for_large, path, large),
                                              lambda: ask(for_small, path, small), turns=7)
            memory_ratio = (for_large.memory_mib() - idle_mib) / max(
                for_small.memory_mib() - idle_mib, 1)
        yield Row(f"`{path}`{comma}{detail}", "Itself at a tenth of the size",
                  f"{time_ratio:.1f} times the time ({times_ms[0]:.0f} ms), "
                  f"{memory_ratio:.1f} times the memory",
                  *at_most(max(time_ratio, memory_ratio), 15))
