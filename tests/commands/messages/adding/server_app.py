from pathlib import Path

import numpy as np
from flwr.app import ArrayRecord
from flwr.serverapp import ServerApp
from flwr.serverapp.strategy import FedAvg

app = ServerApp()


def save(server_round, arrays):
    Path("model.txt").write_text(f"{arrays.to_numpy_ndarrays()[0][0]:.0f}")


@app.main()
def main(grid, context):
    config = context.run_config

    class Strategy(FedAvg):
        def aggregate_train(self, server_round, replies):
            if config["needs-every-reply"] and len(replies) < len(list(grid.get_node_ids())):
                raise RuntimeError("a reply is missing")
            return super().aggregate_train(server_round, replies)

    Strategy(fraction_evaluate=config["fraction-evaluate"]).start(
        grid, ArrayRecord([np.zeros(1000)]), config["num-server-rounds"], evaluate_fn=save)
    print("The app has finished.")
