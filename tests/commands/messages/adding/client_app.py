import time
from pathlib import Path

import numpy as np
from flwr.app import ArrayRecord, Message, MetricRecord, RecordDict
from flwr.clientapp import ClientApp

app = ClientApp()
ROWS = {"num-examples": 100}


@app.train()
def train(message, context):
    if context.run_config["broken"]:
        raise ValueError("this client has no data")
    time.sleep(context.run_config["job-ms"] / 1000)
    matrix = np.ones((128, 128))
    for _ in range(context.run_config["products"]):
        matrix = np.tanh(matrix @ matrix)
    weights, = message.content["arrays"].to_numpy_ndarrays()
    arrays = ArrayRecord([weights + int(Path("step.txt").read_text())])
    return Message(RecordDict({"arrays": arrays, "metrics": MetricRecord(ROWS)}), reply_to=message)


@app.evaluate()
def evaluate(message, context):
    time.sleep(context.run_config["job-ms"] / 4000)
    return Message(RecordDict({"metrics": MetricRecord(ROWS)}), reply_to=message)
