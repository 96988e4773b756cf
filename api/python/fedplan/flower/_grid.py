"""The server's half of recording."""
import atexit
import os
import time
from collections.abc import Iterable
from typing import Any, TypeVar, cast

from . import _process
from ._destinations import open_destination
from ._log import never_failing, warn_once
from ._messages import detach_job, rows_of
from ._outbox import Outbox
from ._phases import Call, Phases, Record

Grid = TypeVar("Grid")

# Child processes with less CPU time than this were tools that a library ran, and held no data.
_NOTABLE_CHILDREN_CPU_MS = 100

_recordings: list[tuple[Phases, list[Outbox]]] = []


def record_phases(grid: Grid, to: str | os.PathLike[str], *also_to: str | os.PathLike[str],
                  token: str | None = None, rows_key: str = "num-examples") -> Grid:
    """Returns a Grid that works as `grid` does, and records each phase of each round.

    A destination is a file, which is replaced, or an address such as
    `http://localhost:8080/stats?run=cifar`. `token` defaults to FEDPLAN_TOKEN. `rows_key` is the
    metric in which a client reports its rows. The ClientApp needs the mod `record_job`.
    """
    outboxes = []
    for place in (to, *also_to):
        with never_failing(f"record to {place}"):
            outboxes.append(Outbox(open_destination(place, token)))

    def deliver(record: Record) -> None:
        for outbox in outboxes:
            outbox.put(record)

    phases = Phases(deliver)
    _recordings.append((phases, outboxes))
    return cast(Grid, _RecordingGrid(grid, phases, rows_key))


@atexit.register
def flush(timeout_s: float = 2) -> bool:
    """Waits until each recorded phase is written, and returns whether that happened in time.

    This runs when the process exits. Call it yourself to read a trace sooner.
    """
    deadline = time.monotonic() + timeout_s
    for phases, _ in _recordings:
        with never_failing("record a phase"):
            phases.close()
    emptied = [outbox.wait_until_empty(deadline)
               for _, outboxes in _recordings for outbox in outboxes]
    return all(emptied)


class _RecordingGrid:
    def __init__(self, grid: Any, phases: Phases, rows_key: str) -> None:
        self.__wrapped__ = grid
        self._phases = phases
        self._rows_key = rows_key
        self._node_count: int | None = None
        self._client_of_node: dict[int, int] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "__wrapped__"), name)

    def get_node_ids(self) -> list[int]:
        """Strategies ask before each phase, which saves the recorder a call over the network."""
        nodes = list(self.__wrapped__.get_node_ids())
        self._node_count = len(nodes)
        return nodes

    def send_and_receive(self, messages: Iterable[Any], *,
                         timeout: float | None = None) -> list[Any]:
        # Flower frees each message once it is sent, so no name here may keep their models alive.
        handover = [list(messages)]
        del messages
        call = None
        with never_failing("record a phase"):
            call = Call.begin(handover[0])
        replies = list(self.__wrapped__.send_and_receive(handover.pop(), timeout=timeout))
        end_ms = _process.now_ms()
        jobs = self._take_jobs(replies)
        if call:
            with never_failing("record a phase"):
                call.end_ms, call.jobs, call.clients = end_ms, jobs, self._count_clients()
                self._phases.add(call)
                _warn_of_gaps(jobs, replies, self._rows_key)
        return replies

    def pull_messages(self, message_ids: Iterable[str]) -> list[Any]:
        """Messages that are pushed and pulled have no phases, so their jobs are dropped."""
        replies = list(self.__wrapped__.pull_messages(message_ids))
        if self._take_jobs(replies):
            warn_once("Only send_and_receive is recorded, so the trace lacks the jobs that were "
                      "sent with push_messages.")
        return replies

    def _count_clients(self) -> int:
        if self._node_count is None:
            self._node_count = 0
            with never_failing("count the clients"):
                self.get_node_ids()
        return self._node_count

    def _take_jobs(self, replies: list[Any]) -> list[Record]:
        jobs = []
        for reply in replies:
            with never_failing("read a job's timing"):
                if job := detach_job(reply):
                    jobs.append(self._complete(job, reply))
        return jobs

    def _complete(self, job: Record, reply: Any) -> Record:
        client = job.pop("client", None)
        if client is None:
            known = self._client_of_node
            client = known.setdefault(reply.metadata.src_node_id, len(known))
        rows = rows_of(reply, self._rows_key)
        return {"client": int(client), **({} if rows is None else {"rows": rows}), **job}


def _warn_of_gaps(jobs: list[Record], replies: list[Any], rows_key: str) -> None:
    if not jobs and any(reply.has_content() for reply in replies):
        warn_once("The replies hold no timings. In client_app.py, write "
                  "ClientApp(mods=[fedplan.flower.record_job]).")
    if any("rows" not in job for job in jobs):
        warn_once(f"A reply has no metric {rows_key!r}, so its job is recorded without rows. "
                  "Give record_phases the metric's name as rows_key.")
    if any(job.get("children_cpu_ms", 0) >= _NOTABLE_CHILDREN_CPU_MS for job in jobs):
        warn_once("A job ran child processes, such as a DataLoader's. The trace leaves out their "
                  "memory, so give flower-settings the client's whole memory yourself.")
