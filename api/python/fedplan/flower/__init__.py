"""Records a Flower run as a trace, delays its clients, and lifts Flower's concurrency cap.

Recording takes two lines:

    app = ClientApp(mods=[fedplan.flower.record_job])              # in client_app.py
    grid = fedplan.flower.record_phases(grid, "~/pilot.jsonl")     # first in the server's main()

`record_job` times each job on its worker, and adds the timing to the job's reply. The Grid from
`record_phases` takes it out again, and hands each finished phase to a background thread, which
writes it. Importing this package imports neither Flower nor PyTorch.
"""
from ._cap import lift_concurrency_cap
from ._delays import delay_mod
from ._grid import flush, record_phases
from ._job import record_job

__all__ = ["delay_mod", "flush", "lift_concurrency_cap", "record_job", "record_phases"]
