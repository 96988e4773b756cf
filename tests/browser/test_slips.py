"""No work is lost by a slip."""
import json

import pytest
from selenium.webdriver import ActionChains

from harness.cases import FOLDER
from harness.server import wait_until
from samples import CNN_TRACE, GPU_NODES, GPU_PARTITIONS, NVIDIA_SMI, SHORT_RUN, SLURM_NODES

RECORDS = [json.loads(line) for line in CNN_TRACE.splitlines()]
SORTED_TRACE = "".join(json.dumps(record, sort_keys=True) + "\n" for record in RECORDS)
EMPTY_LIST = '{"apiVersion": "v1", "items": [], "kind": "List", "metadata": {}}'
K8S_NODES = (FOLDER / "clusters/k8s-nodes.json").read_text()
POD = {"kind": "Pod", "spec": {"containers": []},
       "metadata": {"annotations": {"hard": "NodeName="}}}


def test_a_files_kind_is_told_by_parsing_it(page, server):
    kinds = [
        ("trace", SORTED_TRACE), ("trace", json.dumps(RECORDS, indent=1, sort_keys=True)),
        ("trace", "\ufeff" + SORTED_TRACE[:-90]),
        ("trace", json.dumps({"run_config": {"items": [], "kind": "Pod"}, **RECORDS[0]})),
        ("kubernetes", f"[me@box ~]$ kubectl get nodes -o json\n{K8S_NODES}\n[me@box ~]$ "),
        ("kubernetes", '{"kind": "NodeList", "items": []}'),
        ("pod", json.dumps(POD)), ("pods", json.dumps({"items": [POD]})),
        ("pod", 'apiVersion: v1\nkind: Pod\nmetadata:\n  note: |\n    {"kind": "Node"}\n'),
        ("quotas", '{"items": [{"status": {"hard": {}}}]}'),
        ("kuberay", (FOLDER / "kuberay/two-groups.yaml").read_text()),
        ("nvidia_smi", "GPU 0: NVIDIA A100-SXM4-40GB (UUID: GPU-1)\n"),
        ("slurm", GPU_PARTITIONS + GPU_NODES), ("partitions", GPU_PARTITIONS),
        ("empty", EMPTY_LIST), ("empty", "[]"), ("broken", K8S_NODES[:-40]),
        ("unknown", '{"name": "package"}'), ("unknown", "[420, 650]"),
        *(("ray", path.read_text()) for path in FOLDER.glob("clusters/ray-*.json"))]
    page.open(server.url, "allocation")
    assert page.run("return import(new URL('dashboard/base/documents.js', location.href))"
                    ".then(({kindOf}) => arguments[0].map(kindOf))",
                    [text for _, text in kinds]) == [kind for kind, _ in kinds]


def test_a_trace_with_sorted_keys_is_a_trace_wherever_it_lands(page, server):
    page.open(server.url, "cluster", {**SHORT_RUN, "/listing": SLURM_NODES})
    page.drop(SORTED_TRACE, "/partitions")
    assert page.text("[aria-current]") == "Forecast" and page.request()["pilot"] == SORTED_TRACE
    page.press("Cluster")
    assert page.request()["slurm"] == {"nodes": SLURM_NODES}


def test_a_paste_outside_any_field_goes_where_a_drop_would(page, server):
    page.open(server.url, "choose", SHORT_RUN)
    page.find("h2").click()
    page.paste_at_focus(SLURM_NODES)
    wait_until(lambda: page.figures()["Price"].endswith("CPU-hours"))


def test_a_key_leaves_a_listing_that_is_too_long_to_show_and_a_paste_replaces_it(page, server):
    page.open(server.url, "cluster", {"plan/runner": "plain"})
    page.drop(SLURM_NODES + " " * 100_000)
    page.field("/listing").send_keys("x\n")
    page.settle()
    assert page.figures()["Workers in the pool"] == "20"
    page.paste("/listing", SLURM_NODES.splitlines()[0])
    assert page.figures()["Workers in the pool"] == "8"
    page.press("Undo")
    assert page.figures()["Workers in the pool"] == "20"


def test_a_listing_that_was_typed_over_comes_back_with_what_went_with_it(page, server):
    page.open(server.url, "cluster", {"/partitions": GPU_PARTITIONS})
    page.paste("/listing", GPU_NODES)
    for slip in "oops", "":
        page.enter("/listing", slip)
        page.press("Undo the last change")
        assert (page.value("/listing"), page.value("/partitions")) == (GPU_NODES, GPU_PARTITIONS)


def test_a_double_click_removes_one_node_and_that_can_be_undone(page, server):
    page.open(server.url, "cluster")
    page.press("Add a node")
    page.run("scrollTo(0, 0)")
    ActionChains(page.driver).double_click(page.find('[aria-label="Remove node 1"]')).perform()
    page.settle()
    assert page.texts("figcaption h3") == ["l4 × 2", "l4-2 × 2"]
    page.press("Undo")
    assert page.texts("figcaption h3") == ["a100", "l4 × 2", "l4-2 × 2"]


@pytest.mark.parametrize("pointer", [None, "/listing"])
def test_an_empty_list_leaves_the_nodes(page, server, pointer):
    page.open(server.url, "cluster", {"/listing": K8S_NODES, "plan/runner": "plain"})
    page.drop(EMPTY_LIST, pointer)
    assert "is an empty list" in page.text("#notice") and page.value("/listing") == K8S_NODES
    page.drop(EMPTY_LIST, "/pods")
    assert page.request()["kubernetes"]["pods"]["items"] == []


def test_nvidia_smi_adds_to_the_machine_that_was_typed(page, server):
    page.open(server.url, "cluster", {"/nodes": "1", "/nodes/0/num_cpus": "12"})
    page.drop(NVIDIA_SMI)
    node, = page.request()["nodes"]
    assert (node["num_cpus"], node["nvidia_smi"]) == (12, NVIDIA_SMI)

    page.open(server.url, "cluster", {"/nodes/1/name": "mine"})
    page.drop(NVIDIA_SMI)
    page.press("mine")
    assert ["nvidia_smi" in node for node in page.request()["nodes"]] == [False, True]
