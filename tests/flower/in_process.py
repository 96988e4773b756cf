"""A Grid with no SuperLink and no Ray, for quick tests with Flower's own strategies and messages.

As in a simulation, node ids differ from one Grid to the next, are listed in no order, and replies
come in no order.
"""
import contextlib
import random
import uuid
from types import SimpleNamespace

import numpy as np
from flwr.app import ArrayRecord, Context, Error, Message, MetricRecord, RecordDict
from flwr.clientapp import ClientApp

with contextlib.suppress(ImportError):  # Later releases make no Message outside a run.
    from flwr.supercore.task_identity import TaskIdentity
    TaskIdentity.run_id = TaskIdentity.node_id = TaskIdentity.task_id = 1

unseeded = random.SystemRandom()


def first_model():
    return ArrayRecord([np.zeros(3), np.ones((2, 2), np.float32)])


def values_of(arrays):
    return np.concatenate([array.ravel() for array in arrays.to_numpy_ndarrays()]).tolist()


def client_app():
    """Each client pulls the model toward a point of its own."""
    app = ClientApp()

    @app.train()
    def train(message, context):
        client = context.node_config["partition-id"]
        rate = message.content["config"].get("rate", 0.3)
        arrays = [array + rate * (client / 7 - array)
                  for array in message.content["arrays"].to_numpy_ndarrays()]
        metrics = MetricRecord({"num-examples": 10 + client, "loss": float(arrays[0][0])})
        return Message(RecordDict({"arrays": ArrayRecord(arrays), "metrics": metrics}),
                       reply_to=message)

    @app.evaluate()
    def evaluate(message, context):
        error = values_of(message.content["arrays"])[0] - context.node_config["partition-id"] / 7
        return Message(RecordDict({"metrics": MetricRecord({"num-examples": 1, "error": error})}),
                       reply_to=message)

    return app


class CutOff(BaseException):
    pass


class Grid:
    """`sent` has the clients of each call by message type. Training call `cut_at` never returns."""

    def __init__(self, clients=10, app=None, *, simulated=True, cut_at=None, run_config=None):
        self.app, self.cut_at = app or client_app(), cut_at
        self.client_of = {unseeded.getrandbits(64): client for client in range(clients)}
        self.run = SimpleNamespace(override_config=run_config or {})
        if simulated:
            self.state = SimpleNamespace(nodes=dict.fromkeys(self.client_of))
        self.sent = {"train": [], "evaluate": []}
        self.waiting = {}

    def get_node_ids(self):
        return set(self.client_of)

    def push_messages(self, messages):
        ids = []
        for message in messages:
            ids.append(str(uuid.uuid4()))
            message.metadata.__dict__["_message_id"] = ids[-1]
            self.waiting[ids[-1]] = message
        return ids

    def pull_messages(self, message_ids):
        """Any one job ends."""
        return [self.answer(unseeded.choice(list(message_ids)))]

    def send_and_receive(self, messages, *, timeout=None):
        messages = list(messages)
        if messages:
            self.sent.setdefault(messages[0].metadata.message_type, []).append(
                sorted(self.client_of[message.metadata.dst_node_id] for message in messages))
        if len(self.sent["train"]) == self.cut_at:
            raise CutOff
        for _ in range(unseeded.randrange(3)):
            random.random()  # as Ray and Flower's heartbeat do
        ids = self.push_messages(messages)
        unseeded.shuffle(ids)
        return map(self.answer, ids)

    def answer(self, message_id):
        message = self.waiting.pop(message_id)
        node = message.metadata.dst_node_id
        try:
            return self.app(message, Context(1, node, {"partition-id": self.client_of[node]},
                                             RecordDict(), {}))
        except Exception as error:
            return Message(Error(2, repr(error)), reply_to=message)
