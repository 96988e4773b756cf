"""Where a trace goes: a file, or a run in fedplan's /stats."""
import contextlib
import json
import os
import re
import urllib.parse
import uuid
from http import HTTPStatus
from pathlib import Path
from typing import Any, Protocol

from .._client import Client
from .._errors import Problem
from . import _process
from ._log import warn_once
from ._phases import Record

_REPORT_TIMEOUT_S = 10
# A URL, or a host and port as curl takes them.
_ADDRESS = re.compile(r"\w+://|[\w.-]+:\d+($|[/?])")


class Refused(Exception):
    """Trying the same record again would not help."""


class Destination(Protocol):
    def write(self, line: str) -> None:
        """Stores one record. After an exception, calling again must not store it twice."""


def open_destination(place: str | os.PathLike[str], token: str | None) -> Destination:
    """Touches neither the disk nor the network, since the caller is the training thread."""
    if isinstance(place, str) and _ADDRESS.match(place):
        return StatsRun(place, token)
    return TraceFile(place)


class TraceFile:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path).expanduser().absolute()
        self._written_bytes = 0
        if not Path(path).expanduser().is_absolute():
            warn_once(f"The trace goes to {self._path}. `flwr run` works in the folder where its "
                      "SuperLink first started, so prefer a whole path.")

    def __str__(self) -> str:
        return str(self._path)

    def write(self, line: str) -> None:
        data = f"{line}\n".encode()
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("ab") as file:
            # Drops an older trace, or the part of a line that a full disk left. A pipe cannot.
            with contextlib.suppress(OSError):
                file.truncate(min(self._written_bytes, file.tell()))
            file.write(data)
        self._written_bytes += len(data)


class StatsRun:
    """Reports each phase together with its share of the run's timers."""

    def __init__(self, url: str, token: str | None) -> None:
        address, _, query = url.partition("?")
        parameters = dict(urllib.parse.parse_qsl(query, keep_blank_values=True))
        self._run = parameters.pop("run", None)
        if parameters:
            raise ValueError(f"the address takes ?run=NAME, and not {', '.join(parameters)}")
        self._url = url
        self._client = Client(address.rstrip("/").removesuffix("/stats"), token=token,
                              timeout_s=_REPORT_TIMEOUT_S)
        self._id_prefix = uuid.uuid4().hex
        self._reports = 0
        self._last_end_ms = _process.now_ms()
        self._workers: set[tuple[str, str]] = set()
        self._looked_for_older_phases = False

    def __str__(self) -> str:
        return self._url

    def write(self, line: str) -> None:
        record = json.loads(line)
        workers = {(job["host"], job["worker"]) for job in record["jobs"]} - self._workers
        try:
            self._warn_of_older_phases()
            self._client.report(self._run, id=f"{self._id_prefix}-{self._reports}",
                                phases=[record], workers=len(workers),
                                timings_ms=self._timers(record))
        except Problem as problem:
            if problem.status >= 500 or problem.status == HTTPStatus.TOO_MANY_REQUESTS:
                raise
            self._move_past(record)
            raise Refused(problem) from problem
        self._workers |= workers
        self._move_past(record)

    def _move_past(self, record: Record) -> None:
        self._reports += 1
        self._last_end_ms = max(self._last_end_ms, record["end_ms"])

    def _timers(self, record: Record) -> dict[str, Any]:
        """Between two phases the server aggregates. Before the first, it sets up."""
        between = "aggregation" if self._reports else "setup"
        in_jobs = "gradient_compute" if record["phase"] == "train" else "validation"
        return {"execution": max(0, record["end_ms"] - self._last_end_ms),
                between: max(0, record["start_ms"] - self._last_end_ms),
                in_jobs: sum(job["end_ms"] - job["start_ms"] for job in record["jobs"])}

    def _warn_of_older_phases(self) -> None:
        if not self._looked_for_older_phases and self._client.stats(self._run).get("phases"):
            warn_once(f"{self} already holds the phases of an earlier run, which will spoil its "
                      "forecast. Give each run a name of its own, or DELETE the old one first.")
        self._looked_for_older_phases = True
