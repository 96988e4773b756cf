"""The Cluster view."""
import json

from harness.cases import FOLDER
from samples import NVIDIA_SMI, SLURM_NODES

ONE_NODE = {"/nodes": "1", "/nodes/0/num_gpus": "2", "/nodes/0/gpu_memory": "24Gi"}
CPU_CLIENT = {"/client/num_cpus": "1", "/client/gpu_memory": "", "/client/memory": "1Gi",
              "/reserve/memory": ""}
RAY_CLUSTER = """\
apiVersion: ray.io/v1
kind: RayCluster
spec:
  headGroupSpec:
    rayStartParams: {num-cpus: "0"}
    template: {spec: {containers: [{resources: {limits: {cpu: 2, memory: 8Gi}}}]}}
  workerGroupSpecs:
  - groupName: small
    replicas: 3
    template: {spec: {containers: [{resources: {limits: {cpu: 4, memory: 16Gi}}}]}}
"""


def workers(page):
    return int(page.figures()["Workers in the pool"])


def drawn_workers(page):
    """The sum over the nodes' cards."""
    titles, notes = page.texts("figcaption h3"), page.texts("figcaption p")
    return sum(int(title.partition(" × ")[2] or 1) * int(note.split()[0])
               for title, note in zip(titles, notes))


def test_the_figure_the_nodes_and_the_line_show_one_pool(page, server):
    page.open(server.url, "cluster", {**ONE_NODE, "/client/num_gpus": "1"})
    assert workers(page) == drawn_workers(page) == 2
    assert "It starts 2 workers" in page.text(".drawing")
    assert "num-gpus=1" in page.copied("Copy the line")

    page.open(server.url, "cluster")
    settings = page.curl_replies()[0]
    assert workers(page) == drawn_workers(page) == settings["pool_size"] < settings["capacity"]


def test_a_gpu_with_workers_is_not_idle(page, server):
    page.open(server.url, "cluster", {**ONE_NODE, "plan/runner": "plain"})
    assert (workers(page), page.figures()["Idle GPUs"]) == (12, "0")
    page.enter("/nodes/0/num_cpus", "8")
    assert (workers(page), page.figures()["Idle GPUs"]) == (4, "1")


def test_the_cap_stands_beside_the_pool(page, server):
    page.open(server.url, "cluster", {**CPU_CLIENT, "/nodes": "1"})
    assert (workers(page), page.figures()["Clients at once"]) == (64, "32")
    page.tick("/uncapped")
    assert page.figures()["Clients at once"] == "64"


def test_a_reserve_may_be_in_percent_and_for_each_gpu(page, server):
    page.open(server.url, "cluster", {**ONE_NODE, "plan/runner": "plain"})
    page.enter("/reserve/gpu_memory", "50%")
    assert workers(page) == 3 + 3
    page.enter("/reserve/gpu_memory", "20Gi, 0")
    assert workers(page) == 1 + 6


def test_ray_and_kubernetes_listings_can_be_dropped_on_any_view(page, server):
    def drop(name):
        page.drop((FOLDER / "clusters" / name).read_text().encode("utf-16"))
        return workers(page)

    page.open(server.url, "allocation", {f"cluster{at}": text for at, text in CPU_CLIENT.items()}
              | {"plan/runner": "plain"})
    drop("ray-list-nodes.json")
    assert "Out: dead" in page.text(".drawing")
    assert drop("k8s-nodes.json") > 11
    assert drop("k8s-pods.json") == 11 == page.curl_replies()[0]["pool_size"]
    page.enter("/listing", "NAME STATUS")
    assert "kubectl get nodes -o json" in page.below("/listing")


def test_a_paste_may_have_the_shells_prompts(page, server):
    nodes = [{"node_id": "a", "state": "ALIVE", "resources_total": {"CPU": 6, "memory": 2**34}}]
    page.open(server.url, "cluster", CPU_CLIENT)
    page.paste("/listing", f"[me@box ~]$ ray list nodes --format json\n{json.dumps(nodes)}\n$ ")
    assert workers(page) == 6


def test_slurm_and_kuberay_text_is_read(page, server):
    page.open(server.url, "cluster", CPU_CLIENT)
    page.paste("/listing", SLURM_NODES)
    assert "read as Slurm's nodes" in page.below("/listing") and workers(page) == 20
    page.enter("/partition", "long")
    assert workers(page) == 12
    page.drop(RAY_CLUSTER)
    assert workers(page) == 12 and "small × 3" in page.texts("h3")


def test_nvidia_smi_gives_a_nodes_gpus(page, server):
    page.open(server.url, "cluster", {"/nodes": "1", "plan/runner": "plain"})
    page.drop(NVIDIA_SMI, "/nodes/0/nvidia_smi")
    assert workers(page) == 5 + 2
    page.paste("/listing", NVIDIA_SMI)
    assert "read as nvidia-smi" in page.below("/listing") and "GPU 1" in page.texts("svg text")


def test_a_file_of_no_known_kind_gets_a_notice(page, server):
    page.open(server.url, "cluster")
    before = page.figures()
    page.drop("Dear diary")
    assert "dropped.txt is no" in page.text("#notice") and page.figures() == before


def test_a_gpu_may_share_its_nodes_memory(page, server):
    page.open(server.url, "cluster", {
        "plan/runner": "plain", "/nodes": "1", "/nodes/0/num_gpus": "1", "/nodes/0/memory": "64Gi",
        "/nodes/0/gpu_memory": "64Gi", "/client/memory": "4Gi", "/client/gpu_memory": "4Gi",
        "/reserve/memory": ""})
    assert workers(page) == 16
    page.tick("/nodes/0/unified_memory")
    assert workers(page) == 8


def test_nodes_that_are_out_are_named_however_far_down(page, server):
    states = ["IDLE"] * 30 + ["DOWN", "IDLE", "DOWN"]
    page.open(server.url, "cluster", CPU_CLIENT)
    page.drop("".join(f"NodeName=n{i} CPUTot=4 RealMemory=16000 State={state}\n"
                      for i, state in enumerate(states)))
    assert page.texts("td")[1:] == ["2", "n30, n32"] and "DOWN" in page.text("td")


def test_a_cohort_counts_only_in_rounds(page, server):
    inputs = {"forecast/training/clients_per_round": "5", "plan/model_bytes": "10MB",
              "forecast/training/updates": "50"}
    page.open(server.url, "cluster", inputs)
    assert page.request()["clients_per_round"] == 5
    for view in "cluster", "forecast", "choose":
        page.open(server.url, view, {**inputs, "forecast/training/mode": "async"})
        assert "clients_per_round" not in json.dumps(page.request())
