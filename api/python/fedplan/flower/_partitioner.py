"""partition-split as a partitioner of Flower Datasets. Importing this imports flwr-datasets."""
import functools
import importlib
import operator
from typing import Any

from .._client import planning_client
from .._errors import Problem

numpy: Any = importlib.import_module("numpy")
_FlowerPartitioner: Any = importlib.import_module("flwr_datasets.partitioner").Partitioner

# The fields that the partitioner fills in, and Flower's names for those that it passes on.
_ADVICE = {
    **dict.fromkeys(("labels", "rows", "class_counts"), "the data set and partition_by give that"),
    **dict.fromkeys(("indices", "label_counts"), "the partitioner sets that itself"),
    "num_partitions": "its name is clients",
    "min_partition_size": "its name is min_rows",
    "num_classes_per_partition": 'give scheme="classes-per-client" and classes',
    "num_shards_per_partition": 'give scheme="shards" and shards_per_client',
    "self_balancing": "equal_sizes comes nearest",
}


class Partitioner(_FlowerPartitioner):  # type: ignore[misc]
    """Divides a data set among `clients` as partition-split does with the same `fields`.

    `partition_by` names the column of labels. `balance` takes a scheme of partition-balance, which
    is then applied to each partition. The same arguments and data give the same partitions in
    each process. A refusal raises `fedplan.Problem` when the first partition is loaded.
    """

    def __init__(self, clients: int, partition_by: str | None = None, *,
                 balance: str | None = None, **fields: Any) -> None:
        super().__init__()
        for name in fields.keys() & _ADVICE.keys():
            raise TypeError(f"Partitioner takes no {name}: {_ADVICE[name]}.")
        self._clients, self._partition_by = operator.index(clients), partition_by
        self._balance, self._fields = balance, fields

    @property
    def num_partitions(self) -> int:
        return self._clients

    @property
    def rows(self) -> list[int]:
        """Each partition's size, as run-plan takes them."""
        return list(map(len, self._indices))

    def indices(self, partition_id: int) -> Any:
        """A partition's row numbers in the data set, as a NumPy array."""
        if not 0 <= operator.index(partition_id) < self._clients:
            raise ValueError(f"There is no partition {partition_id}: they run from 0 to "
                             f"{self._clients - 1}. Give the partitioner a client for each node.")
        return self._indices[partition_id].copy()

    def load_partition(self, partition_id: int) -> Any:
        return self.dataset.select(self.indices(partition_id))

    @functools.cached_property
    def _indices(self) -> list[Any]:
        engine = planning_client()
        data = ({"rows": len(self.dataset)} if self._partition_by is None
                else {"labels": _read_labels(self.dataset, self._partition_by)})
        try:
            split = engine.partition_split(clients=self._clients, **data, **self._fields,
                                           indices=True, label_counts=False)
        except Problem as problem:
            if self._partition_by is None and problem.pointer in ("/rows", "/bins"):
                raise ValueError("This split goes by labels. Name their column as "
                                 "partition_by.") from problem
            raise
        indices = [numpy.array(own, numpy.int64) for own in split["indices"]]
        if self._balance is None:
            return indices
        balanced = engine.partition_balance(rows=split["rows"], scheme=self._balance,
                                            seed=split["seed"], indices=True)
        return [own[part["indices"]] for own, part in zip(indices, balanced["partitions"])]


def _read_labels(dataset: Any, name: str) -> Any:
    """Reads the one column from Arrow, which decodes no image and applies no transform."""
    if name not in dataset.column_names:
        raise ValueError(f"The data set has no column {name!r} to partition by. It has "
                         f"{', '.join(map(repr, dataset.column_names))}.")
    column = dataset.data.column(name)
    # The data set's own lookup follows a shuffle one row at a time, which takes many seconds.
    if dataset._indices is not None:
        column = column.take(dataset._indices.column(0))
    if column.type.num_fields > 0:
        raise ValueError(f"The column {name!r} holds {column.type}. Partition by one that has a "
                         "single number or text in each row.")
    is_missing = column.is_null(nan_is_null=True).to_numpy()
    if is_missing.any():
        raise ValueError(f"The column {name!r} has no label in {is_missing.sum()} of its rows, "
                         f"first in row {is_missing.argmax()}. Filter those rows out, or fill "
                         "them in.")
    return column.to_numpy()
