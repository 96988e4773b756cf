from pathlib import Path

import numpy as np
from flwr.common import ndarrays_to_parameters
from flwr.server import ServerAppComponents, ServerConfig
from flwr.server.strategy import FedAvg
from flwr.serverapp import ServerApp


def server_fn(context):
    config = context.run_config

    def save(server_round, parameters, settings):
        Path("model.txt").write_text(f"{parameters[0][0]:.0f}")
        if server_round == config["num-server-rounds"]:
            print("The app has finished.")

    class Strategy(FedAvg):
        def aggregate_fit(self, server_round, results, failures):
            if config["needs-every-reply"] and failures:
                raise RuntimeError("a reply is missing")
            return super().aggregate_fit(server_round, results, failures)

    strategy = Strategy(fraction_evaluate=config["fraction-evaluate"], evaluate_fn=save,
                        initial_parameters=ndarrays_to_parameters([np.zeros(1000)]))
    return ServerAppComponents(strategy=strategy,
                               config=ServerConfig(num_rounds=config["num-server-rounds"]))


app = ServerApp(server_fn=server_fn)
