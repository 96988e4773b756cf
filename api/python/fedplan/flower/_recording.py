"""One run's trace, from its first phase to the end of the run."""
import atexit
import os
import threading
import time
from collections.abc import Iterable

from ._destinations import open_destination
from ._log import never_failing, warn_once
from ._outbox import Outbox
from ._phases import Phases, Record

DEFAULT_ROWS_KEY = "num-examples"
_PATIENCE_S = 2

_recordings: list["Recording"] = []


class Recording:
    def __init__(self) -> None:
        self.phases = Phases(self._deliver)
        self.outboxes: dict[str, Outbox] = {}
        self.rows_key = DEFAULT_ROWS_KEY
        self.about_run: Record = {}
        self._has_phases = False
        _recordings.append(self)
        # A simulation gives the ServerApp a thread, and shows no output once the process exits.
        if (server := threading.current_thread()) is not threading.main_thread():
            threading.Thread(target=self._end_after, args=[server], name="fedplan",
                             daemon=True).start()

    def add_destinations(self, places: Iterable[str | os.PathLike[str]], token: str | None) -> None:
        for place in places:
            with never_failing(f"record to {place}"):
                destination = open_destination(place, token)
                if str(destination) not in self.outboxes:
                    self.outboxes[str(destination)] = Outbox(destination)

    def end(self) -> None:
        with never_failing("record a phase"):
            self.phases.close()
        if not self._has_phases:
            warn_once("The run has ended, and no phase was recorded. Give the strategy the Grid "
                      "that record_phases returns. Only its send_and_receive is recorded.")

    def _end_after(self, server: threading.Thread) -> None:
        server.join()
        self.end()

    def _deliver(self, record: Record) -> None:
        self._has_phases = True
        jobs = record.pop("jobs")
        for outbox in list(self.outboxes.values()):
            outbox.put({**record, **self.about_run, "jobs": jobs})


def flush(timeout_s: float = _PATIENCE_S) -> bool:
    """Waits until each recorded phase is written, and returns whether that happened in time.

    This runs when the process exits. Call it yourself to read a trace sooner.
    """
    deadline = time.monotonic() + timeout_s
    for recording in _recordings:
        with never_failing("record a phase"):
            recording.phases.close()
    emptied = [outbox.wait_until_empty(deadline)
               for recording in _recordings for outbox in list(recording.outboxes.values())]
    return all(emptied)


@atexit.register
def _end_all() -> None:
    for recording in _recordings:
        recording.end()
    flush()
