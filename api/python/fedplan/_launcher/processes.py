"""The processes of one run. Other runs may share the machine, so none is ever found by its name."""
import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

POLL_S = 0.2
_GRACE_S = 5
_TAIL_BYTES = 3000
# Its input ends when the launcher is gone, even by SIGKILL. Each line is a process group.
_GUARD = 'while read -r group; do set -- "$@" "-$group"; done; kill -s KILL -- "$@"'


class Failure(Exception):
    """Ends a run. The text is one line for the cause, and then any evidence."""


class Interrupted(Exception):
    """A signal ends the run."""


@dataclass
class Child:
    name: str
    process: "subprocess.Popen[bytes]"
    log: Path

    def has_ended(self) -> bool:
        return self.process.poll() is not None

    def tail(self, most_bytes: int) -> str:
        """The whole lines at the end of its log."""
        with self.log.open("rb") as log:
            if log.seek(max(0, self.log.stat().st_size - most_bytes)):
                log.readline()
            return log.read().decode(errors="replace").rstrip()

    def failure(self, cause: str) -> Failure:
        tail = self.tail(_TAIL_BYTES)
        return Failure(f"{cause} The end of {self.log.name}:\n{tail}" if tail else cause)


class Processes:
    """Each child leads a session, which keeps Ctrl-C from it and marks its orphans as ours."""

    def __init__(self, logs: Path, env: Mapping[str, str], cwd: Path | None) -> None:
        self.signal = 0
        self.grace_s: float = _GRACE_S  # between SIGTERM and SIGKILL
        self._logs, self.env, self._cwd = logs, env, cwd
        self._children: list[Child] = []
        self._servers: list[Child] = []
        self._guard = subprocess.Popen(["/bin/sh", "-c", _GUARD], stdin=subprocess.PIPE, bufsize=0,
                                       stderr=subprocess.DEVNULL, start_new_session=True)

    @contextlib.contextmanager
    def supervised(self) -> Iterator[None]:
        """In the block a signal ends the next wait. After it, no process is left."""
        earlier = {number: signal.signal(number, self._note_signal)
                   for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
                   # nohup has SIGHUP ignored, and means it.
                   if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN}
        try:
            yield
        finally:
            self._end_all()
            for number, handler in earlier.items():
                signal.signal(number, handler)

    def start(self, name: str, command: Sequence[str], *, env: Mapping[str, str] | None = None,
              cwd: Path | None = None, is_server: bool = False) -> Child:
        """Its output goes to NAME.log. The run fails if a server ends."""
        log = self._logs / f"{name}.log"
        with log.open("wb") as output:
            try:
                process = subprocess.Popen(
                    command, env=env or self.env, cwd=cwd or self._cwd, bufsize=0,
                    stdin=subprocess.PIPE, stdout=output, stderr=output, start_new_session=True)
            except OSError as error:
                raise Failure(f"Could not start {command[0]}: {error}.") from error
        tell(self._guard, str(process.pid))
        child = Child(name, process, log)
        self._children.append(child)
        if is_server:
            self._servers.append(child)
        return child

    def wait_until(self, is_done: Callable[[], object], patience_s: float = float("inf")) -> bool:
        """False if the patience ran out."""
        deadline = time.monotonic() + patience_s
        while not self.signal:
            if is_done():
                return True
            for server in self._servers:
                if (status := server.process.poll()) is not None and not self.signal:
                    raise server.failure(f"{server.name} ended early, with status {status}.")
            if time.monotonic() > deadline:
                return False
            time.sleep(POLL_S)
        raise Interrupted

    def finish(self, child: Child, patience_s: float) -> str:
        """Waits for a child that must succeed, and returns its output."""
        if not self.wait_until(child.has_ended, patience_s):
            raise child.failure(f"{child.name} did not end in {patience_s:.0f} s.")
        if child.process.returncode:
            raise child.failure(f"{child.name} failed.")
        return child.log.read_text(errors="replace")

    def pids(self, known: Sequence[int] = ()) -> list[int]:
        """The living processes in the children's sessions or in `known`, and all below them."""
        sessions = {child.process.pid for child in self._children}
        below: dict[int, list[int]] = {}
        found: list[int] = []
        for name in filter(str.isdecimal, os.listdir("/proc")):
            with contextlib.suppress(OSError, ValueError):
                fields = Path("/proc", name, "stat").read_bytes().rpartition(b")")[2].split()
                state, parent, _, session = fields[:4]
                if state != b"Z":
                    is_ours = int(session) in sessions or int(name) in known
                    (found if is_ours else below.setdefault(int(parent), [])).append(int(name))
        for pid in found:
            found += below.pop(pid, [])
        return found

    def _note_signal(self, number: int, _frame: object) -> None:
        self.signal = self.signal or number

    def _end_all(self) -> None:
        alive = self.pids()
        for number, patience_s in ((signal.SIGTERM, self.grace_s), (signal.SIGKILL, _GRACE_S)):
            deadline = time.monotonic() + patience_s
            signalled: set[int] = set()
            while alive and time.monotonic() < deadline:
                for pid in set(alive) - signalled:
                    with contextlib.suppress(OSError):
                        os.kill(pid, number)
                signalled.update(alive)
                time.sleep(0.05)
                alive = self.pids(alive)
        self._guard.kill()
        self._guard.communicate()
        for child in self._children:
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.process.communicate(timeout=0.1)


def tell(process: "subprocess.Popen[bytes]", line: str) -> None:
    """Writes to the input of a process, which may have ended."""
    assert process.stdin
    with contextlib.suppress(BrokenPipeError):
        process.stdin.write(f"{line}\n".encode())
