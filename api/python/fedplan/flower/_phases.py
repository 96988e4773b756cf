"""Gathers what the Grid sent and received into the records of a trace.

A strategy sends a whole phase in one call. Flower's older server makes one call for each client,
from many threads, and marks the calls of a round with the same group id. Such a phase stays open
until a call comes that does not belong to it, or the recording is flushed.
"""
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import _process
from ._messages import model_bytes_of, phase_of

Record = dict[str, Any]


@dataclass
class Call:
    """One `send_and_receive`, or several that have been joined."""

    phase: str
    group_id: str  # Empty unless further calls may belong to the same phase.
    nodes: set[int]
    sent: int
    model_bytes: int
    start_ms: float
    end_ms: float = 0
    wanted: int = 0  # Above `sent` where only a sample was sent.
    failed: int = 0
    clients: int = 0
    jobs: list[Record] = field(default_factory=list)

    @classmethod
    def begin(cls, messages: Sequence[Any]) -> "Call | None":
        """None if the messages are no part of a round, as queries are not."""
        timed = [message for message in messages if phase_of(message)]
        if not timed:
            return None
        first = timed[0]
        return cls(phase=str(phase_of(first)),
                   group_id=first.metadata.group_id if len(timed) == 1 else "",
                   nodes={message.metadata.dst_node_id for message in timed},
                   sent=len(timed), wanted=len(timed), model_bytes=model_bytes_of(first),
                   start_ms=_process.now_ms())

    def continues(self, earlier: "Call") -> bool:
        return ((self.phase, self.group_id) == (earlier.phase, earlier.group_id)
                and self.nodes.isdisjoint(earlier.nodes))

    def join(self, later: "Call") -> None:
        self.nodes |= later.nodes
        self.sent += later.sent
        self.wanted += later.wanted
        self.failed += later.failed
        self.start_ms = min(self.start_ms, later.start_ms)
        self.end_ms = max(self.end_ms, later.end_ms)
        self.jobs += later.jobs


class Phases:
    """Numbers the rounds, and gives each finished phase to `deliver`, in order."""

    def __init__(self, deliver: Callable[[Record], None]) -> None:
        self._deliver = deliver
        self._lock = threading.Lock()
        self._open: Call | None = None
        self._round = 0
        self._gpus_of_host: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, call: Call) -> None:
        with self._lock:
            if self._open and call.continues(self._open):
                self._open.join(call)
                return
            self._close()
            self._open = call
            if not call.group_id:
                self._close()

    def close(self) -> None:
        with self._lock:
            self._close()

    def _close(self) -> None:
        call, self._open = self._open, None
        if not call:
            return
        if call.phase == "train":
            self._round += 1
        self._count_gpus(call.jobs)
        record: Record = {
            "round": self._round,
            "phase": call.phase,
            "clients": max(call.clients, len(call.nodes),
                           *(job["client"] + 1 for job in call.jobs)),
            "sent": call.sent,
            "start_ms": call.start_ms,
            "end_ms": call.end_ms,
            "model_bytes": call.model_bytes,
        }
        if call.failed:
            record["failed"] = call.failed
        if call.wanted > call.sent:
            record["wanted"] = call.wanted
        if memory := _process.peak_memory_bytes():
            record["server_memory"] = memory
        # So the next phase's peak includes the aggregation of this one.
        _process.reset_peak_memory()
        self._deliver({**record, "jobs": call.jobs})

    def _count_gpus(self, jobs: list[Record]) -> None:
        """A worker sees only its own GPUs, so a host's are those that its jobs have used."""
        on_gpus = [job for job in jobs if "gpu_ids" in job]
        for job in on_gpus:
            self._gpus_of_host[job["host"]].update(job["gpu_ids"])
        for job in on_gpus:
            job["gpus"] = len(self._gpus_of_host[job["host"]])
