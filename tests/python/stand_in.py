"""As much of Flower's interface as the package touches. tests/real checks it on Flower itself."""
import functools
import json
from types import SimpleNamespace

import fedplan.flower

MODEL_BYTES = 5000
FIRST_NODE = 2**63  # Flower's node ids are random 64-bit numbers.


class ConfigRecord(dict):
    def __init__(self, values):
        assert all(isinstance(value, (int, float, str, list)) for value in values.values())
        super().__init__(values)


class MetricRecord(dict):
    pass


class ArrayRecord(dict):
    def count_bytes(self):
        return sum(map(len, self.values()))


class RecordDict(dict):
    def of_type(self, kind):
        return {name: record for name, record in self.items() if isinstance(record, kind)}

    array_records = property(lambda self: self.of_type(ArrayRecord))
    metric_records = property(lambda self: self.of_type(MetricRecord))


class Message:
    """One with no content is an error's reply."""

    def __init__(self, content, node, message_type, group_id=""):
        self._content = content
        self.metadata = SimpleNamespace(src_node_id=node, dst_node_id=node,
                                        message_type=message_type, group_id=group_id)

    def has_content(self):
        return self._content is not None

    @property
    def content(self):
        if self._content is None:
            raise ValueError("an error has no content")
        return self._content


def instruction(client, message_type="train", group_id=""):
    model = RecordDict(arrays=ArrayRecord(weights=bytes(MODEL_BYTES)))
    return Message(model, FIRST_NODE + client, message_type, group_id)


def reply_to(message, content):
    return Message(content, message.metadata.dst_node_id, message.metadata.message_type)


def rows_of(client):
    return 100 + 10 * client


class Grid:
    """Runs each message through the mods and `work(client)`, one after another."""

    run = "the run"

    def __init__(self, clients=4, work=lambda client: None, mods=(fedplan.flower.record_job,),
                 rows_key="num-examples", node_config=lambda client: {"partition-id": client}):
        self.clients, self.work, self.mods = clients, work, mods
        self.rows_key, self.node_config = rows_key, node_config
        self.timeouts = []

    def get_node_ids(self):
        return (FIRST_NODE + client for client in range(self.clients))

    def send_and_receive(self, messages, *, timeout=None):
        self.timeouts.append(timeout)
        return map(self.answer, messages)

    def pull_messages(self, message_ids):
        return [self.answer(instruction(client)) for client in message_ids]

    def answer(self, message):
        client = message.metadata.dst_node_id - FIRST_NODE

        def handle(message, context):
            self.work(client)
            metrics = MetricRecord({self.rows_key: rows_of(client)})
            return reply_to(message, RecordDict(message.content, metrics=metrics))

        for mod in reversed(self.mods):
            handle = functools.partial(mod, call_next=handle)
        try:
            return handle(message, SimpleNamespace(node_config=self.node_config(client)))
        except Exception:
            return reply_to(message, None)


def run_phase(grid, clients, message_type="train"):
    return grid.send_and_receive(instruction(client, message_type) for client in clients)


def train(grid, rounds=1, clients=(0, 1)):
    """Returns all that the strategy would see."""
    return [reply.has_content() and reply.content
            for _ in range(rounds) for reply in run_phase(grid, clients)]


def read_trace(path):
    assert fedplan.flower.flush(60)
    return [json.loads(line) for line in path.read_text().splitlines()]
