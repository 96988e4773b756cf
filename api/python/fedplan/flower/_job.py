"""The client's half of recording."""
import os
import socket
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from . import _process
from ._children import meter_of_process
from ._log import never_failing
from ._messages import attach_job, client_of, phase_of

Message = TypeVar("Message")
Context = TypeVar("Context")

_this_thread = threading.local()


def record_job(message: Message, context: Context,
               call_next: Callable[[Message, Context], Message]) -> Message:
    """A mod that measures each training and evaluation job, for `record_phases`.

    Put it first among the mods, so that the others' time counts as part of the job.
    """
    if getattr(_this_thread, "is_measured", False):  # The commands record an app that may, too.
        return call_next(message, context)
    meter = None
    with never_failing("measure a job"):
        if phase_of(message):
            meter = _Meter()
    _this_thread.is_measured = True
    try:
        reply = call_next(message, context)
    finally:
        _this_thread.is_measured = False
        if meter:
            meter.children.stop()
    if meter:
        with never_failing("measure a job"):
            attach_job(reply, meter.read(context))
    return reply


class _Meter:
    def __init__(self) -> None:
        self._cores = _process.usable_cpus()
        # A worker runs many jobs, so each job needs a peak of its own.
        _process.reset_peak_memory()
        with never_failing("measure GPU memory"):
            _process.reset_peak_gpu_memory()
        self.children = meter_of_process(os.getpid())
        self.children.start()
        self._own_cpu_ms = _process.own_cpu_ms()
        self._children_cpu_ms = _process.children_cpu_ms()
        self._start_ms = _process.now_ms()

    def read(self, context: Any) -> dict[str, Any]:
        end_ms = _process.now_ms()
        children_cpu_ms = _process.children_cpu_ms() - self._children_cpu_ms
        job: dict[str, Any] = {
            "client": client_of(context),
            "host": socket.gethostname(),
            "cores": self._cores,
            "worker": str(os.getpid()),
            "start_ms": self._start_ms,
            "end_ms": end_ms,
            "cpu_ms": round(_process.own_cpu_ms() - self._own_cpu_ms + children_cpu_ms, 1),
            "children_cpu_ms": round(children_cpu_ms, 1) or None,
            "memory": _process.peak_memory_bytes(),
            "children_memory": self.children.peak_bytes() or None,
        }
        with never_failing("measure GPU memory"):
            if peaks := _process.peak_gpu_memory_bytes():
                job.update(gpu_memory=max(peaks.values()), gpu_ids=list(peaks))
        return {name: value for name, value in job.items() if value is not None}
