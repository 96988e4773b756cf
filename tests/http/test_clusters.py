"""Ray's and Kubernetes' listings, beyond the worked cases."""
import json

import pytest

from harness.cases import FOLDER


def listing(name):
    return json.loads((FOLDER / "clusters" / name).read_text())


def codes(reply):
    return [warning["code"] for warning in reply.json["warnings"]]


def pod(**spec):
    return {"containers": [{"resources": {"requests": {"cpu": "1"}}}], **spec}


def plan(server, **kubernetes):
    given = {"nodes": listing("k8s-nodes.json"), "pods": [], **kubernetes}
    return server.post("/v1/pool-size", {"kubernetes": given})


def test_a_pod_may_come_bare_or_inside_a_workload(server):
    template = {"spec": {"template": {"spec": pod()}}}
    forms = [pod(), {"kind": "Pod", "spec": pod()}, template, {"spec": {"jobTemplate": template}}]
    replies = {plan(server, pod=form).text for form in forms}
    assert replies == {plan(server).text}


@pytest.mark.parametrize("constraint", [
    {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{}]}}},
    {"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {}}}},
    {"topologySpreadConstraints": [{"maxSkew": 1}]},
    {"initContainers": [{"ports": [{"hostPort": "http"}]}]},
    {"schedulerName": "volcano"},
    {"volumes": [{"emptyDir": {}}, {"persistentVolumeClaim": {"claimName": "data"}}]},
])
def test_a_constraint_that_is_not_applied_earns_a_warning(server, constraint):
    assert codes(plan(server, pod=pod(affinity={}))) == []
    assert codes(plan(server, pod=pod(**constraint))) == ["constraint_not_applied"]


def test_each_node_that_is_out_says_why(server):
    reasons = {node["name"]: node.get("excluded", "") for node in plan(server).json["nodes"]}
    assert "cordoned" in reasons["cordoned"] and "nvidia.com/gpu" in reasons["gpu-tainted"]
    assert reasons["cpu-a"] == ""


def test_an_error_points_into_the_listing(server):
    pods = listing("k8s-pods.json")
    assert plan(server, nodes=pods).json["pointer"] == "/kubernetes/nodes/items/0/kind"
    for amount in ("lots", -1):
        pods["items"][2]["spec"]["overhead"] = {"cpu": amount}
        assert plan(server, pods=pods).json["pointer"] == (
            "/kubernetes/pods/items/2/spec/overhead/cpu")
    assert plan(server, pod={"spec": pod(overhead={"a/b": 0.5})}).json["pointer"] == (
        "/kubernetes/pod/spec/overhead/a~1b")
    ray = listing("ray-api-nodes.json")
    ray["data"]["result"]["result"][1]["resources_total"]["GPU"] = 1.5
    assert server.post("/v1/pool-size", {"ray": ray}).json["pointer"] == "/ray/data/result/result/1"


def test_a_ray_listing_that_was_cut_short_earns_a_warning(server):
    page, nodes = listing("ray-api-nodes.json"), listing("ray-list-nodes.json")
    assert codes(server.post("/v1/pool-size", {"ray": page})) == []
    page["data"]["result"].update(total=9, num_after_truncation=9, num_filtered=9)
    for ray in (page, nodes[1:2] * 100):
        assert codes(server.post("/v1/pool-size", {"ray": ray})) == ["listing_truncated"]


def test_gpu_memory_is_added_for_all_by_name_or_by_model(server):
    ray = [{"NodeName": name, "Resources": {"CPU": 64, "GPU": 1, f"accelerator_type:{model}": 1}}
           for name, model in (("a", "T4"), ("b", "A100"))]

    def clients(gpu_memory):
        request = {"ray": ray, "gpu_memory": gpu_memory, "client": {"gpu_memory": "4Gi"}}
        return [node["clients"] for node in server.post("/v1/pool-size", request).json["nodes"]]

    assert clients("16Gi") == [4, 4]
    assert clients({"T4": "16Gi", "A100": "80Gi", "b": "40Gi"}) == [4, 10]
    refusal = server.post("/v1/pool-size", {"ray": ray, "client": {"gpu_memory": "4Gi"}})
    assert "add \"gpu_memory\"" in refusal.json["detail"]


def test_this_machine_keeps_to_the_processs_affinity(start_server):
    cpu = start_server().post("/v1/cpu-pinning", {"workers": 1}).json["workers"][0]["cpus"]
    server = start_server(launcher=["taskset", "-c", cpu.split(",")[0].split("-")[0]])
    assert server.get("/v1/topology").json["pus"] == 1
    reply = server.post("/v1/pool-size", {}).json
    assert (reply["cluster"], reply["pool_size"]) == ("this-machine", 1)
