"""One run, from starting its servers to judging how it ended."""
import os
import socket
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from . import flower, inside, nodes, tracebacks
from .jobs import Jobs, new_lines
from .processes import Child, Failure, Interrupted, Processes
from .scratch import Scratch

# A pilot that has seen enough has nothing to save, and its budget is running.
_GRACE_WHEN_STOPPED_S = 0.5
_ASK_AGAIN_S = 30
_ENDING_S = 10
_SEARCHED_BYTES = 1 << 20


@dataclass(frozen=True)
class Run:
    app: str | Path
    federation_config: str
    run_configs: Sequence[str] = ()
    cwd: Path | None = None  # Where the app works.
    # Beside this process's own. Only a RAY_ADDRESS that is given here leads to a running Ray.
    env: Mapping[str, str] = field(default_factory=dict)
    lift_cap: bool = False
    prelude: str = ""  # MODULE:FUNCTION, called in the ServerApp's process before the app loads.
    logs: Path | None = None  # Gets a folder of logs unless the run ends well.
    cluster: nodes.Cluster | None = None  # Without it, Flower starts Ray itself.


@dataclass(frozen=True)
class Progress:
    jobs: Jobs
    pids: Callable[[], list[int]]


@dataclass
class Outcome:
    jobs: Jobs
    state: Literal["completed", "failed", "stopped", "interrupted"] = "failed"
    cause: str = ""  # Of a failure: one line, and then the evidence.
    signal: int = 0  # That interrupted it.
    remarks: list[str] = field(default_factory=list)
    logs: Path | None = None


class _Stopped(Exception):
    """The caller has seen enough."""


def launch(run: Run, show: Callable[[str], None],
           watch: Callable[[Progress], bool | None] | None = None) -> Outcome:
    """`show` gets each line of the app's output. `watch` is called often, and True stops the run.

    Call this from the main thread, as it handles SIGINT, SIGTERM and SIGHUP until it returns.
    """
    scratch = Scratch()
    launching = _Launch(run, scratch, show, watch)
    outcome = launching.outcome
    try:
        launching.carry_out()
    finally:
        outcome.logs = scratch.close(launching.keeps_logs(), run.logs)
    return outcome


