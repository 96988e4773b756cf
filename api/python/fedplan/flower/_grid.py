"""The server's half of recording."""
import os
from collections.abc import Iterable
from typing import Any, TypeVar, cast

from . import _process
from ._log import never_failing, warn_once
from ._messages import detach_job, phase_of, rows_of
from ._phases import Call, Record
from ._recording import DEFAULT_ROWS_KEY, Recording
from ._recording import flush as flush  # noqa: F401
from ._run_config import describe_run
from ._sampling import Sampler, SampleSize, refusal_of
from ._wrapped import WrappedGrid

Grid = TypeVar("Grid")

# Child processes with less CPU time than this were tools that a library ran, and held no data.
_NOTABLE_CHILDREN_CPU_MS = 100


def record_phases(grid: Grid, to: str | os.PathLike[str], *also_to: str | os.PathLike[str],
                  token: str | None = None, rows_key: str = DEFAULT_ROWS_KEY, context: Any = None,
                  rounds_key: str = "num-server-rounds", sample: SampleSize | None = None) -> Grid:
    """Returns a Grid that works as `grid` does, and records each phase of each round.

    A destination is a file, which is replaced, or an address such as
    `http://localhost:8080/stats?run=cifar`. `token` defaults to FEDPLAN_TOKEN. `rows_key` is the
    metric in which a client reports its rows. The ClientApp needs the mod `record_job`.

    With the ServerApp's `context`, the trace has its run config, and the rounds at `rounds_key`.
    `sample(phase, most_jobs)` says how many of a phase's jobs to send. A Grid that records already
    is returned as it is, and records to these destinations too.
    """
    recorder = getattr(grid, "_fedplan_recorder", None)
    if not isinstance(recorder, _RecordingGrid):
        recorder = _RecordingGrid(grid, Recording())
        grid = cast(Grid, recorder)
    recording = recorder._recording
    recording.add_destinations((to, *also_to), token)
    if rows_key != DEFAULT_ROWS_KEY:
        recording.rows_key = rows_key
    if context is not None:
        with never_failing("read the run config"):
            recording.about_run = {**describe_run(context.run_config, rounds_key),
                                   **recording.about_run}
    if sample:
        recorder._sampler = Sampler(sample, recording.phases.close)
    return grid


class _RecordingGrid(WrappedGrid):
    def __init__(self, grid: Any, recording: Recording) -> None:
        super().__init__(grid)
        self._recording = recording
        self._sampler: Sampler | None = None
        self._node_count: int | None = None
        self._client_of_node: dict[int, int] = {}

    @property
    def _fedplan_recorder(self) -> "_RecordingGrid":
        """Is found through any Grids that are wrapped around this one."""
        return self

    def get_node_ids(self, *args: Any, **kwargs: Any) -> list[int]:
        """Strategies ask before each phase, which saves the recorder a call over the network."""
        nodes = list(self.__wrapped__.get_node_ids(*args, **kwargs))
        if not args and not kwargs:
            self._node_count = len(nodes)
        return nodes

    def send_and_receive(self, messages: Iterable[Any], *args: Any, **kwargs: Any) -> list[Any]:
        # Flower frees each message once it is sent, so no name here may keep their models alive.
        handover = [list(messages)]
        del messages
        call = None
        with never_failing("record a phase"):
            call = Call.begin(handover[0])
        if call and self._sampler and (refusals := self._sample(self._sampler, call, handover[0])):
            return refusals
        replies = list(self._send(handover, args, kwargs))
        end_ms = _process.now_ms()
        jobs = self._take_jobs(replies)
        if call:
            with never_failing("record a phase"):
                call.end_ms, call.jobs, call.clients = end_ms, jobs, self._count_clients()
                call.failed = sum(not reply.has_content() for reply in replies)
                self._recording.phases.add(call)
                _warn_of_gaps(jobs, replies, self._recording.rows_key)
        return replies

    def pull_messages(self, *args: Any, **kwargs: Any) -> list[Any]:
        """Messages that are pushed and pulled have no phases, so their jobs are dropped."""
        replies = list(self.__wrapped__.pull_messages(*args, **kwargs))
        if self._take_jobs(replies):
            warn_once("Only send_and_receive is recorded, so the trace lacks the jobs that were "
                      "sent with push_messages.")
        return replies

    def _send(self, handover: list[list[Any]], args: Any, kwargs: dict[str, Any]) -> Any:
        """A call with `*` or `**` holds its arguments until it returns. The usual ones avoid it."""
        send = self.__wrapped__.send_and_receive
        if not args and not kwargs:
            return send(handover.pop())
        if not args and list(kwargs) == ["timeout"]:
            return send(handover.pop(), timeout=kwargs["timeout"])
        return send(handover.pop(), *args, **kwargs)

    def _sample(self, sampler: Sampler, call: Call, messages: list[Any]) -> list[Any]:
        """Leaves only the sample in `messages`. If that is none of them, returns their replies."""
        jobs = [message for message in messages if phase_of(message)]
        chosen = sampler.choose(call, jobs, self._count_clients())
        call.sent, call.start_ms = len(chosen), _process.now_ms()
        if not chosen:
            call.end_ms = call.start_ms
            self._recording.phases.add(call)
            return [refusal_of(message) for message in messages]
        messages[:] = chosen + [message for message in messages if not phase_of(message)]
        return []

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
        rows = rows_of(reply, self._recording.rows_key)
        return {"client": int(client), **({} if rows is None else {"rows": rows}), **job}


def _warn_of_gaps(jobs: list[Record], replies: list[Any], rows_key: str) -> None:
    if not jobs and any(reply.has_content() for reply in replies):
        warn_once("The replies hold no timings. In client_app.py, write "
                  "ClientApp(mods=[fedplan.flower.record_job]).")
    if any("rows" not in job for job in jobs):
        warn_once(f"A reply has no metric {rows_key!r}, so its job is recorded without rows. "
                  "Give record_phases the metric's name as rows_key.")
    if any(job.get("children_cpu_ms", 0) >= _NOTABLE_CHILDREN_CPU_MS
           and "children_memory" not in job for job in jobs):
        warn_once("A job ran child processes that could not be measured. The trace leaves out "
                  "their memory, so give flower-settings the client's whole memory yourself.")
