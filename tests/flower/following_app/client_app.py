"""Each client pulls the model toward a point of its own, and has 10 rows more than its number."""
import time

from flwr.app import ArrayRecord, Message, MetricRecord, RecordDict
from flwr.clientapp import ClientApp


def train(message, context):
    client, config = context.node_config["partition-id"], message.content["config"]
    time.sleep(config.get("job-ms", 0) / 1000)
    arrays = [array + config.get("rate", 0.3) * (client / 7 - array)
              for array in message.content["arrays"].to_numpy_ndarrays()]
    metrics = MetricRecord({"num-examples": 10 + client, "loss": float(arrays[0][0])})
    return Message(RecordDict({"arrays": ArrayRecord(arrays), "metrics": metrics}),
                   reply_to=message)


def evaluate(message, context):
    first = message.content["arrays"].to_numpy_ndarrays()[0][0]
    error = float(first - context.node_config["partition-id"] / 7)
    return Message(RecordDict({"metrics": MetricRecord({"num-examples": 1, "error": error})}),
                   reply_to=message)


def client_app():
    made = ClientApp()
    made.train()(train)
    made.evaluate()(evaluate)
    return made


app = client_app()
