"""cluster-plan agrees with the single endpoints, and keeps to Slurm's limits."""
import math
import random

import pytest

from harness.cases import FOLDER

MIB, GIB = 2**20, 2**30
SLURM = {"nodes": (FOLDER / "slurm/scontrol-nodes.txt").read_text(),
         "partitions": (FOLDER / "slurm/scontrol-partitions.txt").read_text()}
GPU_GIB = {"a100": 80, "v100": 32, "t4": 15, "rtx_3090": 24}
# The nodes that take jobs, as real sbatch grants them: CPUs, MiB, and GPUs by type.
A100, V100 = (60, 498616, {"a100": 4}), (20, 190000, {"v100": 4})
NODES = {"short": [A100] * 2 + [V100] * 3 + [(64, 187904, {})] * 2
         + [(24, 128000, {"t4": 2, "rtx_3090": 1})],
         "long": [(60, 480000, A100[2])] * 2 + [(20, 160000, V100[2])] * 3}
MAX_HOURS, MAX_NODES = {"short": 4, "long": 72}, {"short": 4, "long": 2}


def random_request(draw):
    client = {"num_cpus": draw.choice([0.5, 1, 1, 3, 8]),
              "memory": draw.choice([1, 3, 11, 40]) * GIB}
    client.update(draw.choice([{}, {"gpu_memory": draw.choice([2, 9, 20]) * GIB},
                               {"num_gpus": draw.choice([0.3, 1, 2])}]))
    run = {"clients": draw.randint(2, 80), "cost": {"overhead_ms": draw.choice([5e3, 6e4])},
           "model_bytes": draw.choice([1e4, 5e7]), "trials": 1,
           "training": {"rounds": draw.choice([3, 40])}}
    reserve = draw.choice([{}, {"num_cpus": 2, "memory": 5 * GIB}])
    return {"client": client, "run": run, "reserve": reserve, "runs": draw.choice([1, 50]),
            "uncapped": draw.random() < 0.3}


def jobs_on(node, asked):
    cpus, mib, gpus = node
    return min(cpus // asked["cpus"], mib * MIB // asked["memory"],
               gpus.get(asked["gpu_type"], 0) // asked["gpus"] if asked["gpus"] else cpus)


def assert_granted(choice):
    partition, asked, nodes = choice["partition"], choice["sbatch"], choice["machines_per_run"]
    room = [jobs_on(node, asked) for node in NODES[partition]]
    assert nodes <= MAX_NODES[partition]
    assert nodes * choice["side_by_side"] <= sum(room if nodes == 1 else map(bool, room))
    assert partition == "short" or asked["memory"] <= asked["cpus"] * 8000 * MIB
    assert choice["run_ms"]["p95"] * 1.2 + 3e5 <= asked["time_ms"] + 1e-3
    assert asked["time_ms"] <= MAX_HOURS[partition] * 3.6e6


def assert_enough(choice, request):
    client, reserve, run = request["client"], request["reserve"], request["run"]
    asked, actors = choice["sbatch"], choice["pool_size"] / choice["machines_per_run"]
    driver = 2e8 + (2.1 * run["clients"] + 30) * run["model_bytes"]
    assert (actors * math.ceil(client["num_cpus"]) <= choice["ray_cpus"]
            <= asked["cpus"] - reserve.get("num_cpus", 0))
    assert (actors * client["memory"] + driver + reserve.get("memory", 0) + 2 * GIB
            <= asked["memory"])
    assert actors * client.get("num_gpus", 0) <= asked["gpus"]
    if "gpu_memory" in client:
        assert actors <= asked["gpus"] * (GPU_GIB[asked["gpu_type"]] * GIB // client["gpu_memory"])
    hours = request["runs"] * choice["machines_per_run"] * choice["run_ms"]["p50"] / 3.6e6
    assert choice["price"] == pytest.approx(hours * (asked["gpus"] or asked["cpus"]))


@pytest.mark.parametrize("seed", range(40))
def test_each_choice_on_slurm_can_be_granted_and_holds_its_clients(server, seed):
    request = random_request(random.Random(seed))
    reply = server.post("/v1/cluster-plan", {
        **request, "slurm": SLURM, "gpu_memory": {key: f"{n}Gi" for key, n in GPU_GIB.items()}})
    assert reply.status == 200, reply.text
    assert reply.json["best"] in reply.json["choices"]
    for choice in reply.json["choices"]:
        assert_granted(choice)
        assert_enough(choice, request)


@pytest.mark.parametrize("seed", range(10))
def test_a_choice_of_machines_takes_as_long_as_run_plan_says(server, seed):
    request = random_request(random.Random(seed))
    machine = {"num_cpus": 12, "num_gpus": 2, "memory": "64Gi", "gpu_memory": "24Gi"}
    reply = server.post("/v1/cluster-plan", {**request, "machines": [{**machine, "max_count": 5}]})
    assert reply.status == 200, reply.text
    for choice in reply.json["choices"]:
        flower = {"nodes": [{**machine, "count": choice["machines_per_run"]}],
                  **{key: request[key] for key in ("client", "reserve", "uncapped")}}
        forecast = server.post("/v1/run-plan", {**request["run"], "flower": flower}).json
        assert choice["run_ms"] == forecast["wall_clock"]["total_ms"]


def test_a_large_site_gets_a_coarser_ladder_and_not_a_refusal(server):
    names = ",".join(f"p{number}" for number in range(40))
    nodes = "".join(f"NodeName=n{number} CPUTot=128 RealMemory={500000 + number} State=IDLE "
                    f"Partitions={names}\n" for number in range(50))
    run = {"clients": 128, "cost": {"overhead_ms": "1h"}, "training": {"rounds": 1}, "trials": 1}
    reply = server.post("/v1/cluster-plan", {"slurm": {"nodes": nodes}, "uncapped": True,
                                             "run": run, "deadline_ms": "61 min"})
    assert reply.json["best"]["sbatch"]["cpus"] == 128
