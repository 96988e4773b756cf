"""Each round depends on FedAdam's moments, on its cohort and on its own number."""
import time

import numpy as np
from flwr.app import ArrayRecord, Message, MetricRecord, RecordDict
from flwr.clientapp import ClientApp
from flwr.serverapp import ServerApp
from flwr.serverapp.strategy import FedAdam

import fedplan.flower

FEATURES, ROWS = 50, 32
client = ClientApp()
server = ServerApp()


@client.train()
def train(message, context):
    [weights] = message.content["arrays"].to_numpy_ndarrays()
    draws = np.random.default_rng([context.node_config["partition-id"],
                                   message.content["config"]["server-round"]])
    rows = draws.normal(size=(ROWS, FEATURES))
    errors = rows @ weights - rows @ np.arange(FEATURES)
    time.sleep(context.run_config["job-s"])
    return Message(RecordDict({"arrays": ArrayRecord([weights - 0.1 * errors @ rows / ROWS]),
                               "metrics": MetricRecord({"num-examples": ROWS})}), reply_to=message)


@server.main()
def main(grid, context):
    strategy = FedAdam(fraction_train=0.34, fraction_evaluate=0, min_available_nodes=6)
    result = fedplan.flower.start_resumable(
        strategy, grid, ArrayRecord([np.zeros(FEATURES)]), num_rounds=context.run_config["rounds"],
        seed=1, context=context)
    [weights] = result.arrays.to_numpy_ndarrays()
    with open(context.run_config["model-file"], "wb") as file:
        file.write(weights.tobytes())
