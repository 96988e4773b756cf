"""
Runs the seeded clusters of tests/harness/kubernetes_samples.py on a real kube-scheduler, and
compares the pods that it places with fedplan's count. tests/real/kubernetes starts both.
"""
import collections
import http.client
import json
import ssl
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from harness.kubernetes_samples import sample_cluster  # noqa: E402

# The control plane is our own, on loopback, with a certificate that it has just made up.
API = http.client.HTTPSConnection("127.0.0.1", 6443, context=ssl._create_unverified_context())
SETTLE_S = 0.15  # for the scheduler's caches to follow the API server
MOST_CLIENTS = 60


def api(method, path, body=None):
    kind = "merge-patch+json" if method == "PATCH" else "json"
    API.request(method, path if path.startswith("/apis") else f"/api/v1{path}",
                body and json.dumps(body),
                {"Authorization": "Bearer trial", "Content-Type": f"application/{kind}"})
    reply = API.getresponse()
    answer = json.load(reply)
    if reply.status == 403 and "quota" in answer["message"]:
        return None
    assert reply.status < 300, answer
    return answer


def folder_of(item, plural):
    return f"/namespaces/{item['metadata']['namespace']}/{plural}"


def create_with_status(item, plural):
    """No kubelet or controller runs here to set a status."""
    metadata = {**item["metadata"], "deletionTimestamp": None}
    api("POST", folder_of(item, plural), {**item, "metadata": metadata})
    path = f"{folder_of(item, plural)}/{metadata['name']}"
    api("PATCH", f"{path}/status", {"status": item["status"]})
    if "deletionTimestamp" in item["metadata"]:
        api("DELETE", path)


def set_up(cluster):
    for node in cluster["nodes"]["items"]:
        api("POST", "/nodes", node)
    for pod in cluster["pods"]["items"]:
        create_with_status(pod, "pods")
    for quota in cluster["quotas"]["items"]:
        create_with_status(quota, "resourcequotas")
    time.sleep(SETTLE_S)


def tear_down(cluster):
    for namespace in cluster["namespaces"]["items"]:
        for plural in ("pods", "resourcequotas"):
            api("DELETE", f"/namespaces/{namespace['metadata']['name']}/{plural}",
                {"gracePeriodSeconds": 0})
    api("DELETE", "/nodes")


def is_placed(pod, name):
    if not api("POST", folder_of(pod, "pods"),
               {**pod, "metadata": {**pod["metadata"], "name": name}}):
        return False
    while True:
        found = api("GET", f"{folder_of(pod, 'pods')}/{name}")
        if found["status"].get("conditions"):
            return "nodeName" in found["spec"]
        time.sleep(0.003)


def ask_fedplan(pod):
    listings = {"nodes": "nodes", "pods": "pods", "quotas": "resourcequotas",
                "namespaces": "namespaces"}
    cluster = {"pod": pod, **{key: api("GET", f"/{plural}") for key, plural in listings.items()}}
    connection = http.client.HTTPConnection("127.0.0.1", 8080)
    connection.request("POST", "/v1/pool-size", json.dumps({"kubernetes": cluster}))
    plan = json.load(connection.getresponse())
    assert plan.get("code", "pool_empty") == "pool_empty", plan
    return plan.get("pool_size", 0), bool(plan.get("warnings"))


def judge(seed):
    cluster = sample_cluster(seed)
    set_up(cluster)
    counted, warned = ask_fedplan(cluster["pod"])
    placed = 0
    while placed < MOST_CLIENTS and is_placed(cluster["pod"], f"client{placed}"):
        placed += 1
    tear_down(cluster)
    if warned and counted >= placed:
        return "warned, and exact" if counted == placed else "warned, and above"
    if counted == placed:
        return "exact and quiet" if placed else "exact, with room for none"
    print(f"seed {seed}: fedplan counts {counted}, and the scheduler placed {placed}", flush=True)
    return "wrong"


def main(cluster_count):
    for namespace in sample_cluster(0)["namespaces"]["items"]:
        api("POST", "/namespaces", namespace)
        api("POST", f"/namespaces/{namespace['metadata']['name']}/serviceaccounts",
            {"metadata": {"name": "default"}})
    for name in ("low", "high"):
        api("POST", "/apis/scheduling.k8s.io/v1/priorityclasses",
            {"metadata": {"name": name}, "value": 0})
    verdicts = collections.Counter(map(judge, range(cluster_count)))
    for verdict, count in verdicts.most_common():
        print(f"{count:5} {verdict}")
    return verdicts["wrong"] > 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
