"""Follows a synchronous plan, resumes a run with no plan, and replays an asynchronous plan."""
import contextlib
import json
import time
from pathlib import Path

import numpy as np
from flwr.app import ArrayRecord, MetricRecord
from flwr.serverapp import ServerApp
from flwr.serverapp.strategy import FedAdam

import fedplan.flower

app = ServerApp()


def first_model():
    return ArrayRecord([np.zeros(3), np.ones((2, 2), np.float32)])


def values_of(arrays):
    return np.concatenate([array.ravel() for array in arrays.to_numpy_ndarrays()]).tolist()


def list_clients(contents, rows_key):
    return MetricRecord({"clients": [content["metrics"][rows_key] - 10 for content in contents]})


def fedadam():
    return FedAdam(fraction_train=0.4, fraction_evaluate=0.0, train_metrics_aggr_fn=list_clients)


def outcome_of(result):
    return {"model": values_of(result.arrays),
            "clients": [metrics["clients"] for metrics in result.train_metrics_clientapp.values()]}


def follow(grid, plan):
    grid = fedplan.flower.follow_cohorts(grid, plan)
    return outcome_of(fedadam().start(grid, first_model(), grid.rounds))


def resume(grid, folder):
    """Each call gets through two more of the four rounds."""
    def stop_in_third_round(number, arrays):
        if number == 3 and not resumed:
            raise InterruptedError

    resumed = folder.exists()
    with contextlib.suppress(InterruptedError):
        return outcome_of(fedplan.flower.start_resumable(
            fedadam(), grid, first_model(), 4, evaluate_fn=stop_in_third_round, folder=folder,
            seed=1))


def replay(grid, plan, job_ms):
    """The model is its own version's number, and the clients send it back unchanged."""
    version, updates, began = 0, [], time.monotonic()
    for update in fedplan.flower.replay_updates(
            grid, plan, lambda: ArrayRecord([np.full(1, float(version))]),
            {"rate": 0.0, "job-ms": job_ms}):
        updates.append([update.metrics["num-examples"] - 10, version - values_of(update.arrays)[0]])
        version += update.ends_version
    return {"clients_and_staleness": updates, "seconds": time.monotonic() - began}


@app.main()
def main(grid, context):
    folder = Path(context.run_config["folder"])
    (folder / "outcome.json").write_text(json.dumps({
        "followed": follow(grid, folder / "sync.json"),
        "resumed": resume(grid, folder / "checkpoints"),
        "replayed": replay(grid, folder / "async.json", context.run_config["job-ms"])}))
