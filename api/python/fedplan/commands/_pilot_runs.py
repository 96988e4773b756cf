"""A pilot's two short runs of the app, within one budget of time.

The first has one worker, which any machine can hold, and learns a client's memory from a few jobs.
The second has the pool that fits, so that its times include the sharing of cores and GPUs. It goes
on until the engine has seen enough.
"""
import json
import os
import shutil
import time
from argparse import Namespace
from collections import deque
from collections.abc import Callable
from pathlib import Path

from .._client import Json
from .._launcher.run import Outcome, Progress, Run
from ._app import App, config_text
from ._failures import Failure, Mistake
from ._inside import Recording
from ._launching import launch_recorded, raise_unless_well
from ._planner import Planner
from ._sampling import Sampling
from ._screen import Screen
from ._traces import GrowingTrace, Phase
from ._units import count_of, show_time

_JOBS_FOR_MEMORY = 3
# More than the engine ever waits for. The app is stopped, so it saves no final model.
_LEAST_ROUNDS = 30
_LEAST_STOPPING_S = 4
_LINES_OF_EVIDENCE = 5
_NO_TRACE = "No trace was kept."


class PilotRuns:
    def __init__(self, arguments: Namespace, app: App, scratch: Path, screen: Screen) -> None:
        assert app.folder
        self.phases: list[Phase] = []  # of the latest run
        self._start = time.monotonic()
        self._arguments, self._scratch, self._screen = arguments, scratch, screen
        self._folder, self._rounds_key = app.folder, app.rounds_key
        self._overrides = dict(app.overrides)
        if app.can_set_rounds():
            self._overrides[app.rounds_key] = max(app.rounds_in(app.config) or 0, _LEAST_ROUNDS)
        self._samples_file = scratch / "samples.json"
        self._sampling = Sampling()
        self._stopping_s: float = _LEAST_STOPPING_S  # is kept back from the budget
        self._last_look_s = 0.0
        self._last_lines: deque[str] = deque(maxlen=_LINES_OF_EVIDENCE)

    def spent_s(self) -> float:
        return time.monotonic() - self._start

    def trace(self) -> str:
        return "".join(json.dumps(phase, separators=(",", ":")) + "\n" for phase in self.phases)

    def learn_memory(self, workplace: Path, clients: int, has_gpu: bool) -> None:
        cpus = self._arguments.client_cpus or 1
        line = (f"num-supernodes={clients} client-resources-num-cpus={cpus} "
                f"client-resources-num-gpus={has_gpu:d} init-args-num-cpus={cpus}"
                + " init-args-num-gpus=1" * has_gpu)
        self._limit_jobs({"train": _JOBS_FOR_MEMORY, "evaluate": _JOBS_FOR_MEMORY})
        recording = Recording([str(self._scratch / "memory.jsonl")], self._rounds_key, clients,
                              str(self._samples_file), str(self._scratch / "paused"),
                              self._arguments.whole_rounds)

        def is_done(progress: Progress, has_news: bool) -> bool:
            self._show_progress("Learning a client's memory on one worker")
            return False

        outcome = self._launch(self._run(workplace, line, False), recording, 1, is_done)
        # A strategy may fail on so few replies. One that is broken fails in the next run too.
        if outcome.state == "failed" and self._has_trained() and self._was_sampled():
            if outcome.logs:
                shutil.rmtree(outcome.logs, ignore_errors=True)
            return
        raise_unless_well(outcome, _NO_TRACE)
        if not self._has_trained() and outcome.state == "stopped":
            raise self._refuse_budget("the first clients had trained")
        if not self._has_trained():
            raise Failure("The app ended with no training that fedplan could see. It records the "
                          "messages of type train that the ServerApp gives to send_and_receive.")

    def time_rounds(self, workplace: Path, line: str, clients: int, workers: int, lifts_cap: bool,
                    planner: Planner) -> tuple[Json, Outcome]:
        """Returns run-progress's reply for the rounds that ended, and how the run did."""
        recording = Recording([str(self._scratch / "rounds.jsonl")], self._rounds_key, clients,
                              str(self._samples_file))
        # Flower will take about as long to start as it did before.
        busy_ms = sum(job["end_ms"] - job["start_ms"] for phase in self.phases
                      for job in phase["jobs"][1:])
        starting_ms = self.spent_s() * 1000 - busy_ms
        self._fit_into(self._left_s() * 1000 - starting_ms, workers, 0)
        seen: Json = {"rounds_done": 0, "enough": False}

        def is_done(progress: Progress, has_news: bool) -> bool:
            if has_news:
                seen.update(planner.ask("run-progress", trace=self.trace()))
                self._fit_into(self._left_s() * 1000, workers, seen["rounds_done"])
            self._show_progress(f"Timing round {seen['rounds_done'] + 1}",
                                count_of(progress.jobs.succeeded.total(), "job") + " done, ")
            return bool(seen["enough"])

        outcome = self._launch(self._run(workplace, line, lifts_cap), recording, workers, is_done)
        aftermath = _NO_TRACE
        if outcome.state == "failed" and self._was_sampled():
            aftermath += " If the strategy needs each client's reply, add --whole-rounds."
        raise_unless_well(outcome, aftermath)
        seen = planner.ask("run-progress", trace=self.trace())
        if not seen["warm_rounds"] and outcome.state == "stopped":
            raise self._refuse_budget("a warm round had been timed")
        if not seen["warm_rounds"]:
            raise Mistake(f"The app ended after {count_of(seen['rounds_done'], 'round')}, and a "
                          "pilot needs several. Name the key of its rounds with --rounds-key.")
        return seen, outcome

    def _run(self, workplace: Path, line: str, lifts_cap: bool) -> Run:
        # What the app writes beside its code goes to FLWR_HOME, and is not to be kept either.
        return Run(self._folder, line, [config_text(self._overrides)], cwd=workplace,
                   env={"FLWR_HOME": str(self._scratch / "flwr")}, lift_cap=lifts_cap)

    def _launch(self, run: Run, recording: Recording, workers: int,
                is_done: Callable[[Progress, bool], bool]) -> Outcome:
        """`is_done` is also told whether a phase has ended since it was last asked."""
        trace, self.phases, loss = GrowingTrace(Path(recording.destinations[0])), [], ""

        def read_phases() -> bool:
            for phase in (new := trace.new_phases()):
                self.phases.append(phase)
                self._sampling.learn(phase, workers)
            return bool(new)

        def watch(progress: Progress) -> bool:
            nonlocal loss
            self._last_look_s = self.spent_s()
            has_paused = bool(recording.pause_file and os.path.exists(recording.pause_file))
            has_news = read_phases()
            if self.phases and not self._has_trained() and progress.jobs.failed["train"]:
                loss = progress.jobs.fatal_loss()
            return is_done(progress, has_news) or has_paused or bool(loss) or self._left_s() <= 0

        def keep(line: str) -> None:
            if self._left_s() > 0:  # Later lines only tell of the stop.
                self._last_lines.append(line)

        self._last_lines.clear()
        outcome = launch_recorded(run, recording, keep, watch)
        self._stopping_s = max(self._stopping_s, 1.5 * (self.spent_s() - self._last_look_s))
        if loss:
            outcome.state, outcome.cause = "failed", loss
        elif outcome.state != "stopped":  # Stopping makes the jobs fail that were running.
            read_phases()
        return outcome

    def _left_s(self) -> float:
        return float(self._arguments.budget - self._stopping_s - self.spent_s())

    def _has_trained(self) -> bool:
        return any(phase["jobs"] for phase in self.phases if phase["phase"] == "train")

    def _was_sampled(self) -> bool:
        return any("wanted" in phase for phase in self.phases)

    def _fit_into(self, left_ms: float, workers: int, rounds_done: int) -> None:
        self._limit_jobs({} if self._arguments.whole_rounds
                         else self._sampling.most_jobs(workers, rounds_done, left_ms))

    def _limit_jobs(self, most_jobs: dict[str, int]) -> None:
        """The app may read the file at any moment, so it is replaced whole."""
        draft = self._samples_file.with_suffix(".new")
        draft.write_text(json.dumps(most_jobs))
        draft.replace(self._samples_file)

    def _show_progress(self, step: str, details: str = "") -> None:
        self._screen.progress(self.spent_s() / self._arguments.budget, step,
                              f"{details}{self.spent_s():.0f} s so far")

    def _refuse_budget(self, lacking: str) -> Failure:
        """An app that has not trained may be waiting, as for more clients than there are."""
        budget_s, is_whole = self._arguments.budget, self._arguments.whole_rounds
        evidence = [] if self.phases or not self._last_lines else [
            "The app's last output:", *self._last_lines]
        return Failure("\n".join([
            f"The budget of {show_time(budget_s * 1000)} ended before {lacking}. Give a larger "
            f"one, such as --budget {max(2, round(budget_s * 3 / 60))}min"
            f"{', or leave out --whole-rounds' * is_whole}. {_NO_TRACE}", *evidence]))
