"""Partitioner, with the real flwr-datasets."""
import pickle
import subprocess
import sys

import numpy as np
import pytest
from datasets import Dataset
from flwr_datasets import FederatedDataset
from flwr_datasets.visualization import plot_label_distributions

import fedplan
from fedplan.flower import Partitioner
from harness import ROOT

pytestmark = pytest.mark.usefixtures("engine")

ROWS = 120
LABELS = [row * row % 7 for row in range(ROWS)]
COLUMNS = {"row": list(range(ROWS)), "label": LABELS, "name": [f"kind {n}" for n in LABELS],
           "price": [row * 37 % ROWS / 8 for row in range(ROWS)],
           "odd": [n % 2 == 1 for n in LABELS]}
SCHEMES = [{"scheme": name} for name in ("iid", "contiguous", "round-robin", "stratified", "shards")
           ] + [{"scheme": "dirichlet", "alpha": 0.05, "min_rows": 20},
                {"scheme": "classes-per-client", "classes": 2},
                {"scheme": "sizes", "sizes": [1, 0, 30, 7, 2]}]


def assigned(partitioner, dataset=None):
    partitioner.dataset = Dataset.from_dict(COLUMNS) if dataset is None else dataset
    return partitioner


def partitions_of(partitioner, column="row"):
    return [list(partitioner.load_partition(client)[column])
            for client in range(partitioner.num_partitions)]


@pytest.mark.parametrize("column, fields", [
    *(("label", fields) for fields in SCHEMES), ("name", SCHEMES[5]), ("odd", SCHEMES[3]),
    ("price", {"scheme": "shards", "bins": 4})])
def test_the_partitions_are_those_of_partition_split(column, fields):
    dataset = Dataset.from_dict(COLUMNS).shuffle(seed=1)
    split = fedplan.Client.local().partition_split(clients=5, labels=list(dataset[column]), seed=3,
                                                   indices=True, **fields)
    partitioner = assigned(Partitioner(5, partition_by=column, seed=3, **fields), dataset)
    rows = list(dataset["row"])
    assert partitions_of(partitioner) == [[rows[at] for at in own] for own in split["indices"]]
    assert partitioner.rows == split["rows"]
    assert partitioner.indices(2).tolist() == split["indices"][2]


@pytest.mark.parametrize("scheme, sizes", [
    ("keep", [10, 20, 90]), ("shuffle", [10, 20, 90]), ("subsample-to-min", [10] * 3),
    ("replicate-to-max", [90] * 3), ("balance-to-avg", [40] * 3)])
def test_balancing_keeps_each_client_to_its_own_rows(scheme, sizes):
    fields = {"scheme": "sizes", "sizes": [10, 20, 90]}
    before = partitions_of(assigned(Partitioner(3, **fields)))
    after = partitions_of(assigned(Partitioner(3, balance=scheme, **fields)))
    for own, balanced, size in zip(before, after, sizes):
        assert len(balanced) == size and set(balanced) <= set(own)
        assert len(set(balanced)) == min(size, len(own))


def test_it_works_in_a_federated_dataset_and_its_plot(tmp_path):
    Dataset.from_dict(COLUMNS).to_parquet(tmp_path / "train.parquet")

    def federated(seed):
        return FederatedDataset(dataset=str(tmp_path), cache_dir=tmp_path / ".cache", partitioners={
            "train": Partitioner(4, "label", scheme="dirichlet", alpha=0.5, seed=seed)})

    _, _, table = plot_label_distributions(federated(0).partitioners["train"], "label")
    split = fedplan.Client.local().partition_split(clients=4, labels=LABELS, scheme="dirichlet",
                                                   alpha=0.5)
    assert table[split["classes"]].values.tolist() == split["label_counts"]
    # `map` keeps its results on the disk, under a name that must differ for other rows.
    for seed, client in ((0, 0), (0, 1), (1, 0)):
        partition = federated(seed).load_partition(client)
        mapped = partition.map(lambda row: {"copy": row["row"]})
        assert list(mapped["copy"]) == list(partition["row"])


def test_the_data_sets_transform_reaches_the_partitions_and_not_the_labels():
    dataset = Dataset.from_dict(COLUMNS).with_transform(
        lambda batch: {"row": [-row for row in batch["row"]]})
    plain, transformed = (assigned(Partitioner(3, "label", scheme="shards"), data)
                          for data in (None, dataset))
    assert transformed.load_partition(1)[:]["row"] == [-row for row in partitions_of(plain)[1]]


def test_a_copy_that_is_sent_to_a_worker_gives_the_same_partitions():
    partitioner = Partitioner(np.int64(3), "name", scheme="dirichlet", alpha=np.float32(0.5))
    copy = pickle.loads(pickle.dumps(partitioner))
    assert partitions_of(assigned(copy)) == partitions_of(assigned(partitioner))


@pytest.mark.parametrize("values, complaint", [
    ([1, None, 2], "first in row 1"), ([0.5, 1.5, float("nan")], "first in row 2"),
    (["a", None, None], "in 2 of its rows"), ([[1], [2], [1, 2]], "single number or text")])
def test_a_column_that_holds_no_labels_is_refused(values, complaint):
    with pytest.raises(ValueError, match=complaint):
        assigned(Partitioner(2, "y"), Dataset.from_dict({"y": values})).load_partition(0)


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="min_rows"):
        Partitioner(3, "label", min_partition_size=10)
    with pytest.raises(TypeError, match="clients"):
        Partitioner(num_partitions=3)
    with pytest.raises(ValueError, match="no column 'labels'.*'label'"):
        assigned(Partitioner(3, "labels")).load_partition(0)
    with pytest.raises(ValueError, match="partition_by"):
        assigned(Partitioner(3, scheme="stratified")).load_partition(0)
    for client in (-1, 3):
        with pytest.raises(ValueError, match="from 0 to 2"):
            assigned(Partitioner(3)).load_partition(client)
    with pytest.raises(fedplan.Problem, match="min_rows"):
        assigned(Partitioner(3, min_rows=41)).load_partition(0)
    with pytest.warns(fedplan.PlanWarning, match="bins"):
        assigned(Partitioner(3, "price")).load_partition(0)


def test_importing_the_package_needs_only_the_standard_library():
    subprocess.run([sys.executable, "-S", "-c", "from fedplan.flower import *"], check=True,
                   env={"PYTHONPATH": ROOT / "api/python"})
