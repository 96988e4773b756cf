"""p2pfl's pool of actors, by its default, by a number that does not fit, and by the recipe."""
import re
import subprocess
import time

import numpy as np
import ray
from datasets import Dataset
from p2pfl.communication.protocols.protobuff.memory import MemoryCommunicationProtocol
from p2pfl.learning.dataset.p2pfl_dataset import P2PFLDataset
from p2pfl.learning.frameworks.learner import Learner
from p2pfl.learning.frameworks.p2pfl_model import P2PFLModel
from p2pfl.learning.frameworks.simulation.actor_pool import SuperActorPool
from p2pfl.node import Node
from p2pfl.settings import Settings
from p2pfl.utils.utils import (full_connection, set_standalone_settings, wait_convergence,
                               wait_to_finish)

from harness import ROOT
from harness.server import wait_until


class Counter(P2PFLModel):
    def get_parameters(self):
        return self.model

    def set_parameters(self, params):
        self.model = self.decode_parameters(params)[0] if isinstance(params, bytes) else params

    def get_framework(self):
        return "numpy"


class AddingOne(Learner):
    def fit(self):
        model = self.get_model()
        model.set_parameters([layer + 1 for layer in model.get_parameters()])
        model.set_contribution([self.addr], 1)
        return model

    def evaluate(self):
        return {}

    def interrupt_fit(self):
        pass

    def get_framework(self):
        return "numpy"


def count_started(pool, expected):
    """Gives any more than those expected the time to start too."""
    pings = [actor.__ray_ready__.remote() for actor in pool._idle_actors]
    ray.wait(pings, num_returns=expected, timeout=300)
    return len(ray.wait(pings, num_returns=len(pings), timeout=15)[0])


def try_pool(expected):
    pool = SuperActorPool()
    outcome = pool.num_actors, pool.gpu_per_actor, count_started(pool, expected)
    for actor in pool._idle_actors:
        ray.kill(actor)
    SuperActorPool._instance = None
    wait_until(lambda: ray.available_resources().get("GPU") == 2)
    return outcome


def run_recipe(server):
    section = (ROOT / "docs/recipes.md").read_text().partition("## A machine to p2pfl")[2]
    command = re.search(r"```sh\n(.*?)```", section, re.S)[1]
    exec(subprocess.check_output(
        ["bash", "-eo", "pipefail", "-c",
         command.replace("localhost:8080", f"127.0.0.1:{server.port}")]), {"Settings": Settings})


def train(nodes, rounds):
    for node in nodes:
        node.start()
    for at, node in enumerate(nodes):
        full_connection(node, nodes[at + 1:])
    wait_convergence(nodes, len(nodes) - 1, wait=120)
    nodes[0].set_start_learning(rounds=rounds, epochs=1, trainset_size=len(nodes))
    time.sleep(5)
    wait_to_finish(nodes, timeout=600)
    counts = {round(float(node.get_model().get_parameters()[0][0]), 6) for node in nodes}
    for node in nodes:
        node.stop()
    return counts


def check(server):
    yield "By default: actors, the GPU of each, and those that start", (4, 0.5, 4), try_pool(4)
    Settings.training.RAY_ACTOR_POOL_SIZE = 5
    yield "5 actors on 2 GPUs", (5, 0.4, 4), try_pool(4)
    set_standalone_settings()
    # On a busy machine the nodes would take each other for dead.
    Settings.heartbeat.PERIOD, Settings.heartbeat.TIMEOUT = 5, 300
    Settings.training.VOTE_TIMEOUT = Settings.training.AGGREGATION_TIMEOUT = 300
    run_recipe(server)
    data = P2PFLDataset(Dataset.from_dict({"row": [0, 1]}))
    nodes = [Node(Counter([np.zeros(1)]), data, learner=AddingOne(),
                  protocol=MemoryCommunicationProtocol()) for _ in range(8)]
    pool = SuperActorPool()
    yield "The recipe: actors, and those that start", (6, 6), (pool.num_actors,
                                                               count_started(pool, 6))
    yield "8 nodes then add one in each of 2 rounds", {2.0}, train(nodes, rounds=2)
