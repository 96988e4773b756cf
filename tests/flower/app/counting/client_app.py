import os
import time

from flwr.app import ArrayRecord, Message, MetricRecord, RecordDict
from flwr.clientapp import ClientApp

from . import RECORD_TO

mods = []
if RECORD_TO:
    import fedplan.flower
    mods.append(fedplan.flower.record_job)
app = ClientApp(mods=mods)


@app.train()
def train(message, context):
    client = context.node_config["partition-id"]
    if client < context.run_config["broken-clients"]:
        raise ValueError("this client has no data")
    start = time.time()
    time.sleep(context.run_config["job-ms"] / 1000)
    with open("jobs.txt", "a") as jobs:
        print(start, time.time(), os.environ.get("NODE_NAME", "first"), file=jobs)
    weights, = message.content["arrays"].to_numpy_ndarrays()
    return Message(RecordDict({"arrays": ArrayRecord([weights + 1]),
                               "metrics": MetricRecord({"num-examples": 100 + client})}),
                   reply_to=message)
