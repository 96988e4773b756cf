"""The stated limits of pools and topologies are reached, and what passes them is refused."""
import pytest


@pytest.mark.parametrize("gpus, status", [(1024, 200), (1025, 422)])
def test_nvidia_smi_may_list_1024_gpus(server, gpus, status):
    listing = "index, name\n" + "".join(f"{index}, A\n" for index in range(gpus))
    reply = server.post("/v1/pool-size", {"nodes": [{"num_cpus": 1, "nvidia_smi": listing}]})
    assert reply.status == status


@pytest.mark.parametrize("size, code", [(4 << 20, None), ((4 << 20) + 1, "over_limit")])
def test_nvidia_smi_may_have_4_mib(server, size, code):
    node = {"num_cpus": 1, "nvidia_smi": "name\nA\n".ljust(size)}
    assert server.post("/v1/pool-size", {"nodes": [node]}).json.get("code") == code


def test_a_topologys_child_ends_with_its_plan(start_server):
    """Left alone, the child would use its 2 s of CPU time, and the refusal would name hwloc."""
    server = start_server("--max-plan-seconds=0.1")
    reply = server.post("/v1/topology", {"topology": {"synthetic": "core:8000 pu:1"}})
    assert reply.status == 422 and "hwloc" not in reply.text
    assert server.metric("plans_timed_out_total") == 1
