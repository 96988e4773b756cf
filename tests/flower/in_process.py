"""A Grid with no SuperLink and no Ray, for quick tests with Flower's own strategies and messages.

As in a simulation, node ids differ from one Grid to the next, are listed in no order, and replies
come in no order.
"""
import contextlib
import random
import uuid
from types import SimpleNamespace

from flwr.app import Context, Error, Message, RecordDict
from following_app.client_app import client_app

with contextlib.suppress(ImportError):  # Later releases make no Message outside a run.
    from flwr.supercore.task_identity import TaskIdentity
    TaskIdentity.run_id = TaskIdentity.node_id = TaskIdentity.task_id = 1

unseeded = random.SystemRandom()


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


def cohorts_of(plan, keeps=lambda event: not event["dropped"]):
    rounds = sorted({event["round"] for event in plan["events"]})
    return [cohort for number in rounds if (cohort := sorted(
        event["client"] for event in plan["events"] if event["round"] == number and keeps(event)))]


def updates_of(plan):
    return sorted((event for event in plan["events"] if not event["dropped"]),
                  key=lambda event: event["arrival"])
