import json
from pathlib import Path

import numpy as np
from flwr.app import ArrayRecord
from flwr.serverapp import ServerApp
from flwr.serverapp.strategy import FedAvg

from . import RECORD_TO

app = ServerApp()


@app.main()
def main(grid, context):
    if RECORD_TO:
        import fedplan.flower
        grid = fedplan.flower.record_phases(grid, RECORD_TO, context=context)
    # Else round 1 takes only the clients that Flower has registered by then.
    clients = context.run_config["least-clients"]
    result = FedAvg(fraction_evaluate=0, min_train_nodes=clients).start(
        grid, ArrayRecord([np.zeros(1000)]), num_rounds=context.run_config["num-server-rounds"])
    # A simulation's server runs in Ray's driver. Ray's public listing would need its dashboard.
    from ray._private.state import actors
    Path("result.json").write_text(json.dumps({
        "model": [round(array[0], 6) for array in result.arrays.to_numpy_ndarrays()],
        "actors": [actor["State"] for actor in actors().values()]}))
    Path(__file__).with_name("written.txt").write_text("beside the code")
