"""The machine that fedplan runs on, as Ray and CUDA would see it."""
import os

import pytest

from harness.cases import FOLDER

LISTING = (FOLDER / "clusters/nvidia-smi.csv").read_text()


@pytest.mark.parametrize("visible, places", [("2,1", [6, 4]), ("GPU-3c", [6]), ("0,9,1", [4])])
def test_its_gpus_follow_cuda_visible_devices_and_a_nodes_do_not(start_server, visible, places):
    server = start_server(env={"CUDA_VISIBLE_DEVICES": visible})
    client = {"num_cpus": 0, "gpu_memory": "4000Mi"}
    for cluster, expected in [({"nvidia_smi": LISTING}, places),
                              ({"nodes": [{"nvidia_smi": LISTING}]}, [4, 6, 4])]:
        plan = server.post("/v1/pool-size", {**cluster, "client": client}).json
        assert plan["nodes"][0]["gpu_places"] == expected


@pytest.mark.skipif(os.cpu_count() < 2, reason="one CPU cannot be pinned to fewer")
def test_a_pinned_process_hides_the_other_cpus_from_ray(start_server):
    cpu = min(os.sched_getaffinity(0))
    server = start_server(launcher=["taskset", "--cpu-list", str(cpu)])
    plan = server.post("/v1/flower-settings", {"clients": 9}).json
    assert (plan["pool_size"], plan["init_num_cpus"]) == (1, 1)
