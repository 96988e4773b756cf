"""fedplan's partitioner beside the Dirichlet partitioner of flwr-datasets."""
import warnings

import numpy as np
from datasets import Dataset
from flwr_datasets.partitioner import DirichletPartitioner

from fedplan.flower import Partitioner

from .timing import Row, at_most, race, share_of_time

ROWS, CLASSES, CLIENTS = 1_000_000, 10, 1000
SEEDS, LEAST_ROWS = 20, 32


def ours(clients, alpha, least_rows, seed=0):
    return Partitioner(clients, "label", scheme="dirichlet", alpha=alpha, min_rows=least_rows,
                       seed=seed)


def flowers(clients, alpha, least_rows, seed=0):
    return DirichletPartitioner(clients, "label", alpha, min_partition_size=least_rows, seed=seed)


def load_all(partitioner, dataset):
    partitioner.dataset = dataset
    return [partitioner.load_partition(client) for client in range(partitioner.num_partitions)]


def labelled(rows):
    return Dataset.from_dict({"label": np.random.default_rng(0).integers(CLASSES, size=rows),
                              "row": np.arange(rows)})


def all_partitions():
    """With a minimum of 0, Flower's partitioner draws only once."""
    dataset = labelled(ROWS)
    ratio, times_ms, *results = race(lambda: load_all(ours(CLIENTS, 0.1, 0), dataset),
                                     lambda: load_all(flowers(CLIENTS, 0.1, 0), dataset), turns=3)
    for partitions in results:
        rows = np.concatenate([own.with_format("numpy")[:]["row"] for own in partitions if own])
        assert len(partitions) == CLIENTS and np.array_equal(np.sort(rows), np.arange(ROWS))
    yield Row("`Partitioner`: all partitions of a million labels among 1,000 clients, under "
              "Dirichlet 0.1", "flwr-datasets", share_of_time(ratio, times_ms),
              *at_most(ratio, 0.5))


class QuickColumns(Dataset):
    """For what is counted and not timed. Flower's partitioner reads a column one row at a time."""

    def __getitem__(self, name):
        return self.data.column(name).to_numpy()

    def select(self, indices):
        return indices


def meets_minimum(partitioner, dataset):
    try:
        with warnings.catch_warnings(action="ignore"):
            return min(map(len, load_all(partitioner, dataset))) >= LEAST_ROWS
    except ValueError as error:
        assert "max number of attempts" in str(error)
        return False


def count_minimums(rows, clients):
    dataset = QuickColumns(labelled(rows).data)
    met, met_by_peer = (sum(meets_minimum(make(clients, 0.05, LEAST_ROWS, seed), dataset)
                            for seed in range(SEEDS)) for make in (ours, flowers))
    return Row(f"A minimum of {LEAST_ROWS} rows at alpha 0.05: {rows:,} rows, {clients:,} clients",
               "flwr-datasets", f"Met for {met} of {SEEDS} seeds, against {met_by_peer}",
               f"All {SEEDS}", met == SEEDS)


def minimums():
    for rows, clients in ((ROWS, CLIENTS), (50_000, 100), (50_000, 20)):
        yield count_minimums(rows, clients)
