"""Ray's own listings go into fedplan, and Ray must start just the predicted number of actors."""
import json
import re
import struct
import subprocess
import sys
import urllib.request

import ray
from ray.cluster_utils import Cluster

from harness import ROOT
from harness.server import Server, wait_until

GIB = 1 << 30
NODES = [{"num_cpus": 8, "num_gpus": 2, "memory": 16 * GIB, "resources": {"slots": 3}},
         {"num_cpus": 5, "num_gpus": 1, "memory": 6 * GIB}]
CLIENTS = [{"num_cpus": 1.5}, {"num_cpus": 1, "num_gpus": 0.3}, {"num_cpus": 1, "num_gpus": 0.6},
           {"num_cpus": 0.5, "num_gpus": 0.1667}, {"num_cpus": 1, "num_gpus": 2},
           {"num_cpus": 1, "memory": 5 * GIB}, {"num_cpus": 1, "resources": {"slots": 0.4}}]


@ray.remote
class Client:
    def ping(self):
        return True


def actors_started(client, predicted):
    """Creates two more than predicted, and gives them time to start."""
    actors = [Client.options(**client).remote() for _ in range(predicted + 2)]
    pings = [actor.ping.remote() for actor in actors]
    ray.wait(pings, num_returns=predicted, timeout=90)
    started, _ = ray.wait(pings, num_returns=len(pings), timeout=8)
    for actor in actors:
        ray.kill(actor)
    wait_until(lambda: ray.available_resources().get("CPU") == ray.cluster_resources()["CPU"])
    return len(started)


def run_recipe(server, address):
    """The recipe for Ray in the docs, as it stands there."""
    recipes = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.S)
    recipe = next(each for each in recipes if "ray list nodes" in each)
    return subprocess.check_output(
        ["bash", "-eo", "pipefail", "-c", f"export RAY_ADDRESS={address}\n"
         + recipe.replace("localhost:8080", f"127.0.0.1:{server.port}")], text=True).strip()


def compare(server, address):
    listings = [ray.nodes(), json.load(urllib.request.urlopen(f"{address}/api/v0/nodes")),
                json.loads(subprocess.check_output(
                    ["ray", "list", "nodes", "--format", "json", "--address", address]))]
    for client in CLIENTS:
        predicted, = {server.post("/v1/pool-size", {"ray": listing, "client": client})
                      .json["pool_size"] for listing in listings}
        yield json.dumps(client), predicted, actors_started(client, predicted)

    line = run_recipe(server, address)
    num_cpus, num_gpus = map(float, re.findall(r"client-resources-num-\w+=([\d.]+)", line))
    as_flower_reads, = struct.unpack("f", struct.pack("f", num_gpus))
    created = sum(min(int(node["num_cpus"] / num_cpus), int(node["num_gpus"] / as_flower_reads))
                  for node in NODES)
    started = actors_started({"num_cpus": num_cpus, "num_gpus": as_flower_reads}, created)
    yield line, created, min(started, created)


def main():
    small_store = {"object_store_memory": 100 << 20}
    cluster = Cluster(initialize_head=True, head_node_args={
        "num_cpus": 0, "include_dashboard": True, "dashboard_port": 8265, **small_store})
    for node in NODES:
        cluster.add_node(**node, **small_store)
    doomed = cluster.add_node(num_cpus=32, num_gpus=4, **small_store)
    ray.init(address=cluster.address, log_to_driver=False)
    cluster.remove_node(doomed)
    wait_until(lambda: sum(node["Alive"] for node in ray.nodes()) == len(NODES) + 1)
    print(f"| Client, on Ray {ray.__version__} | Predicted | Started |\n|---|---|---|")
    with Server() as server:
        rows = list(compare(server, "http://127.0.0.1:8265"))
    for client, predicted, started in rows:
        print(f"| `{client}` | {predicted} | {started} |")
    ray.shutdown()
    cluster.shutdown()
    sys.exit(any(predicted != started for _, predicted, started in rows))


if __name__ == "__main__":
    main()
