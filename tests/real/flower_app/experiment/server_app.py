import json
from pathlib import Path

import numpy as np
from flwr.app import ArrayRecord
from flwr.serverapp import ServerApp
from flwr.serverapp.strategy import FedAvg

import fedplan.flower

app = ServerApp()


def first_weights(config):
    if config["model"] == "sleep":
        return [np.ones(config["model-bytes"] // 4, np.float32)]
    from . import digits
    return digits.layers(digits.network())


def actor_states():
    """A simulation's server runs in Ray's driver. Ray's public listing would need its dashboard."""
    from ray._private.state import actors
    return [actor["State"] for actor in actors().values()]


@app.main()
def main(grid, context):
    config = context.run_config
    grid = fedplan.flower.record_phases(grid, *config["record-to"].split())
    strategy = FedAvg(fraction_train=config["fraction-train"],
                      fraction_evaluate=config["fraction-evaluate"])
    strategy.start(grid, ArrayRecord(first_weights(config)), num_rounds=config["rounds"],
                   timeout=120)
    if config["actors-file"]:
        Path(config["actors-file"]).write_text(json.dumps(actor_states()))
