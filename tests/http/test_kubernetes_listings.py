"""The trim line, and listings of a large cluster."""
import json
import re
import subprocess

import pytest

from harness import ROOT
from harness.cases import FOLDER, read_cases
from harness.kubernetes_samples import HOST, REQUIRED, ZONE, sample_cluster
from harness.server import Server


@pytest.fixture(scope="module")
def server():
    """Checking each reply against openapi.yaml would take most of the time."""
    with Server() as running:
        yield running


@pytest.fixture
def trim_line(start_server):
    detail = start_server("--max-body=1Ki").post("/v1/pool-size", " " * 1500).json["detail"]
    return detail[detail.index("jq "):]


def trim(line, listings):
    output = subprocess.check_output(line, shell=True, text=True,
                                     input="".join(map(json.dumps, listings)))
    return [json.loads(listing) for listing in output.splitlines()]


def test_the_manual_has_the_line_of_the_413(trim_line):
    in_manual = re.search(r"trim\(\) {\n(.*?)\n}", (ROOT / "docs/kubernetes.md").read_text(), re.S)
    assert in_manual[1].split() == trim_line.split()


def test_trimming_changes_no_answer(server, trim_line):
    worked = [case["body"] for name in ("kubernetes", "kubernetes-listings", "kubernetes-inputs")
              for case in read_cases(FOLDER / f"{name}.jsonl")
              if case["status"] == 200 and "trim line" not in case["name"]]
    bodies = worked + [{"kubernetes": sample_cluster(seed)} for seed in range(200)]
    places = [(body["kubernetes"], key) for body in bodies for key in ("nodes", "pods")
              if key in body["kubernetes"]]
    for cluster, key in places:
        if isinstance(cluster[key], list):
            cluster[key] = {"items": cluster[key]}

    def answers():
        return [server.post("/v1/flower-settings" if "clients" in body else "/v1/pool-size",
                            body).text for body in bodies]

    expected = answers()
    trimmed = trim(trim_line, [cluster[key] for cluster, key in places])
    for (cluster, key), listing in zip(places, trimmed, strict=True):
        cluster[key] = listing
    assert answers() == expected


def test_trimming_halves_a_real_listing(trim_line):
    for name in ("k8s-nodes.json", "k8s-pods.json"):
        whole = json.loads((FOLDER / "clusters" / name).read_text())
        assert len(json.dumps(*trim(trim_line, [whole]))) < len(json.dumps(whole)) * 0.6


def test_a_thousand_nodes_with_thirty_thousand_pods_are_counted(server):
    def term(app):
        return {"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": app}}}

    def pod(app, namespace="fl", **spec):
        return {"metadata": {"namespace": namespace, "labels": {"app": app}},
                "spec": {"containers": [{"resources": {"requests": {"cpu": "1"}}}], **spec}}

    nodes = [{"metadata": {"name": f"n{i}", "labels": {HOST: f"n{i}", ZONE: f"z{i % 4}"}},
              "status": {"allocatable": {"cpu": "32", "pods": "110"}}} for i in range(1000)]
    # The first 100 pods close 25 nodes of each zone, and the next closes one more.
    pods = [pod(f"app{i}", nodeName=f"n{i % 1000}", affinity={
        "podAntiAffinity": {REQUIRED: [term("fl" if i <= 100 else f"app{i}")]}})
        for i in range(30000)]
    spread = {**term("fl"), "topologyKey": ZONE, "maxSkew": 1}
    cluster = {"nodes": nodes, "pods": pods, "pod": pod("fl", topologySpreadConstraints=[spread])}
    plan = server.post("/v1/pool-size", {"kubernetes": cluster})
    assert (plan.json["pool_size"], plan.json["warnings"]) == (448 + 3 * 449, [])
