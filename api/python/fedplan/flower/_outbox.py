"""Writes records from a thread of its own, so that a slow disk or server holds up no round."""
import json
import threading
import time
from collections import deque

from ._destinations import Destination, Refused
from ._log import log, warn_once
from ._phases import Record

_MAX_WAITING_BYTES = 32 << 20
_FIRST_PAUSE_S = 0.25
_LONGEST_PAUSE_S = 10


class Outbox:
    """Keeps records in order, and tries each again until it is written or refused."""

    def __init__(self, destination: Destination) -> None:
        self._destination = destination
        self._changed = threading.Condition()
        self._hurry = threading.Event()
        self._lines: deque[str] = deque()
        self._waiting_bytes = 0
        # Started now, since Python refuses a new thread once the process is exiting.
        threading.Thread(target=self._write_forever, name="fedplan", daemon=True).start()

    def put(self, record: Record) -> None:
        line = json.dumps(record, allow_nan=False, separators=(",", ":"))
        with self._changed:
            if self._lines and self._waiting_bytes + len(line) > _MAX_WAITING_BYTES:
                warn_once(f"Too many phases wait for {self._destination}, so new ones are lost.")
                return
            self._lines.append(line)
            self._waiting_bytes += len(line)
            self._changed.notify_all()

    def wait_until_empty(self, deadline: float) -> bool:
        self._hurry.set()
        with self._changed:
            if not self._changed.wait_for(lambda: not self._lines, deadline - time.monotonic()):
                log.warning("fedplan: %d phases are not written to %s.", len(self._lines),
                            self._destination)
            return not self._lines

    def _write_forever(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._lines)
            self._write(self._lines[0])
            with self._changed:
                self._waiting_bytes -= len(self._lines.popleft())
                self._changed.notify_all()

    def _write(self, line: str) -> None:
        pause_s = _FIRST_PAUSE_S
        while True:
            self._hurry.clear()
            try:
                return self._destination.write(line)
            except Refused as refusal:
                return warn_once(f"{self._destination} refused a phase: {refusal}")
            except Exception as error:
                warn_once(f"Could not write to {self._destination}: {error}. Training goes on, "
                          "and the phases are kept for another try.")
            self._hurry.wait(pause_s)
            pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