class _Launch:
    def __init__(self, run: Run, scratch: Scratch, show: Callable[[str], None],
                 watch: Callable[[Progress], bool | None] | None) -> None:
        self._run, self._scratch, self._show, self._watch = run, scratch, show, watch
        self._home = scratch.path / "flwr"
        app = os.path.expanduser(run.app)
        is_on_flower_hub = app.startswith("@") and not os.path.exists(app)
        self._app = app if is_on_flower_hub else os.path.abspath(app)
        self.outcome = Outcome(Jobs(scratch.path, self._app))
        given = {**os.environ, **run.env}
        self._usual_home = Path(given.get("FLWR_HOME") or os.path.expanduser("~/.flwr"))
        self._env = flower.environment(given, self._home)
        if "RAY_ADDRESS" not in run.env:
            self._env = nodes.environment(self._env, scratch)
        self._processes = Processes(scratch.logs, self._env, run.cwd)
        self._head: nodes.Head | None = None
        self._stream: Child | None = None
        self._shown_bytes = 0

    def keeps_logs(self) -> bool:
        return (self.outcome.state in ("failed", "interrupted")
                and any(self._scratch.logs.iterdir()))

    def carry_out(self) -> None:
        outcome = self.outcome
        with self._processes.supervised():
            try:
                self._run_to_end()
                outcome.state = "completed"
            except Failure as failure:
                outcome.cause = str(failure)
            except _Stopped:
                outcome.state = "stopped"
                self._processes.grace_s = _GRACE_WHEN_STOPPED_S
            except Interrupted:
                outcome.state, outcome.signal = "interrupted", self._processes.signal
            finally:
                if self._head:
                    self._head.dismiss(self.keeps_logs())
        self._show_new_output()
        outcome.jobs.update()
        if outcome.state == "completed" or outcome.signal and outcome.jobs.failed:
            outcome.remarks += outcome.jobs.lesser_losses()
        if (started := self._scratch.path / inside.STARTED_FILE).exists():
            outcome.remarks += flower.rescue_written_files(self._home, started.stat().st_mtime,
                                                           self._usual_home)

    def _run_to_end(self) -> None:
        superlink = self._start_servers()
        options = [f"--run-config={config}" for config in self._run.run_configs if config]
        stream = self._stream = superlink.submit(
            self._app, [*options, f"--federation-config={self._run.federation_config}"])
        status, details = self._wait_for_end(superlink, stream)
        # The app's exit handlers may still be writing.
        self._follow(lambda: self._simulation() != "running", _ENDING_S)
        jobs = self.outcome.jobs
        if status != "finished:completed":
            cause = f"The run ended as {status}" + (f": {details.rstrip('.')}." if details else ".")
            if error := tracebacks.last_of_app(stream.tail(_SEARCHED_BYTES), self._app):
                raise Failure(f"{cause}\nThe app's last error:\n{error}{jobs.evidence()}")
            raise stream.failure(cause)
        if loss := jobs.fatal_loss():
            raise Failure(loss)
        # A run may have reached its last checkpoint already, and a newer Flower may send otherwise.
        if (jobs.are_counted and not jobs.sent and "FEDPLAN_CHECKPOINTS" not in self._env
                and not flower.doubts_about(flower.installed_release())):
            raise Failure("No training job succeeded, as the ServerApp sent no job to any client.")

    def _wait_for_end(self, superlink: flower.SuperLink, stream: Child) -> tuple[str, str]:
        """The stream of output usually ends with the run, but either can break off alone."""
        if (not self._follow(lambda: stream.has_ended() or self._simulation(), flower.PATIENCE_S)
                and superlink.status()[0] == "pending"):
            raise superlink.child.failure(f"The run did not start in {flower.PATIENCE_S} s.")
        if stream.process.returncode and not self._simulation():
            raise stream.failure("Flower refused the run.")
        while True:
            self._follow(lambda: stream.has_ended() or self._simulation() == "exited")
            self._follow(stream.has_ended, _ENDING_S)
            has_exited = self._simulation() == "exited"
            status, details = superlink.status()
            if status.startswith("finished"):
                return status, details
            if has_exited:
                raise superlink.child.failure("The ServerApp's process died, as it does when the "
                                              "machine or the job runs out of memory.")
            self._follow(lambda: self._simulation() == "exited", _ASK_AGAIN_S)

    def _simulation(self) -> Literal["", "running", "exited"]:
        """The state of the ServerApp's process, or nothing until it has made itself known."""
        process = self._scratch.path / inside.PROCESS_LINK
        if not process.is_symlink():
            return ""
        return "running" if os.path.exists(process / "cwd") else "exited"

    def _start_servers(self) -> flower.SuperLink:
        release = flower.installed_release()
        self.outcome.remarks += flower.doubts_about(release)
        if not self._app.startswith("@") and not Path(self._app, "pyproject.toml").is_file():
            raise Failure(f"{self._app} is no Flower app, as it has no pyproject.toml.")
        cluster = self._run.cluster
        env = inside.install(self._scratch.path, self._env, lifts_cap=self._run.lift_cap,
                             shares_app=bool(cluster and cluster.machines > 1),
                             prelude=self._run.prelude)
        if cluster:
            self._head = nodes.Head(self._processes, self._scratch, cluster)
            env.update(self._head.env)
            if cluster.is_joined_by_hand:
                self._invite_machines()
        superlink = flower.SuperLink(self._processes, self._home, release, env)
        if self._head:
            self._head.gather({**os.environ, **self._run.env})
        return superlink

    def _invite_machines(self) -> None:
        """The token stays out of the output, which others may read. The folder is private."""
        token, host = self._scratch.path / "token", socket.gethostname()
        token.write_text(self._env["RAY_AUTH_TOKEN"])
        self._show(f"fedplan: On each other machine, run: RAY_AUTH_TOKEN=$(ssh {host} cat {token}) "
                   f"bash FILE join {host}")

    def _follow(self, is_done: Callable[[], object], patience_s: float = float("inf")) -> bool:
        """Waits as `wait_until` does, and keeps the caller informed meanwhile."""
        def look() -> object:
            has_ended = is_done()
            self._show_new_output()
            self.outcome.jobs.update()
            if self._watch and self._watch(Progress(self.outcome.jobs, self._processes.pids)):
                raise _Stopped
            return has_ended

        return self._processes.wait_until(look, patience_s)

    def _show_new_output(self) -> None:
        if self._stream:
            for line in new_lines(self._stream.log, self._shown_bytes):
                self._shown_bytes += len(line)
                self._show(line.decode(errors="replace").rstrip("\r\n"))
