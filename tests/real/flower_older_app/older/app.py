import numpy as np
from flwr.client import NumPyClient
from flwr.clientapp import ClientApp
from flwr.common import ndarrays_to_parameters
from flwr.server import ServerAppComponents, ServerConfig
from flwr.server.strategy import FedAvg
from flwr.serverapp import ServerApp

import fedplan.flower

assert fedplan.flower.lift_concurrency_cap()


class Client(NumPyClient):
    def fit(self, parameters, config):
        return parameters, 7, {}


def server_fn(context):
    strategy = FedAvg(fraction_evaluate=0, min_fit_clients=10, min_available_clients=10,
                      initial_parameters=ndarrays_to_parameters([np.zeros(10)]))
    return ServerAppComponents(strategy=strategy, config=ServerConfig(num_rounds=2))


client = ClientApp(client_fn=lambda context: Client().to_client(), mods=[fedplan.flower.record_job])
server = ServerApp()


@server.main()
def main(grid, context):
    mistake = context.run_config["mistake"]
    recording = fedplan.flower.record_phases(grid, "~/older.jsonl", sample=lambda phase, most: 3)
    ServerApp(server_fn=server_fn)(grid if mistake else recording, context)
    if mistake:
        raise KeyError("the server's own mistake")
