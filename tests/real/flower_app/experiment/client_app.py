import functools
import json
import os
import time
from pathlib import Path

from flwr.app import ArrayRecord, Message, MetricRecord, RecordDict
from flwr.clientapp import ClientApp

import fedplan.flower

if os.environ.get("LIFT_CAP"):
    fedplan.flower.lift_concurrency_cap()

app = ClientApp(mods=[fedplan.flower.record_job])
EVALUATION_SHARE = 0.3


@functools.cache
def indices(split_file):
    return json.loads(Path(split_file).read_text())["indices"]


def own_rows(context):
    return indices(context.run_config["split"])[context.node_config["partition-id"]]


def sleep(config, rows, share=1):
    time.sleep(share * (config["job-ms"] + config["row-ms"] * len(rows)) / 1000)


@app.train()
def train(message, context):
    rows, weights = own_rows(context), message.content["arrays"].to_numpy_ndarrays()
    if context.run_config["model"] == "sleep":
        sleep(context.run_config, rows)
    else:
        from . import digits
        weights = digits.train(weights, rows)
    metrics = MetricRecord({"num-examples": len(rows)})
    return Message(RecordDict({"arrays": ArrayRecord(weights), "metrics": metrics}),
                   reply_to=message)


@app.evaluate()
def evaluate(message, context):
    rows = own_rows(context)
    metrics = MetricRecord({"num-examples": len(rows)})
    if context.run_config["model"] == "sleep":
        sleep(context.run_config, rows, EVALUATION_SHARE)
    else:
        from . import digits
        metrics["accuracy"] = digits.accuracy(message.content["arrays"].to_numpy_ndarrays(), rows)
    return Message(RecordDict({"metrics": metrics}), reply_to=message)
