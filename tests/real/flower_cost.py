"""What recording adds to a job and to a phase, on Flower's own messages.

Whole runs differ by more than recording costs, so this times the recorder around jobs that do
nothing. The process holds 2 GiB, to show any cost that grows with a client's memory.
"""
import statistics
import sys
import tempfile
import time

import flwr
import numpy as np
from flwr.app import ArrayRecord, Context, Message, MetricRecord, RecordDict
from flwr.supercore.task_identity import TaskIdentity

import fedplan.flower
from harness.server import Server

COHORT = 10
PHASES = 300
JOB_MS = 1000
MODEL = ArrayRecord([np.ones(100_000, np.float32)] * 60)


class DirectGrid:
    def __init__(self, mod):
        self.mod = mod

    def get_node_ids(self):
        return range(COHORT)

    def send_and_receive(self, messages, *, timeout=None):
        return [self.mod(message, Context(1, client, {"partition-id": client}, RecordDict(), {}),
                         idle_job) for client, message in enumerate(messages)]


def idle_job(message, _):
    return Message(RecordDict({"arrays": MODEL, "metrics": MetricRecord({"num-examples": 1})}),
                   reply_to=message)


def ms_per_job(grid):
    """Includes the writing, though a real round does not wait for it."""
    times_ms = []
    for _ in range(PHASES):
        messages = [Message(RecordDict({"arrays": MODEL}), node, "train") for node in range(COHORT)]
        start = time.perf_counter()
        grid.send_and_receive(messages)
        assert fedplan.flower.flush()
        times_ms.append((time.perf_counter() - start) * 1000 / COHORT)
    return statistics.mean(times_ms)


def main():
    TaskIdentity.task_id = TaskIdentity.run_id = TaskIdentity.node_id = 1  # As in a real run.
    ballast = np.ones(2 << 30, np.uint8)
    plain_ms = ms_per_job(DirectGrid(lambda message, context, job: job(message, context)))
    print(f"| Recording, on Flower {flwr.__version__} | For each job | Of a one-second job |\n"
          "|---|---|---|")
    shares = []
    with Server() as server, tempfile.NamedTemporaryFile() as file:
        for name, place in {"To a file": file.name, "To /stats": server.url}.items():
            grid = fedplan.flower.record_phases(DirectGrid(fedplan.flower.record_job), place)
            added_ms = ms_per_job(grid) - plain_ms
            shares.append(added_ms / JOB_MS)
            print(f"| {name} | {added_ms:.2f} ms | {shares[-1]:.3%} |", flush=True)
    del ballast
    sys.exit(max(shares) >= 0.01)


if __name__ == "__main__":
    main()
