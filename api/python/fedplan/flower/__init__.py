"""Records a Flower run as a trace, makes it follow a plan, and resumes it from a checkpoint.

Recording takes two lines:

    app = ClientApp(mods=[fedplan.flower.record_job])              # in client_app.py
    grid = fedplan.flower.record_phases(grid, "~/pilot.jsonl")     # first in the server's main()

`record_job` times each job on its worker, and adds the timing to the job's reply. The Grid from
`record_phases` takes it out again, and hands each finished phase to a background thread, which
writes it. Importing this package imports neither Flower nor PyTorch.
"""
from typing import TYPE_CHECKING, Any

from ._cap import lift_concurrency_cap
from ._checkpoint import CheckpointError
from ._cohorts import follow_cohorts
from ._delays import delay_mod
from ._grid import record_phases
from ._job import record_job
from ._nodes import tell_partition
from ._recording import flush
from ._replay import Update, replay_updates
from ._resume import start_resumable

if TYPE_CHECKING:
    from ._partitioner import Partitioner as Partitioner  # noqa: F401

__all__ = ["CheckpointError", "Update", "delay_mod", "flush", "follow_cohorts",
           "lift_concurrency_cap", "record_job", "record_phases", "replay_updates",
           "start_resumable", "tell_partition"]


def __getattr__(name: str) -> Any:
    """`Partitioner` extends a class of flwr-datasets, so it is imported only when it is named."""
    if name != "Partitioner":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import _partitioner
    return _partitioner.Partitioner
